/** Blends the keys by weights that Python has sampled. */

import { blendCycles, correct } from "./cycles.js";
import { meanRotation } from "./rotations.js";
import { mixed, samplesAround } from "./samples.js";

/** @import { Corrections, Cycle } from "./cycles.js" */
/** @import { Easing } from "./easing.js" */
/** @import { PadStyle } from "./pad_style.js" */
/** @import { Mix } from "./samples.js" */

/**
 * @typedef {object} Keys K keys, and N samples of the pad, of which the first K lie on the keys.
 * @property {string[]} names
 * @property {string[]} labels The names, shortened but still distinct.
 * @property {PadStyle} style
 * @property {number} nodeCount
 * @property {Float64Array} firstPose The first key's pose, which supplies the numbers that all keys share.
 * @property {Int32Array} columns The C indices in a pose at which the keys differ, rotations excepted.
 * @property {Float32Array | Float64Array} values (K, C), or (N, C) with `haloKeys`.
 * @property {Int32Array} rotationColumns The T indices in a pose of the quaternions that differ.
 * @property {Float32Array | Float64Array} rotations (K, T, 4), or (N, T, 4) if they are sampled.
 * @property {boolean} rotationsAreSampled
 * @property {Float32Array} positions (N, 2)
 * @property {Uint16Array} triangles
 * @property {Float32Array} weights (N, K), or (N, H) with `haloKeys`.
 * @property {Uint16Array | null} haloKeys (N, H) If there are many keys, a sample stores its pose, and the weights
 *   of only these keys.
 * @property {(Cycle | null)[] | null} cycles One for each key, or null if no key is a clip.
 * @property {Corrections | null} corrections
 * @property {Easing | null} easing
 * @property {Float64Array | null} morphBounds (2, M) The minimum weight of each morph, and then the maximum.
 */

/**
 * @param {Keys} keys
 * @param {number[]} position
 */
export function weightsAt(keys, position) {
  const { names, weights, haloKeys, positions } = keys;
  const mix = samplesAround(keys, names.length, position);
  if (!haloKeys) return mixed(mix, weights, names.length);
  const [sums, width] = [new Float64Array(names.length), (2 * haloKeys.length) / positions.length];
  mix.rows.forEach((row, term) => {
    for (let at = width * row; at < width * (row + 1); at++) sums[haloKeys[at]] += mix.factors[term] * weights[at];
  });
  return sums;
}

/**
 * @param {Keys} keys
 * @param {number[]} position
 * @param {number} phase The number of cycles played, which is not negative.
 */
export function blendAt(keys, position, phase) {
  const blend = unboundedBlendAt(keys, position, phase);
  const [bounds, morphs] = [keys.morphBounds, blend.pose.subarray(10 * keys.nodeCount)];
  if (bounds) morphs.set(morphs.map((amount, i) => Math.min(Math.max(amount, bounds[i]), bounds[morphs.length + i])));
  return blend;
}

/**
 * @param {Keys} keys
 * @param {number[]} position
 * @param {number} phase
 */
function unboundedBlendAt(keys, position, phase) {
  const weights = weightsAt(keys, position);
  if (keys.haloKeys) {
    const samples = samplesAround(keys, weights.length, position);
    return { pose: blendStills(keys, samples, samples), weights };
  }
  const active = [...weights.keys()].filter((key) => weights[key]);
  const blend = { rows: active, factors: active.map((key) => weights[key]) };
  if (!keys.cycles || !active.length) {
    const rotations = keys.rotationsAreSampled ? samplesAround(keys, weights.length, position) : blend;
    return { pose: blendStills(keys, blend, rotations), weights };
  }
  const stills = active.map((key) => ({ rows: [key], factors: [1] })).map((mix) => blendStills(keys, mix, mix));
  const pose = blendCycles(keys, blend, stills, phase % 1);
  if (keys.corrections) correct(pose, keys.corrections, weights.length, position, phase % 1);
  return { pose, weights };
}

/**
 * @param {Keys} keys
 * @param {Mix} blend A mix of the rows of `keys.values`.
 * @param {Mix} rotations A mix of the rows of `keys.rotations`.
 */
function blendStills(keys, blend, { rows, factors }) {
  // The weights need not sum to 1, so the numbers that all keys share are scaled by their sum.
  const total = blend.factors.reduce((sum, weight) => sum + weight, 0);
  const pose = keys.firstPose.map((number) => total * number);
  pose.set(keys.firstPose.subarray(3 * keys.nodeCount, 7 * keys.nodeCount), 3 * keys.nodeCount);
  mixed(blend, keys.values, keys.columns.length).forEach((number, i) => (pose[keys.columns[i]] = number));
  keys.rotationColumns.forEach((column, joint) => {
    const starts = rows.map((row) => 4 * (row * keys.rotationColumns.length + joint));
    pose.set(meanRotation(keys.rotations, starts, factors), column);
  });
  return pose;
}
