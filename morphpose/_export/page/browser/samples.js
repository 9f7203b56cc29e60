/** Interpolates the values that sampling.py has sampled on the square from (-1, -1) to (1, 1). */

/**
 * @typedef {object} Samples N samples and their triangulation.
 * @property {Float32Array} positions (N, 2)
 * @property {Uint16Array} triangles (T, 3)
 */

/** @typedef {{rows: number[], factors: number[]}} Mix A weighted sum of some rows of a table. */

/**
 * The barycentric mix of the samples around a position. A position exactly on a key gives that key alone, and one
 * that rounding leaves outside every triangle takes the triangle that it is least outside.
 * @param {Samples} samples
 * @param {number} keyCount The first samples lie on the keys.
 * @param {number[]} position
 * @returns {Mix}
 */
export function samplesAround({ positions, triangles }, keyCount, [x, y]) {
  const key = [...Array(keyCount).keys()].findIndex((i) => positions[2 * i] === x && positions[2 * i + 1] === y);
  if (key >= 0) return { rows: [key], factors: [1] };
  let [mix, deepest] = [{ rows: [0], factors: [1] }, -Infinity];
  for (let at = 0; at < triangles.length && deepest < 0; at += 3) {
    const a = 2 * triangles[at];
    const b = 2 * triangles[at + 1];
    const c = 2 * triangles[at + 2];
    const areaA = (positions[b] - x) * (positions[c + 1] - y) - (positions[c] - x) * (positions[b + 1] - y);
    const areaB = (positions[c] - x) * (positions[a + 1] - y) - (positions[a] - x) * (positions[c + 1] - y);
    const areaC = (positions[a] - x) * (positions[b + 1] - y) - (positions[b] - x) * (positions[a + 1] - y);
    const area = areaA + areaB + areaC;
    const depth = Math.min(areaA / area, areaB / area, areaC / area);
    if (depth > deepest) {
      deepest = depth;
      mix = { rows: [a / 2, b / 2, c / 2], factors: [areaA / area, areaB / area, areaC / area] };
    }
  }
  return mix;
}

/**
 * @param {Mix} mix
 * @param {Float32Array | Float64Array} table
 * @param {number} width
 */
export function mixed({ rows, factors }, table, width) {
  const sums = new Float64Array(width);
  rows.forEach((row, term) => {
    for (let column = 0; column < width; column++) sums[column] += factors[term] * table[width * row + column];
  });
  return sums;
}
