// Colours a fragment as docs/rendering.md defines, with premultiplied alpha. Both GLSL 3.30 and GLSL ES 3.00.
precision highp float;
precision highp int;

in vec3 position;
in vec3 normal;
in vec2 uv;
in vec4 vertexColor;
in float handedness;
in float glow;

uniform sampler2D image;
uniform sampler2D emissionImage;
uniform int shading;
uniform int pass;
uniform vec4 material[4]; // a row of `GpuMesh.materials`

out vec4 fragment;

const int FLAT = 0, SMOOTH = 1, CEL = 2, UNLIT = 3, CLAY = 4;
const int CAST = 0, OUTLINE = 3, DEPTH = 7, BONES = 9;
const vec3 KEY = vec3(-0.48, 0.60, 0.64), FILL = vec3(0.80, 0.0, 0.60), SHINE = vec3(-0.265, 0.331, 0.905);
const vec3 INK = vec3(26.0, 26.0, 31.0) / 255.0;
const vec3 HIGHLIGHT = vec3(1.0, 0.35, 0.75);

vec3 toLinear(vec3 level) {
    return mix(level / 12.92, pow((level + 0.055) / 1.055, vec3(2.4)), step(0.04045, level));
}

vec3 toSrgb(vec3 light) {
    light = clamp(light, 1e-9, 1.0);
    return mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

vec3 surfaceNormal(bool front) {
    vec3 n = shading == FLAT ? cross(dFdx(position), dFdy(position)) : front ? normal : -normal;
    float squared = dot(n, n);
    return squared > 0.0 ? n * inversesqrt(squared) : vec3(0.0, 0.0, 1.0);
}

#ifdef GROUND
// The share of the sun that reaches the fragment, over a window of three texels by three.
float sunlit(vec3 n) {
    bool facing = dot(n, ground[3].xyz) > 0.0;
    bool needed = facing && pass != CAST && pass != OUTLINE && pass != DEPTH && pass != BONES;
    vec3 place = onMap(vec4(position + ground[3].w * n, 1.0));
    vec2 corner = clamp(place.xy - 1.5, vec2(0.0), vec2(textureSize(shadowMap, 0) - 4)), slid = fract(corner);
    float height = max(place.z, 0.0), sum = 0.0;
    for (int tap = 0; needed && tap < 16; tap++) {
        ivec2 offset = ivec2(tap & 3, tap >> 2);
        vec2 weights = min(min(vec2(offset) + 1.0 - slid, 3.0 - vec2(offset) + slid), 1.0);
        vec4 above = texelFetch(shadowMap, ivec2(corner) + offset, 0);
        sum += weights.x * weights.y * (above.r > height ? 1.0 : above.g > height ? above.b : 0.0);
    }
    return facing || pass == BONES ? 1.0 - sum / 9.0 : 0.0;
}

// What a fragment puts in the shadow map, where each channel keeps its greatest value.
vec4 shadowCast(bool translucent, float alpha) {
    float height = onMap(vec4(position, 1.0)).z;
    if (height <= 0.0 || alpha < 15.5 / 255.0) {
        return vec4(0.0);
    }
    return translucent ? vec4(0.0, height, alpha, alpha) : vec4(height, 0.0, 0.0, 1.0);
}
#endif

vec3 lit(vec3 base, vec3 n) {
    float fill = max(dot(n, FILL), 0.0);
#ifdef GROUND
    float sun = sunlit(n), key = sun * dot(n, ground[3].xyz), shine = dot(n, ground[5].xyz);
    float light = sqrt(0.24 + 0.07 * dot(n, ground[4].xyz) + 0.58 * max(key, 0.0) + 0.16 * fill + 0.18 * abs(n.z));
#else
    float sun = 1.0, key = dot(n, KEY), shine = dot(n, SHINE);
    float light = sqrt(0.22 + 0.07 * n.y + 0.68 * max(key, 0.0) + 0.22 * fill);
#endif
    if (shading == CEL) {
        return base * (key > 0.55 ? 1.0 : key > 0.05 ? 0.82 : 0.62);
    }
    if (shading == CLAY) {
        light *= 0.72 + 0.28 * sqrt(abs(n.z));
    }
    return min(base * light + 0.06 * sun * pow(max(shine, 1e-6), 32.0), 1.0);
}

void main() {
    float cutoff = material[1].x;
    bool blended = material[1].y != 0.0, twoSided = material[1].z != 0.0, clay = shading == CLAY;
    bool unlit = shading == UNLIT || (material[1].w != 0.0 && !clay), linear = material[2].w != 0.0;
    bool emits = material[2].rgb != vec3(0.0) && pass != OUTLINE && !clay;

    // Derivatives are undefined after a discard, so whatever needs them comes first.
    bool front = gl_FrontFacing != (handedness < 0.0);
    vec3 n = surfaceNormal(front);
    vec4 texel = texture(image, uv);
    vec4 base = clamp(material[0] * texel * vertexColor, 0.0, 1.0);
    if (clay) {
        base.rgb = material[3].rgb;
    } else if (linear) {
        base.rgb = toSrgb(toLinear(material[0].rgb) * toLinear(texel.rgb) * vertexColor.rgb);
    }
    vec3 emission = material[2].rgb;
    if (emits) {
        emission *= toLinear(texture(emissionImage, uv).rgb);
    }
    if (base.a < cutoff || !(front || twoSided || pass == CAST)) {
        discard;
    }
    float alpha = (blended ? base.a : 1.0) * material[3].a;
    vec3 color = mix(base.rgb, HIGHLIGHT * (0.6 + 0.2 * (base.r + base.g + base.b)), 0.85 * clamp(glow, 0.0, 1.0));
    color = pass == OUTLINE ? INK : unlit ? color : lit(color, n);
    if (emits) {
        color = toSrgb(toLinear(color) + emission);
    }
    fragment = vec4(color, 1.0) * alpha;
#ifdef GROUND
    if (pass == CAST) {
        fragment = shadowCast(blended || material[3].a < 1.0, alpha);
    }
#endif
}
