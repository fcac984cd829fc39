// Shapes in an eye's picture, mapped into a layer or into the target.
//
// With MESH the shape is a list of triangles, and with STRIP a few corners. Otherwise each instance
// is a band between two outlines round the gaze: a cone's cut with the picture, pushed outwards.

uniform mat3 to_clip;  // from the eye's tangent plane, homogeneous
uniform mat3 to_source;  // the same, into the texture that is composited
uniform vec2 pixel;  // in tangents
uniform float push_px;
uniform vec3 corners[10];  // place and weight
uniform vec3 gaze;
uniform vec3 outlines[3];  // cone's radius in radians, push in pixels, weight

#if MESH
in vec2 in_tangent;
#endif

out vec3 source;
out float weight;

vec2 on_outline(float turn, vec3 outline) {
    vec3 right = normalize(vec3(-gaze.z, 0.0, gaze.x));
    vec3 up = cross(right, gaze);
    vec3 ray = cos(outline.x) * gaze + sin(outline.x) * (cos(turn) * right + sin(turn) * up);
    vec3 along = cos(turn) * up - sin(turn) * right;
    // A ray beside or behind the eye has no place in the picture: keep it far outside.
    float depth = max(-ray.z, 0.02);
    vec2 tangent = (along.xy * depth + ray.xy * along.z) / pixel;
    return ray.xy / depth + normalize(vec2(tangent.y, -tangent.x)) * outline.y * pixel;
}

void main() {
#if MESH
    // Pushed away from the centre, so that filtering never reaches a masked pixel.
    vec3 at = vec3(in_tangent + normalize(in_tangent + 1e-9) * push_px * pixel, 1.0);
#else
#if STRIP
    vec3 at = corners[gl_VertexID];
#else
    vec3 outline = outlines[gl_InstanceID + (gl_VertexID & 1)];
    float turn = float((gl_VertexID >> 1) % SEGMENTS) * 6.2831853 / float(SEGMENTS);
    vec3 at = vec3(on_outline(turn, outline), outline.z);
#endif
#endif
    vec3 clip = to_clip * vec3(at.xy, 1.0);
    gl_Position = vec4(clip.xy, -0.999999 * clip.z, clip.z);
    source = to_source * vec3(at.xy, 1.0);
    weight = at.z;
}
