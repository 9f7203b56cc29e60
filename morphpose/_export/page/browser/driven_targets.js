/** The weights of the driven targets, which are computed from the pose and numbered after the morphs. */

/**
 * @typedef {object} DrivenTargets
 * @property {InBetween[]} inBetweens
 * @property {Corrective[]} correctives
 * @property {KernelFit | null} kernelFit
 */

/** @typedef {{morph: number, stops: number[], stop: number}} InBetween As in _geometry/driven_targets.py. */

/**
 * @typedef {object} Corrective As in _geometry/driven_targets.py.
 * @property {Int32Array} columns
 * @property {number} rotation_count
 * @property {Float64Array} values
 * @property {Float64Array} falloff
 * @property {Float64Array} ramps
 */

/**
 * @typedef {object} KernelFit The weights of `count` targets, as nonlinear_morphs.py fits them.
 * @property {number} count
 * @property {number} width The kernels' width.
 * @property {Int32Array} morphs The indices of the M morphs that the weights depend on.
 * @property {Float64Array} centres (C, M)
 * @property {Float64Array} coefficients (C, count)
 */

/**
 * @param {Float64Array} a
 * @param {Float64Array} b Any elements beyond the length of `a` are ignored.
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
  const fraction = (amount - stops[below]) / (stops[below + 1] - stops[below]);
  return below === stop ? 1 - fraction : below + 1 === stop ? fraction : 0;
}

/**
 * @param {Corrective} corrective
 * @param {Float64Array} pose
 */
function correctiveWeight({ columns, rotation_count, values, falloff, ramps }, pose) {
  const current = Float64Array.from(columns, (column) => pose[column]);
  const offsets = current.map((number, i) => {
    const start = i & ~3; // of the quaternion that this number belongs to, if any
    const isOpposite = i < 4 * rotation_count && dot(current.subarray(start, start + 4), values.subarray(start)) < 0;
    return (isOpposite ? -number : number) - values[i];
  });
  const scaled = offsets.map((offset, i) => offset * falloff[i]);
  let drop = Math.sqrt(dot(scaled, scaled));
  for (let at = 0; at < ramps.length; at += current.length) drop = Math.max(drop, dot(offsets, ramps.subarray(at)));
  const lowest = Math.max(1 - drop, 0);
  return lowest * lowest * (3 - 2 * lowest);
}

/**
 * @param {KernelFit} kernelFit
 * @param {Float64Array} amounts The weights of all the morphs.
 */
function fittedWeights({ count, width, morphs, centres, coefficients }, amounts) {
  const weights = new Float64Array(count);
  for (let centre = 0; centre * count < coefficients.length; centre++) {
    const first = centre * morphs.length;
    const squared = morphs.reduce((sum, morph, i) => sum + (amounts[morph] - centres[first + i]) ** 2, 0);
    const distance = Math.sqrt(squared) / width;
    const kernel = (1 + distance + (distance * distance) / 3) * Math.exp(-distance);
    for (let target = 0; target < count; target++) weights[target] += kernel * coefficients[centre * count + target];
  }
  return weights;
}

/**
 * @param {DrivenTargets} targets
 * @param {Float64Array} pose
 * @param {Float64Array} morphs The pose's morph weights.
 */
export function drivenWeights({ inBetweens, correctives, kernelFit }, pose, morphs) {
  return [
    ...inBetweens.map((target) => inBetweenWeight(target, morphs[target.morph])),
    ...correctives.map((target) => correctiveWeight(target, pose)),
    ...(kernelFit ? fittedWeights(kernelFit, morphs) : []),
  ];
}
