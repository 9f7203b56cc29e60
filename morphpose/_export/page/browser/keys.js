/** Blends key poses by weights that Python has sampled on a square, from (-1, -1) to (1, 1). */

import { meanRotation } from "./rotations.js";

/**
 * @typedef {object} Keys K of them, and N samples, of which the first K lie on the keys.
 * @property {string[]} names
 * @property {number} nodeCount
 * @property {Float64Array} first The first key's pose.
 * @property {Int32Array} columns The C places in a pose where keys differ, other than in a rotation.
 * @property {Float64Array} values (K, C)
 * @property {Int32Array} turningColumns The T places of the rotations that differ.
 * @property {Float32Array | Float64Array} turns (K, T, 4), or (N, T, 4) if they are sampled.
 * @property {boolean} turnsAreSampled
 * @property {Float32Array} places (N, 2)
 * @property {Uint16Array} triangles
 * @property {Float32Array} weights (N, K)
 */

/** @typedef {{rows: number[], shares: number[]}} Mix A weighted sum of some rows of a table. */

/**
 * The samples around a place: those of the triangle that it is deepest inside, or the key that it is on.
 * @param {Keys} keys
 * @param {number[]} place
 * @returns {Mix}
 */
function samplesAround({ names, places, triangles }, [x, y]) {
  const key = names.findIndex((_, index) => places[2 * index] === x && places[2 * index + 1] === y);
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
function mixed({ rows, shares }, table, width) {
  const sums = new Float64Array(width);
  rows.forEach((row, term) => {
    for (let column = 0; column < width; column++) sums[column] += shares[term] * table[width * row + column];
  });
  return sums;
}

/**
 * @param {Keys} keys
 * @param {number[]} place
 */
export function blendAt(keys, place) {
  const samples = samplesAround(keys, place);
  const weights = mixed(samples, keys.weights, keys.names.length);
  const counting = [...weights.keys()].filter((key) => weights[key]);
  const blend = { rows: counting, shares: counting.map((key) => weights[key]) };

  // Weights need not sum to 1, and then what all the keys share is scaled too.
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const pose = keys.first.map((number) => total * number);
  pose.set(keys.first.subarray(3 * keys.nodeCount, 7 * keys.nodeCount), 3 * keys.nodeCount);
  mixed(blend, keys.values, keys.columns.length).forEach((number, i) => (pose[keys.columns[i]] = number));
  const { rows, shares } = keys.turnsAreSampled ? samples : blend;
  keys.turningColumns.forEach((column, joint) => {
    const starts = rows.map((row) => 4 * (row * keys.turningColumns.length + joint));
    pose.set(meanRotation(keys.turns, starts, shares), column);
  });
  return { pose, weights };
}
