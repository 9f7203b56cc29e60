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
uniform bool outlining;
uniform vec4 material[3]; // a row of `GpuMesh.materials`

out vec4 fragment;

const int FLAT = 0, SMOOTH = 1, CEL = 2, UNLIT = 3;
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

vec3 lit(vec3 base, vec3 n) {
    float key = dot(n, KEY);
    if (shading == CEL) {
        return base * (key > 0.55 ? 1.0 : key > 0.05 ? 0.82 : 0.62);
    }
    float light = 0.22 + 0.07 * n.y + 0.68 * max(key, 0.0) + 0.22 * max(dot(n, FILL), 0.0);
    return min(base * sqrt(light) + 0.06 * pow(max(dot(n, SHINE), 1e-6), 32.0), 1.0);
}

void main() {
    float cutoff = material[1].x;
    bool blended = material[1].y != 0.0, twoSided = material[1].z != 0.0, unlit = material[1].w != 0.0;
    bool emits = material[2].rgb != vec3(0.0) && !outlining, linear = material[2].w != 0.0;

    // Derivatives are undefined after a discard, so whatever needs them comes first.
    bool front = gl_FrontFacing != (handedness < 0.0);
    vec3 n = surfaceNormal(front);
    vec4 texel = texture(image, uv);
    vec4 base = clamp(material[0] * texel * vertexColor, 0.0, 1.0);
    if (linear) {
        base.rgb = toSrgb(toLinear(material[0].rgb) * toLinear(texel.rgb) * vertexColor.rgb);
    }
    vec3 emission = material[2].rgb;
    if (emits) {
        emission *= toLinear(texture(emissionImage, uv).rgb);
    }
    if (base.a < cutoff || !(front || twoSided)) {
        discard;
    }
    vec3 color = mix(base.rgb, HIGHLIGHT * (0.6 + 0.2 * (base.r + base.g + base.b)), 0.85 * clamp(glow, 0.0, 1.0));
    color = outlining ? INK : unlit || shading == UNLIT ? color : lit(color, n);
    if (emits) {
        color = toSrgb(toLinear(color) + emission);
    }
    fragment = vec4(color, 1.0) * (blended ? base.a : 1.0);
}
