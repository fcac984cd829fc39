// Stretches a coarse layer over the target.
#include "color.glsl"

uniform sampler2D layer;

in vec3 source;
in float weight;
out vec4 fragment;

void main() {
    fragment = vec4(to_target(texture(layer, source.xy / source.z).rgb), weight);
}
