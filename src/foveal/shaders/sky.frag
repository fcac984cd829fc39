#include "blocks.glsl"
#include "color.glsl"
#include "atmosphere.glsl"

uniform sampler2D noise_map;

in vec3 ray;
out vec4 fragment;

void main() {
    vec3 direction = normalize(ray);
    vec3 light = clear_sky(direction);
    light += sun_color * smoothstep(0.9996, 0.9999, dot(direction, sun_direction));

    vec2 overhead = direction.xz / (abs(direction.y) + 0.18);
    float depth = texture(noise_map, overhead * 0.13 + time_s * 0.0006).r - (1.0 - clouds);
    float cover = smoothstep(0.0, 0.3, depth) * smoothstep(0.01, 0.2, direction.y);
    vec3 cloud = 0.55 * horizon + sun_color * (0.33 - 0.22 * smoothstep(0.15, 0.55, depth));
    fragment = vec4(to_layer(mix(light, cloud, cover)), 1.0);
}
