#include "blocks.glsl"
#include "color.glsl"
#include "atmosphere.glsl"

uniform sampler2D albedo_map;
uniform sampler2D detail_map;
uniform sampler2D noise_map;
uniform sampler2DShadow fixed_shadows;
uniform sampler2DShadow mover_shadows;
uniform vec3 material;  // alpha cutoff, detail repeat, gloss

in vec2 uv;
// At an edge, the pixel's centre can lie far outside a thin triangle; the colour is clamped below.
in vec3 world;
in vec3 normal;
in vec3 color;
out vec4 fragment;

float sunlit(vec3 n) {
    // Looking up the map a little off the surface keeps it from shading itself.
    vec3 at = (to_shadow * vec4(world + n * shadow_texel_m, 1.0)).xyz;
    at.z = min(at.z, 1.0);
    vec3 near = vec3(at.xy * mover_shadow.z + mover_shadow.xy, at.z);
    return texture(fixed_shadows, at) * texture(mover_shadows, near);
}

vec3 lamplight(vec3 n) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 2 * LAMPS; i += 2) {
        vec3 offset = lamps[i].xyz - world;
        float squared = dot(offset, offset) + 1e-4;
        float reach = max(1.0 - squared * lamps[i].w, 0.0);
        sum += lamps[i + 1].rgb * (reach * reach * max(dot(n, offset), 0.0) * inversesqrt(squared));
    }
    return sum;
}

void main() {
    vec4 albedo = vec4(max(color, 0.0), 1.0);
#if TEXTURED
    albedo *= texture(albedo_map, uv, mip_bias);
#endif
#if CUTOUT
    // An edge one pixel wide, which alpha-to-coverage spreads over the samples.
    albedo.a = (albedo.a - material.x) / max(fwidth(albedo.a), 1e-3) + 0.5;
#endif
#if DETAILED
    albedo.rgb *= texture(detail_map, uv * material.y, mip_bias).r * (255.0 / 128.0);
#endif
    vec3 to_eye = eye - world;
    float distance_m = length(to_eye);
    to_eye /= distance_m;

#if UNLIT
    vec3 light = albedo.rgb;
#else
    vec3 n = normalize(normal);
#if TWO_SIDED
    n = gl_FrontFacing ? n : -n;
#endif
    float sun = sunlit(n);
#if WATER
    vec2 swell = texture(noise_map, world.xz * 0.045 + time_s * vec2(0.011, 0.004)).gb;
    vec2 ripple = texture(noise_map, world.zx * 0.19 - time_s * vec2(0.021, 0.033)).bg;
    n = normalize(n + vec3(swell + ripple - 1.0, 0.0).xzy * 0.55);
#endif
    float facing = dot(n, sun_direction);
#if FOLIAGE
    facing = 0.3 + 0.6 * max(facing, -0.25);
#endif
    vec3 ambient = mix(ambient_down, ambient_up, 0.5 + 0.5 * n.y);
    vec3 light = albedo.rgb * (ambient + sun_color * (max(facing, 0.0) * sun) + lamplight(n));
#if WATER
    float grazing = 1.0 - max(dot(n, to_eye), 0.0);
    float mirrored = 0.03 + 0.6 * grazing * grazing * grazing * grazing * grazing;
    light = mix(light, clear_sky(reflect(-to_eye, n)), mirrored);
#endif
#if GLOSSY
    float highlight = max(dot(n, normalize(to_eye + sun_direction)), 0.0);
    light += sun_color * (0.5 * material.z * sun * pow(highlight, 8.0 + 150.0 * material.z));
#endif
#endif

    light = mix(horizon, light, exp2(-distance_m * haze_per_m));
    fragment = vec4(to_layer(light), albedo.a);
#if CUTOUT
    if (albedo.a < least_alpha) discard;
#endif
}
