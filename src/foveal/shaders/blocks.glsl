// What all scene programs share. The layouts are written by render/scene_pass.py.

layout(std140, row_major) uniform View {
    mat4 view_projection;
    vec3 eye;
    float time_s;
    vec3 mover_shadow;  // from the fixed shadow map's coordinates: offset in xy, scale in z
    float least_alpha;
    float mip_bias;
};

layout(std140, row_major) uniform Light {
    mat4 to_shadow;
    vec3 sun_direction;
    float shadow_texel_m;
    vec3 sun_color;
    float haze_per_m;
    vec3 ambient_up;
    float clouds;
    vec3 ambient_down;
    vec3 zenith;
    vec3 horizon;
    vec4 lamps[32];  // position and inverse square of range, then colour
};
