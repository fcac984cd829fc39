uniform sampler2D albedo_map;
uniform vec3 material;

in vec2 uv;

void main() {
#if CUTOUT
    if (texture(albedo_map, uv).a < material.x) discard;
#endif
}
