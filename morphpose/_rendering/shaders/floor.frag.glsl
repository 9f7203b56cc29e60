// The floor and its shadows as docs/rendering.md defines them, with premultiplied alpha.
in vec3 ray;

out vec4 fragment;

float shadowAt(vec2 place) {
    vec2 size = vec2(textureSize(shadowMap, 0));
    float sum = 0.0;
    int radius = all(greaterThan(place, vec2(0.0))) && all(lessThan(place, size)) ? 3 : -1;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            float weight = float((4 - abs(x)) * (4 - abs(y)));
            sum += weight * textureLod(shadowMap, (place + 2.0 * vec2(x, y)) / size, 1.0).a;
        }
    }
    return sum / 256.0;
}

void main() {
    float frequency = ground[4].w, fading = ground[5].w;
    float tone = ground[7].x, opacity = ground[7].y, contrast = ground[7].z, darkness = ground[7].w;
    vec2 place = vec2(ground[0].w, ground[1].w) + ray.xy * ground[2].w / max(-ray.z, 1e-6 * ground[2].w);

    vec2 phase = place * frequency + ground[6].xy;
    vec2 stripes = clamp((2.0 * abs(phase - round(phase)) - 0.5) / (fwidth(phase) + 1e-9), -1.0, 1.0);
    vec2 away = (place - ground[6].zw) * fading;
    float alpha = smoothstep(0.0, 1.0, 1.0 - dot(away, away)) * (opacity + contrast * stripes.x * stripes.y);
    float lit = 1.0 - darkness * shadowAt(place);
    fragment = vec4(vec3(tone * alpha * lit), 1.0 - (1.0 - alpha) * lit);
}
