/** Keys that are clips: each is sampled at the phase, and the samples are blended. */

import { meanRotation, turned } from "./rotations.js";
import { mixed, samplesAround } from "./samples.js";
import { playTracks } from "./tracks.js";

/** @import { Keys } from "./keys.js" */
/** @import { Mix, Samples } from "./samples.js" */
/** @import { Track } from "./tracks.js" */

/** @typedef {{period: number, shift: number, tracks: (Track & {column: number})[]}} Cycle */

/**
 * @typedef {Samples & {columns: Int32Array, phases: number, turns: Float32Array}} Corrections What pins and other
 * rotation methods add. `turns` (N, phases, C, 3) has the vector parts of quaternions, for the C `columns` of a pose.
 */

/**
 * As `blended_periods` in Python.
 * @param {(Cycle | null)[]} cycles
 * @param {Float64Array} weights
 */
export function periodOf(cycles, weights) {
  const clips = cycles.flatMap((cycle, key) => (cycle ? [{ period: cycle.period, weight: weights[key] }] : []));
  /** @param {(clip: {period: number, weight: number}) => number} term */
  const sum = (term) => clips.reduce((total, clip) => total + term(clip), 0);
  const counting = (/** @type {number} */ weight) => Math.max(weight, 0) + 1e-12;
  const usual = sum(({ period, weight }) => counting(weight) * period) / sum(({ weight }) => counting(weight));
  const periods = clips.map(({ period }) => period);
  const blended = usual + sum(({ period, weight }) => weight * (period - usual));
  return Math.min(Math.max(blended, Math.min(...periods) / 2), 2 * Math.max(...periods));
}

/**
 * @param {Keys} keys
 * @param {Mix} blend
 * @param {Float64Array[]} stills The poses of the blend's keys at phase 0. They are overwritten.
 * @param {number} phase From 0 up to 1.
 */
export function blendCycles({ cycles, nodeCount }, { rows, shares }, stills, phase) {
  const width = stills[0].length;
  const table = new Float64Array(rows.length * width);
  rows.forEach((key, row) => {
    const cycle = cycles?.[key];
    if (cycle) playTracks(stills[row], cycle.tracks, ((phase + cycle.shift) % 1) * cycle.period);
    table.set(stills[row], row * width);
  });
  const pose = mixed({ rows: [...rows.keys()], shares }, table, width);
  for (let column = 3 * nodeCount; column < 7 * nodeCount; column += 4) {
    const starts = rows.map((_, row) => row * width + column);
    pose.set(meanRotation(table, starts, shares), column);
  }
  return pose;
}

/**
 * @param {Float64Array} pose
 * @param {Corrections} corrections
 * @param {number} keyCount
 * @param {number[]} place
 * @param {number} phase From 0 up to 1.
 */
export function correct(pose, corrections, keyCount, place, phase) {
  const { columns, phases, turns } = corrections;
  const { rows, shares } = samplesAround(corrections, keyCount, place);
  const [step, share] = [Math.floor(phase * phases), (phase * phases) % 1];
  const mix = {
    rows: rows.flatMap((row) => [step, step + 1].map((own) => row * phases + (own % phases))),
    shares: shares.flatMap((own) => [own * (1 - share), own * share]),
  };
  const vectors = mixed(mix, turns, 3 * columns.length);
  columns.forEach((column, joint) => pose.set(turned(vectors.subarray(3 * joint), pose.subarray(column)), column));
}
