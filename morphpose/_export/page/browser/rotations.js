/** The "matrix" mean of rotations: the dominant eigenvector of the weighted sum of q qᵀ. */

const SQUARINGS = 24;

/**
 * The square of a symmetric 4 × 4 matrix, scaled so that it can't overflow.
 * @param {Float64Array} m
 */
function squared(m) {
  const scale = (m[0] + m[5] + m[10] + m[15]) ** -2;
  const result = new Float64Array(16);
  for (let i = 0; i < 16; i++) {
    const a = i & 12;
    const b = 4 * (i & 3);
    result[i] = scale * (m[a] * m[b] + m[a + 1] * m[b + 1] + m[a + 2] * m[b + 2] + m[a + 3] * m[b + 3]);
  }
  return result;
}

/**
 * @param {Float32Array | Float64Array} quaternions
 * @param {number[]} starts The index in `quaternions` at which each one to blend starts.
 * @param {number[]} weights
 */
export function meanRotation(quaternions, starts, weights) {
  if (starts.length === 1 && weights[0] > 0) return quaternions.subarray(starts[0], starts[0] + 4);
  // Adding this to the diagonal makes all eigenvalues non-negative, so repeated squaring isolates the largest.
  const shift = weights.reduce((sum, weight) => sum + Math.abs(weight), 0) || 1;
  let sum = new Float64Array(16).map((_, i) => (i % 5 ? 0 : shift));
  starts.forEach((start, term) => {
    for (let i = 0; i < 16; i++) {
      sum[i] += weights[term] * quaternions[start + (i >> 2)] * quaternions[start + (i & 3)];
    }
  });
  for (let step = 0; step < SQUARINGS; step++) sum = squared(sum);
  const longest = [3, 2, 1, 0].reduce((best, row) => (sum[5 * row] > sum[5 * best] ? row : best));
  const vector = sum.subarray(4 * longest, 4 * longest + 4);
  const length = Math.hypot(...vector);
  return vector.map((number) => number / length);
}

/**
 * Applies a rotation, given as the vector part of a unit quaternion, after `quaternion`.
 * @param {Float64Array} vector
 * @param {Float64Array} quaternion
 */
export function rotated([a, b, c], [x, y, z, w]) {
  const d = Math.sqrt(Math.max(0, 1 - a * a - b * b - c * c));
  return [
    d * x + a * w + b * z - c * y,
    d * y - a * z + b * w + c * x,
    d * z + a * y - b * x + c * w,
    d * w - a * x - b * y - c * z,
  ];
}
