// The clear sky's light from a unit direction.
vec3 clear_sky(vec3 direction) {
    float low = 1.0 - max(direction.y, 0.0);
    float glow = max(dot(direction, sun_direction), 0.0);
    glow *= glow;
    glow *= glow;
    low *= low * low;
    return mix(zenith, horizon, low) + sun_color * (0.1 * glow * glow * (1.0 - low));
}
