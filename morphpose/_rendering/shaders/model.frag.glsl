// Shades a fragment as docs/developers/pixels.md defines, with premultiplied alpha. Valid as GLSL 3.30 and GLSL ES 3.00.
// gpu.py prepends `Material`, `readMaterial` and the constants PASS_*, SHADING_* and ALPHA_*.

in vec3 position;
in vec3 normal;
in vec2 uv;
in vec4 vertexColor;
in float handedness;
in float highlightWeight;

uniform sampler2D image;
uniform sampler2D emissionImage;
uniform int shading;
uniform int pass;

out vec4 fragment;

const vec3 KEY = vec3(-0.48, 0.60, 0.64), FILL = vec3(0.80, 0.0, 0.60), SHINE = vec3(-0.265, 0.331, 0.905);
const vec3 INK = vec3(26.0, 26.0, 31.0) / 255.0;

vec3 toLinear(vec3 level) {
    return mix(level / 12.92, pow((level + 0.055) / 1.055, vec3(2.4)), step(0.04045, level));
}

vec3 toSrgb(vec3 light) {
    light = clamp(light, 1e-9, 1.0);
    return mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

vec3 surfaceNormal(bool front) {
    vec3 n = shading == SHADING_FLAT ? cross(dFdx(position), dFdy(position)) : front ? normal : -normal;
    float squared = dot(n, n);
    return squared > 0.0 ? n * inversesqrt(squared) : vec3(0.0, 0.0, 1.0);
}

#ifdef GROUND
// The fraction of the sunlight that reaches the fragment, filtered over three texels by three.
float sunlit(vec3 n) {
    bool facing = dot(n, SUN) > 0.0;
    bool needed = facing && pass != PASS_CAST && pass != PASS_OUTLINE && pass != PASS_DEPTH && pass != PASS_BONES;
    vec3 mapped = onMap(vec4(position + NORMAL_OFFSET * n, 1.0));
    vec2 corner = clamp(mapped.xy - 1.5, vec2(0.0), vec2(textureSize(shadowMap, 0) - 4)), fraction = fract(corner);
    float height = max(mapped.z, 0.0), sum = 0.0;
    for (int tap = 0; needed && tap < 16; tap++) {
        ivec2 offset = ivec2(tap & 3, tap >> 2);
        vec2 weights = min(min(vec2(offset) + 1.0 - fraction, 3.0 - vec2(offset) + fraction), 1.0);
        vec4 above = texelFetch(shadowMap, ivec2(corner) + offset, 0);
        sum += weights.x * weights.y * (above.r > height ? 1.0 : above.g > height ? above.b : 0.0);
    }
    return facing || pass == PASS_BONES ? 1.0 - sum / 9.0 : 0.0;
}

// The value that a fragment writes to the shadow map, where each channel keeps its maximum.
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
    float sun = sunlit(n), key = sun * dot(n, SUN), shine = dot(n, SUN_SHINE);
    float light = sqrt(0.24 + 0.07 * dot(n, UP) + 0.58 * max(key, 0.0) + 0.16 * fill + 0.18 * abs(n.z));
#else
    float sun = 1.0, key = dot(n, KEY), shine = dot(n, SHINE);
    float light = sqrt(0.22 + 0.07 * n.y + 0.68 * max(key, 0.0) + 0.22 * fill);
#endif
    if (shading == SHADING_CEL) {
        return base * (key > 0.55 ? 1.0 : key > 0.05 ? 0.82 : 0.62);
    }
    if (shading == SHADING_CLAY) {
        light *= 0.72 + 0.28 * sqrt(abs(n.z));
    }
    return min(base * light + 0.06 * sun * pow(max(shine, 1e-6), 32.0), 1.0);
}

void main() {
    Material material = readMaterial();
    bool blended = material.alpha_mode == ALPHA_BLEND, clay = shading == SHADING_CLAY;
    bool unlit = shading == SHADING_UNLIT || (material.unlit != 0 && !clay);
    bool emits = material.emission != vec3(0.0) && pass != PASS_OUTLINE && !clay;

    // Derivatives are undefined after a discard, so whatever needs them comes first.
    bool front = gl_FrontFacing != (handedness < 0.0);
    vec3 n = surfaceNormal(front);
    vec4 texel = texture(image, uv);
    vec4 base = clamp(material.color * texel * vertexColor, 0.0, 1.0);
    if (clay && material.color_mapped == 0) {
        base.rgb = material.clay;
    } else if (material.tints_texture != 0 || material.vertex_colors != 0) { // otherwise the product is the same
        base.rgb = toSrgb(material.linear_color * toLinear(texel.rgb) * vertexColor.rgb);
    }
    vec3 emission = material.emission;
    if (emits) {
        emission *= toLinear(texture(emissionImage, uv).rgb);
    }
    if (base.a < material.cutoff || !(front || material.two_sided != 0 || pass == PASS_CAST)) {
        discard;
    }
    float alpha = (blended ? base.a : 1.0) * material.opacity;
    vec3 tint = material.highlight.rgb * (0.6 + 0.2 * (base.r + base.g + base.b));
    vec3 color = min(mix(base.rgb, tint, material.highlight.a * clamp(highlightWeight, 0.0, 1.0)), 1.0);
    color = pass == PASS_OUTLINE ? INK : unlit ? color : lit(color, n);
    if (emits) {
        color = toSrgb(toLinear(color) + emission);
    }
    fragment = vec4(color, 1.0) * alpha;
#ifdef GROUND
    if (pass == PASS_CAST) {
        fragment = shadowCast(blended || material.opacity < 1.0, alpha);
    }
#endif
}
