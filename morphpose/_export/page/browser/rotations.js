/** The "matrix" mean of rotations: the top eigenvector of the weighted sum of q qᵀ. */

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
 * @param {number[]} starts Where those to blend are.
 * @param {number[]} weights
 */
export function meanRotation(quaternions, starts, weights) {
  // With this much on the diagonal no eigenvalue is negative, so a high power leaves only the top one.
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
