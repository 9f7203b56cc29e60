// Morphs and skins a vertex. Valid as GLSL 3.30 and GLSL ES 3.00: the host adds the #version line.
// morphpose/_rendering/gpu.py lays out the attributes and the two tables, and prepends the constants.

layout(location = 0) in vec3 restPosition;
layout(location = 1) in vec3 restNormal;
layout(location = 2) in vec2 restUv;
layout(location = 3) in vec4 restColor;
layout(location = 4) in ivec4 spans; // ranges of shapeTable: the influences from x to y, the deltas from z to w

uniform sampler2D shapeTable;
uniform sampler2D poseTable;
uniform mat4 view;      // to view space, in units of the distance to the target
uniform float slope;    // the tangent of half the vertical field of view
uniform vec2 picture;   // the picture's size in pixels
uniform int highlight;  // a node, or -1
uniform int pass;       // a `Pass` of passes.py
uniform float outlineWidth;

out vec3 position;
out vec3 normal;
out vec2 uv;
out vec4 vertexColor;
out float handedness;      // negative where the vertex is mirrored
out float highlightWeight; // the highlighted node's skin weight

vec4 texel(sampler2D table, int index) {
    return texelFetch(table, ivec2(index & 2047, index >> 11), 0);
}

vec3 direction(vec3 vector) {
    float squared = dot(vector, vector);
    return squared > 0.0 ? vector * inversesqrt(squared) : vec3(0.0);
}

void morph(inout vec3 point, inout vec3 normalVector) {
    for (int entry = spans.z; entry < spans.w; entry += 2) {
        vec4 delta = texel(shapeTable, entry);
        int index = int(delta.w);
        if (index < 0) {
            point += texel(poseTable, -index).xyz;
            normalVector += texel(poseTable, 1 - index).xyz;
            continue;
        }
        float weight = texel(poseTable, index >> 2)[index & 3];
        if (weight != 0.0) {
            point += weight * delta.xyz;
            normalVector += weight * texel(shapeTable, entry + 1).xyz;
        }
    }
}

// The inverse transpose of the matrix with these rows, applied to `normalVector` and scaled to the size of a
// rotation; w is the sign of the determinant. Cofactors, unlike an inverse, also exist for a flattened bone.
vec4 transformNormal(vec3 x, vec3 y, vec3 z, vec3 normalVector) {
    float size = max(dot(abs(x) + abs(y) + abs(z), vec3(1.0)), 1e-30);
    mat3 cofactors = mat3(cross(y / size, z / size), cross(z / size, x / size), cross(x / size, y / size));
    float squared = dot(cofactors[0], cofactors[0]) + dot(cofactors[1], cofactors[1]) + dot(cofactors[2], cofactors[2]);
    float side = dot(x, cofactors[0]) < 0.0 ? -1.0 : 1.0;
    return vec4(normalVector * cofactors * (squared > 0.0 ? side * sqrt(3.0 / squared) : 0.0), side);
}

// The rotation of the matrix with these rows, as a quaternion. csrc/core/deform/dual.c does the same.
vec4 rotationOf(vec3 x, vec3 y, vec3 z) {
    for (int i = 0; i < 4; i++) {
        float size = max(dot(abs(x) + abs(y) + abs(z), vec3(1.0)), 1e-30);
        x /= size, y /= size, z /= size;
        vec3 a = cross(y, z), b = cross(z, x), c = cross(x, y);
        float scale = (dot(x, a) < 0.0 ? -0.5 : 0.5) * inversesqrt((dot(x, x) + dot(y, y) + dot(z, z)) / 3.0 + 1e-30);
        float crossScale = 0.5 * inversesqrt((dot(a, a) + dot(b, b) + dot(c, c)) / 3.0 + 1e-30);
        x = scale * x + crossScale * a, y = scale * y + crossScale * b, z = scale * z + crossScale * c;
    }
    if (z.z < 0.0) {
        return normalize(x.x > y.y ? vec4(1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, z.y - y.z)
                                   : vec4(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, x.z - z.x));
    }
    return normalize(x.x < -y.y ? vec4(z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, y.x - x.y)
                                : vec4(z.y - y.z, x.z - z.x, y.x - x.y, 1.0 + x.x + y.y + z.z));
}

vec4 product(vec4 a, vec4 b) {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

void skin(inout vec3 point, inout vec3 normalVector) {
    vec4 bound = vec4(point, 1.0);
    vec3 boundNormal = normalVector;
    point = normalVector = vec3(0.0);
    handedness = 1.0;
    highlightWeight = 0.0;
    float dual = 0.0;
    vec4 firstRotation = vec4(0.0), rotationSum = vec4(0.0), dualPoint = vec4(0.0), dualNormal = vec4(0.0);
    for (int entry = spans.x; entry < spans.y; entry++) {
        vec4 influence = texel(shapeTable, entry);
        int row = int(influence.x);
        vec4 x = texel(poseTable, row), y = texel(poseTable, row + 1), z = texel(poseTable, row + 2);
        vec4 boneNormal = transformNormal(x.xyz, y.xyz, z.xyz, boundNormal);
        vec3 bonePoint = vec3(dot(x, bound), dot(y, bound), dot(z, bound));
        point += influence.y * bonePoint;
        normalVector += influence.y * boneNormal.xyz;
        handedness = entry == spans.x ? boneNormal.w : handedness;
        highlightWeight += highlight >= 0 && any(equal(ivec2(influence.zw), ivec2(highlight))) ? influence.y : 0.0;
        dual = 2.0 * fract(influence.x);
        if (dual > 0.0) {
            vec4 rotation = rotationOf(x.xyz, y.xyz, z.xyz);
            firstRotation = entry == spans.x ? rotation : firstRotation;
            rotation *= dot(rotation, firstRotation) < 0.0 ? -influence.y : influence.y;
            rotationSum += rotation;
            dualPoint += product(vec4(bonePoint, 0.0), rotation);
            dualNormal += product(vec4(boneNormal.xyz, 0.0), rotation);
        }
    }
    if (dual > 0.0) {
        vec4 inverseSum = vec4(-rotationSum.xyz, rotationSum.w) / dot(rotationSum, rotationSum);
        point = mix(point, product(dualPoint, inverseSum).xyz, dual);
        normalVector = mix(normalVector, product(dualNormal, inverseSum).xyz, dual);
    }
}

void main() {
    vec3 point = restPosition, normalVector = restNormal;
    morph(point, normalVector);
    skin(point, normalVector);
    position = (view * vec4(point, 1.0)).xyz;
    normal = direction(mat3(view) * normalVector / length(view[0].xyz));
    uv = restUv;
    vertexColor = restColor;

    vec2 shift = vec2(0.0);
    if (pass == PASS_OUTLINE) { // each of eight instances is a shifted copy
        float angle = radians(45.0) * float(gl_InstanceID);
        shift = floor(outlineWidth * vec2(cos(angle), sin(angle)) + 0.5) * 2.0 / picture;
        position *= 1.0 + 20.0 * outlineWidth * slope / picture.y;
    }
    float depth = -position.z;
    vec2 zoom = vec2(picture.y / picture.x, 1.0) / slope;
    gl_Position = vec4(position.xy * zoom + shift * depth, depth - 2.0 * NEAR, depth);
#ifdef GROUND
    if (pass == PASS_CAST) { // `picture` is then the shadow map's size
        gl_Position = vec4(2.0 * onMap(vec4(position, 1.0)).xy / picture - 1.0, 0.0, 1.0);
    }
#endif
}
