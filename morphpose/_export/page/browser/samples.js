/** Values that Python has sampled on a square, from (-1, -1) to (1, 1). */

/**
 * @typedef {object} Samples N of them.
 * @property {Float32Array} places (N, 2)
 * @property {Uint16Array} triangles
 */

/** @typedef {{rows: number[], shares: number[]}} Mix A weighted sum of some rows of a table. */

/**
 * The samples around a place: those of the triangle that it is deepest inside, or the key that it is on.
 * @param {Samples} samples
 * @param {number} keyCount The first samples lie on the keys.
 * @param {number[]} place
 * @returns {Mix}
 */
export function samplesAround({ places, triangles }, keyCount, [x, y]) {
  const key = [...Array(keyCount).keys()].findIndex((own) => places[2 * own] === x && places[2 * own + 1] === y);
  if (key >= 0) return { rows: [key], shares: [1] };
  let [mix, deepest] = [{ rows: [0], shares: [1] }, -Infinity];
  for (let at = 0; at < triangles.length && deepest < 0; at += 3) {
    const a = 2 * triangles[at];
    const b = 2 * triangles[at + 1];
    const c = 2 * triangles[at + 2];
    const facingA = (places[b] - x) * (places[c + 1] - y) - (places[c] - x) * (places[b + 1] - y);
    const facingB = (places[c] - x) * (places[a + 1] - y) - (places[a] - x) * (places[c + 1] - y);
    const facingC = (places[a] - x) * (places[b + 1] - y) - (places[b] - x) * (places[a + 1] - y);
    const area = facingA + facingB + facingC;
    const depth = Math.min(facingA / area, facingB / area, facingC / area);
    if (depth > deepest) {
      deepest = depth;
      mix = { rows: [a / 2, b / 2, c / 2], shares: [facingA / area, facingB / area, facingC / area] };
    }
  }
  return mix;
}

/**
 * @param {Mix} mix
 * @param {Float32Array | Float64Array} table
 * @param {number} width
 */
export function mixed({ rows, shares }, table, width) {
  const sums = new Float64Array(width);
  rows.forEach((row, term) => {
    for (let column = 0; column < width; column++) sums[column] += shares[term] * table[width * row + column];
  });
  return sums;
}
