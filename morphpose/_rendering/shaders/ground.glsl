// Declarations that gpu.py puts before each of the other shaders when there is a ground.
#define GROUND

uniform vec4 ground[8]; // an mp_floor, whose members csrc/core/raster/ground/ground.h documents
#define EYE_ON_MAP vec3(ground[0].w, ground[1].w, ground[2].w)
#define SUN ground[3].xyz
#define NORMAL_OFFSET ground[3].w
#define UP ground[4].xyz
#define SQUARE_FREQUENCY ground[4].w
#define SUN_SHINE ground[5].xyz
#define FLOOR_FADING ground[5].w
#define SQUARE_PHASE ground[6].xy
#define FLOOR_CENTRE ground[6].zw
#define FLOOR_TONE ground[7].x
#define FLOOR_OPACITY ground[7].y
#define SQUARE_CONTRAST ground[7].z
#define SHADOW_DARKNESS ground[7].w

// Channels: the height of solid surfaces, the height and opacity of translucent ones, and the floor's shadow.
uniform sampler2D shadowMap;

// From view space to the shadow map's u, v and height.
vec3 onMap(vec4 point) {
    return vec3(dot(ground[0], point), dot(ground[1], point), dot(ground[2], point));
}
