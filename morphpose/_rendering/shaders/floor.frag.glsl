// The floor and its shadows as docs/developers/pixels.md defines them, with premultiplied alpha.
in vec3 ray;

uniform int pass;

out vec4 fragment;

// The blurred shadow from the half-size map. Interpolated between texels, the blur has eight weights along each axis,
// and one bilinear lookup covers two of them.
float shadowAt(vec2 position) {
    vec2 size = vec2(textureSize(shadowMap, 1)), fraction = fract(position / 2.0 - 0.5), first = position / 2.0 - fraction - 3.0;
    vec4 xPairs = vec4(3, 7, 5, 1) + vec4(-2, -2, 2, 2) * fraction.x, yPairs = vec4(3, 7, 5, 1) + vec4(-2, -2, 2, 2) * fraction.y;
    vec4 xs = first.x + vec4(0, 2, 4, 6) + (vec4(2, 4, 2, 0) + vec4(-1, -1, 1, 1) * fraction.x) / xPairs;
    vec4 ys = first.y + vec4(0, 2, 4, 6) + (vec4(2, 4, 2, 0) + vec4(-1, -1, 1, 1) * fraction.y) / yPairs;
    bool needed = pass != PASS_FLOOR_DEPTH && all(greaterThan(position, vec2(0.0))) && all(lessThan(position, 2.0 * size));
    float sum = 0.0;
    for (int tap = 0; needed && tap < 16; tap++) {
        int x = tap & 3, y = tap >> 2;
        sum += xPairs[x] * yPairs[y] * textureLod(shadowMap, vec2(xs[x], ys[y]) / size, 1.0).a;
    }
    return sum / 256.0;
}

void main() {
    vec2 position = EYE_ON_MAP.xy + ray.xy * EYE_ON_MAP.z / max(-ray.z, 1e-6 * EYE_ON_MAP.z);

    vec2 phase = position * SQUARE_FREQUENCY + SQUARE_PHASE;
    vec2 stripes = clamp((2.0 * abs(phase - round(phase)) - 0.5) / (fwidth(phase) + 1e-9), -1.0, 1.0);
    vec2 away = (position - FLOOR_CENTRE) * FLOOR_FADING;
    float alpha = smoothstep(0.0, 1.0, 1.0 - dot(away, away)) * (FLOOR_OPACITY + SQUARE_CONTRAST * stripes.x * stripes.y);
    float lit = 1.0 - SHADOW_DARKNESS * shadowAt(position);
    fragment = vec4(vec3(FLOOR_TONE * alpha * lit), 1.0 - (1.0 - alpha) * lit);
}
