// A pyramid over the horizon, at infinity. Below it the clear colour shows.
#include "blocks.glsl"

const vec3 CORNERS[6] = vec3[](
    vec3(0, 1, 0), vec3(1, 0, 0), vec3(0, 0, 1), vec3(-1, 0, 0), vec3(0, 0, -1), vec3(1, 0, 0));

out vec3 ray;

void main() {
    ray = CORNERS[gl_VertexID];
    gl_Position = (view_projection * vec4(ray, 0.0)).xyww;
    gl_Position.z *= 0.9999995;
}
