#include "blocks.glsl"

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
layout(location = 3) in vec3 in_color;
layout(location = 4) in vec4 in_place;  // position and scale
layout(location = 5) in vec4 in_turn;
layout(location = 6) in vec4 in_tint;  // and the instance's row of the palette
#if SKINNED
layout(location = 7) in vec4 in_joints;
layout(location = 8) in vec4 in_weights;
uniform sampler2D palette;
#endif

out vec2 uv;
#if !SHADOW
out vec3 world;
out vec3 normal;
out vec3 color;
#endif

vec3 turned(vec3 v) {
    return v + 2.0 * cross(in_turn.xyz, cross(in_turn.xyz, v) + in_turn.w * v);
}

void main() {
    vec3 position = in_position;
    vec3 facing = in_normal;
#if SKINNED
    mat3x4 skin = mat3x4(0.0);
    for (int joint = 0; joint < 4; joint++) {
        for (int row = 0; row < 3; row++) {
            ivec2 at = ivec2(int(in_joints[joint]) * 3 + row, in_tint.w);
            skin[row] += in_weights[joint] * texelFetch(palette, at, 0);
        }
    }
    position = vec4(position, 1.0) * skin;
    facing = vec4(facing, 0.0) * skin;
#endif
    position = in_place.xyz + turned(position) * in_place.w;
    gl_Position = view_projection * vec4(position, 1.0);
    uv = in_uv;
#if !SHADOW
    world = position;
    normal = turned(facing);
    color = in_color * in_tint.rgb;
#endif
}
