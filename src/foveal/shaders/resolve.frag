// Averages a layer's samples in linear light, and encodes the result as sRGB, once.
#include "color.glsl"

#if SAMPLES
uniform sampler2DMS layer;
#else
uniform sampler2D layer;
#endif
uniform ivec2 origin;

in float weight;
out vec4 fragment;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - origin;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < max(SAMPLES, 1); i++) {
        vec3 root = texelFetch(layer, at, i).rgb;
        sum += root * root;
    }
    fragment = vec4(to_target(to_srgb(sum / float(max(SAMPLES, 1)))), weight);
}
