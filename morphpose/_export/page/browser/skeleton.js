/**
 * Computes the shaders' bone matrices and target weights from a pose. A pose is one array: the nodes' translations,
 * rotations and scales, and then the morph weights. A matrix is stored as its first three rows.
 */

import { drivenWeights } from "./driven_targets.js";

/** @import { DrivenTargets } from "./driven_targets.js" */

/** @typedef {Bones & DrivenTargets} Skeleton */

/**
 * @typedef {object} Bones
 * @property {Int32Array} parents Each node's parent, or -1.
 * @property {Int32Array} nodes Each bone's node, or -1 for the world.
 * @property {Float64Array} offsets Each bone's matrix, relative to its node.
 * @property {Float64Array} conversion The parent matrix of the root nodes.
 */

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];

/**
 * @param {ArrayLike<number>} outer
 * @param {ArrayLike<number>} inner
 */
function product(outer, inner) {
  return IDENTITY.map((_, i) => {
    const [row, column] = [i & ~3, i & 3];
    const sum = outer[row] * inner[column] + outer[row + 1] * inner[column + 4] + outer[row + 2] * inner[column + 8];
    return column === 3 ? sum + outer[row + 3] : sum;
  });
}

/**
 * @param {Float64Array} pose
 * @param {number} count The number of nodes.
 * @param {number} node
 */
function localMatrix(pose, count, node) {
  const [tx, ty, tz] = pose.subarray(3 * node);
  const [x, y, z, w] = pose.subarray(3 * count + 4 * node);
  const [sx, sy, sz] = pose.subarray(7 * count + 3 * node);
  return [
    ...[(1 - 2 * (y * y + z * z)) * sx, 2 * (x * y - z * w) * sy, 2 * (x * z + y * w) * sz, tx],
    ...[2 * (x * y + z * w) * sx, (1 - 2 * (x * x + z * z)) * sy, 2 * (y * z - x * w) * sz, ty],
    ...[2 * (x * z - y * w) * sx, 2 * (y * z + x * w) * sy, (1 - 2 * (x * x + y * y)) * sz, tz],
  ];
}

/**
 * A view of the pose's morph weights.
 * @param {Skeleton} skeleton
 * @param {Float64Array} pose
 */
export function morphsOf(skeleton, pose) {
  return pose.subarray(10 * skeleton.parents.length);
}

/**
 * As `pose_numbers` in _rendering/gpu.py.
 * @param {Skeleton} skeleton
 * @param {Float64Array} pose
 */
export function poseNumbers(skeleton, pose) {
  const { parents, nodes, offsets, conversion } = skeleton;
  /** @type {number[][]} */
  const world = [];
  parents.forEach((parent, node) => {
    world.push(product(world[parent] ?? conversion, localMatrix(pose, parents.length, node)));
  });
  const morphs = morphsOf(skeleton, pose);
  const weights = [...morphs, ...drivenWeights(skeleton, pose, morphs)];
  const numbers = new Float32Array(12 * nodes.length + weights.length);
  nodes.forEach((node, bone) => {
    numbers.set(product(world[node] ?? conversion, offsets.subarray(12 * bone)), 12 * bone);
  });
  numbers.set(weights, 12 * nodes.length);
  return numbers;
}
