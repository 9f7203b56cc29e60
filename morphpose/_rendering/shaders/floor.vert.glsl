// One triangle that covers the picture, with the floor's depths. Above the horizon, the far plane clips it.
uniform float slope;
uniform vec2 picture;

out vec3 ray; // the view ray to a depth of 1, in the shadow map's coordinates

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    ray = onMap(vec4(corner * vec2(picture.x / picture.y, 1.0) * slope, -1.0, 0.0));
    float inverseDepth = EYE_ON_MAP.z > 0.0 ? -ray.z / EYE_ON_MAP.z : -1.0;
    gl_Position = vec4(corner, 1.0 - 2.0 * NEAR * inverseDepth, 1.0);
}
