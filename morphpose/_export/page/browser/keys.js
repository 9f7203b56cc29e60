/** Blends the keys by weights that Python has sampled. */

import { blendCycles, correct } from "./cycles.js";
import { meanRotation } from "./rotations.js";
import { mixed, samplesAround } from "./samples.js";

/** @import { Corrections, Cycle } from "./cycles.js" */
/** @import { Easing } from "./easing.js" */
/** @import { PadStyle } from "./pad_style.js" */
/** @import { Mix } from "./samples.js" */

/**
 * @typedef {object} Keys K of them, and N samples, of which the first K lie on the keys.
 * @property {string[]} names
 * @property {string[]} labels Shorter, and still unlike each other.
 * @property {PadStyle} style
 * @property {number} nodeCount
 * @property {Float64Array} first The first key's pose.
 * @property {Int32Array} columns The C places in a pose where keys differ, other than in a rotation.
 * @property {Float32Array | Float64Array} values (K, C), or (N, C) with `heaviest`.
 * @property {Int32Array} turningColumns The T places of the rotations that differ.
 * @property {Float32Array | Float64Array} turns (K, T, 4), or (N, T, 4) if they are sampled.
 * @property {boolean} turnsAreSampled
 * @property {Float32Array} places (N, 2)
 * @property {Uint16Array} triangles
 * @property {Float32Array} weights (N, K), or (N, H) with `heaviest`.
 * @property {Uint16Array | null} heaviest (N, H) With many keys, a sample holds its pose and only these keys' weights.
 * @property {(Cycle | null)[] | null} cycles For each key, if any is a clip.
 * @property {Corrections | null} corrections
 * @property {Easing | null} easing
 * @property {Float64Array | null} morphBounds (2, M) The least weight of each morph, and then the greatest.
 */

/**
 * @param {Keys} keys
 * @param {number[]} place
 */
export function weightsAt(keys, place) {
  const { names, weights, heaviest, places } = keys;
  const mix = samplesAround(keys, names.length, place);
  if (!heaviest) return mixed(mix, weights, names.length);
  const [sums, width] = [new Float64Array(names.length), (2 * heaviest.length) / places.length];
  mix.rows.forEach((row, term) => {
    for (let at = width * row; at < width * (row + 1); at++) sums[heaviest[at]] += mix.shares[term] * weights[at];
  });
  return sums;
}

/**
 * @param {Keys} keys
 * @param {number[]} place
 * @param {number} phase In cycles, from 0 up.
 */
export function blendAt(keys, place, phase) {
  const blend = unboundedBlendAt(keys, place, phase);
  const [bounds, morphs] = [keys.morphBounds, blend.pose.subarray(10 * keys.nodeCount)];
  if (bounds) morphs.set(morphs.map((amount, i) => Math.min(Math.max(amount, bounds[i]), bounds[morphs.length + i])));
  return blend;
}

/**
 * @param {Keys} keys
 * @param {number[]} place
 * @param {number} phase
 */
function unboundedBlendAt(keys, place, phase) {
  const weights = weightsAt(keys, place);
  if (keys.heaviest) {
    const samples = samplesAround(keys, weights.length, place);
    return { pose: blendStills(keys, samples, samples), weights };
  }
  const counting = [...weights.keys()].filter((key) => weights[key]);
  const blend = { rows: counting, shares: counting.map((key) => weights[key]) };
  if (!keys.cycles || !counting.length) {
    const turns = keys.turnsAreSampled ? samplesAround(keys, weights.length, place) : blend;
    return { pose: blendStills(keys, blend, turns), weights };
  }
  const stills = counting.map((key) => ({ rows: [key], shares: [1] })).map((own) => blendStills(keys, own, own));
  const pose = blendCycles(keys, blend, stills, phase % 1);
  if (keys.corrections) correct(pose, keys.corrections, weights.length, place, phase % 1);
  return { pose, weights };
}

/**
 * @param {Keys} keys
 * @param {Mix} blend Of the rows of `keys.values`.
 * @param {Mix} turns Of the rows of `keys.turns`.
 */
function blendStills(keys, blend, { rows, shares }) {
  // Weights need not sum to 1, and then what all the keys share is scaled too.
  const total = blend.shares.reduce((sum, weight) => sum + weight, 0);
  const pose = keys.first.map((number) => total * number);
  pose.set(keys.first.subarray(3 * keys.nodeCount, 7 * keys.nodeCount), 3 * keys.nodeCount);
  mixed(blend, keys.values, keys.columns.length).forEach((number, i) => (pose[keys.columns[i]] = number));
  keys.turningColumns.forEach((column, joint) => {
    const starts = rows.map((row) => 4 * (row * keys.turningColumns.length + joint));
    pose.set(meanRotation(keys.turns, starts, shares), column);
  });
  return pose;
}
