/** The weights of the targets that come after the morphs', and follow from the pose. */

/**
 * @typedef {object} Followers
 * @property {InBetween[]} inBetweens
 * @property {Corrective[]} correctives
 * @property {Bending | null} bending
 */

/** @typedef {{morph: number, stops: number[], stop: number}} InBetween As in _geometry/driven_targets.py. */

/**
 * @typedef {object} Corrective Likewise.
 * @property {Int32Array} columns
 * @property {number} rotation_count
 * @property {Float64Array} values
 * @property {Float64Array} falloff
 * @property {Float64Array} ramps
 */

/**
 * @typedef {object} Bending The weights of `count` targets, as bending.py fits them.
 * @property {number} count
 * @property {number} width
 * @property {Int32Array} morphs The M that they depend on.
 * @property {Float64Array} centres (C, M)
 * @property {Float64Array} terms (C, count)
 */

/**
 * @param {Float64Array} a
 * @param {Float64Array} b It may be the longer.
 */
function dot(a, b) {
  return a.reduce((sum, number, i) => sum + number * b[i], 0);
}

/**
 * @param {InBetween} inBetween
 * @param {number} amount
 */
function inBetweenWeight({ stops, stop }, amount) {
  let below = 0;
  while (below < stops.length - 2 && stops[below + 1] < amount) below++;
  const share = (amount - stops[below]) / (stops[below + 1] - stops[below]);
  return below === stop ? 1 - share : below + 1 === stop ? share : 0;
}

/**
 * @param {Corrective} corrective
 * @param {Float64Array} pose
 */
function correctiveWeight({ columns, rotation_count: turns, values, falloff, ramps }, pose) {
  const own = Float64Array.from(columns, (column) => pose[column]);
  const offsets = own.map((number, i) => {
    const isOpposite = i < 4 * turns && dot(own.subarray(i & ~3, (i & ~3) + 4), values.subarray(i & ~3)) < 0;
    return (isOpposite ? -number : number) - values[i];
  });
  const scaled = offsets.map((offset, i) => offset * falloff[i]);
  let fall = Math.sqrt(dot(scaled, scaled));
  for (let at = 0; at < ramps.length; at += own.length) fall = Math.max(fall, dot(offsets, ramps.subarray(at)));
  const lowest = Math.max(1 - fall, 0);
  return lowest * lowest * (3 - 2 * lowest);
}

/**
 * @param {Bending} bending
 * @param {Float64Array} amounts Of all the morphs.
 */
function bendingWeights({ count, width, morphs, centres, terms }, amounts) {
  const weights = new Float64Array(count);
  for (let centre = 0; centre * count < terms.length; centre++) {
    const first = centre * morphs.length;
    const reach = Math.sqrt(morphs.reduce((sum, own, i) => sum + (amounts[own] - centres[first + i]) ** 2, 0)) / width;
    const kernel = (1 + reach + (reach * reach) / 3) * Math.exp(-reach);
    for (let target = 0; target < count; target++) weights[target] += kernel * terms[centre * count + target];
  }
  return weights;
}

/**
 * @param {Followers} followers
 * @param {Float64Array} pose
 * @param {Float64Array} morphs That pose's.
 */
export function followerWeights({ inBetweens, correctives, bending }, pose, morphs) {
  return [
    ...inBetweens.map((own) => inBetweenWeight(own, morphs[own.morph])),
    ...correctives.map((own) => correctiveWeight(own, pose)),
    ...(bending ? bendingWeights(bending, morphs) : []),
  ];
}
