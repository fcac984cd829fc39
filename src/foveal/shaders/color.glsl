// Layers hold the square root of linear light: it suits eight bits as sRGB does, and is far
// cheaper to write for each sample and to undo when samples are averaged.

vec3 to_layer(vec3 light) {
    // A soft shoulder from 0.8, so that highlights keep some detail.
    vec3 over = max(light - 0.8, 0.0);
    return sqrt(max(light, 0.0) - over + over / (1.0 + 5.0 * over));
}

vec3 to_srgb(vec3 light) {
    vec3 curve = 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055;
    return mix(12.92 * light, curve, greaterThan(light, vec3(0.0031308)));
}

// A colour as the target stores it.
vec3 to_target(vec3 srgb) {
#if LINEAR
    vec3 curve = pow((srgb + 0.055) / 1.055, vec3(2.4));
    return mix(srgb / 12.92, curve, greaterThan(srgb, vec3(0.04045)));
#else
    return srgb;
#endif
}
