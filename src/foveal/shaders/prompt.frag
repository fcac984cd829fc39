// Light text on a dark card, or a fixation dot.
#include "color.glsl"

uniform sampler2D lettering;
uniform vec4 dot_style;  // colour, and 1 for a ring

in vec2 corner;
out vec4 fragment;

void main() {
#if TEXT
    float ink = texture(lettering, vec2(0.5, -0.5) * corner + 0.5, -0.5).r;
    fragment = vec4(to_target(mix(vec3(0.11, 0.12, 0.14), vec3(0.97), ink)), mix(0.88, 1.0, ink));
#else
    float radius = 2.0 * length(corner);  // the rectangle leaves room for the soft edge
    float edge = max(fwidth(radius), 1e-4);
    float inside = clamp((1.0 - radius) / edge + 0.5, 0.0, 1.0);
    float rim = clamp((radius - mix(0.3, 0.8, dot_style.a)) / edge + 0.5, 0.0, 1.0);
    vec3 color = dot_style.rgb * max(rim, dot_style.a);
    fragment = vec4(to_target(color), inside * max(rim, 1.0 - dot_style.a));
#endif
}
