// A head-fixed rectangle.

uniform mat4 head_to_clip;
uniform mat3 placement;  // half its width, half its height and its centre, in head space

out vec2 corner;

void main() {
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    gl_Position = head_to_clip * vec4(placement * vec3(corner, 1.0), 1.0);
}
