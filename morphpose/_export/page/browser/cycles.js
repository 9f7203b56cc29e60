/** Keys that are clips: each is sampled at the phase, and the samples are blended. */

import { meanRotation, rotated } from "./rotations.js";
import { mixed, samplesAround } from "./samples.js";
import { playTracks } from "./tracks.js";

/** @import { Keys } from "./keys.js" */
/** @import { Mix, Samples } from "./samples.js" */
/** @import { Track } from "./tracks.js" */

/** @typedef {{period: number, shift: number, tracks: (Track & {column: number})[]}} Cycle */

/**
 * @typedef {Samples & {columns: Int32Array, phases: number, rotations: Float32Array}} Corrections The rotations that
 * make up for pins and other rotation methods. `rotations` (N, phases, C, 3) holds the vector parts of quaternions,
 * which apply to the C `columns` of a pose.
 */

/**
 * The duration of the blended cycle, as `blended_periods` in _spaces/cycles.py computes it.
 * @param {(Cycle | null)[]} cycles
 * @param {Float64Array} weights
 */
export function periodOf(cycles, weights) {
  const clips = cycles.flatMap((cycle, key) => (cycle ? [{ period: cycle.period, weight: weights[key] }] : []));
  /** @param {(clip: {period: number, weight: number}) => number} term */
  const sum = (term) => clips.reduce((total, clip) => total + term(clip), 0);
  const positive = (/** @type {number} */ weight) => Math.max(weight, 0) + 1e-12;
  const mean = sum(({ period, weight }) => positive(weight) * period) / sum(({ weight }) => positive(weight));
  const periods = clips.map(({ period }) => period);
  const blended = mean + sum(({ period, weight }) => weight * (period - mean));
  return Math.min(Math.max(blended, Math.min(...periods) / 2), 2 * Math.max(...periods));
}

/**
 * @param {Keys} keys
 * @param {Mix} blend
 * @param {Float64Array[]} stills The poses of the blend's keys at phase 0. They are overwritten.
 * @param {number} phase In [0, 1).
 */
export function blendCycles({ cycles, nodeCount }, { rows, factors }, stills, phase) {
  const width = stills[0].length;
  const table = new Float64Array(rows.length * width);
  rows.forEach((key, row) => {
    const cycle = cycles?.[key];
    if (cycle) playTracks(stills[row], cycle.tracks, ((phase + cycle.shift) % 1) * cycle.period);
    table.set(stills[row], row * width);
  });
  const pose = mixed({ rows: [...rows.keys()], factors }, table, width);
  for (let column = 3 * nodeCount; column < 7 * nodeCount; column += 4) {
    const starts = rows.map((_, row) => row * width + column);
    pose.set(meanRotation(table, starts, factors), column);
  }
  return pose;
}

/**
 * @param {Float64Array} pose
 * @param {Corrections} corrections
 * @param {number} keyCount
 * @param {number[]} position
 * @param {number} phase In [0, 1).
 */
export function correct(pose, corrections, keyCount, position, phase) {
  const { columns, phases, rotations } = corrections;
  const { rows, factors } = samplesAround(corrections, keyCount, position);
  const [step, fraction] = [Math.floor(phase * phases), (phase * phases) % 1];
  const mix = {
    rows: rows.flatMap((row) => [step, step + 1].map((at) => row * phases + (at % phases))),
    factors: factors.flatMap((factor) => [factor * (1 - fraction), factor * fraction]),
  };
  const vectors = mixed(mix, rotations, 3 * columns.length);
  columns.forEach((column, joint) => pose.set(rotated(vectors.subarray(3 * joint), pose.subarray(column)), column));
}
