// What the other shaders share when there is a ground. It comes before them.
#define GROUND
precision highp float;
precision highp int;

uniform vec4 ground[8];            // an mp_floor; see csrc/core/raster/ground/ground.h
uniform highp sampler2D shadowMap; // solid height, translucent height, its opacity, and the floor's shadow

vec3 onMap(vec4 point) {
    return vec3(dot(ground[0], point), dot(ground[1], point), dot(ground[2], point));
}
