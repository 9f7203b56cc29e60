/** Sorts blended triangles and layers from far to near, which needs some vertices to be deformed on the CPU. */

/** @import { Mesh } from "./painter.js" */

export const VERTEX_FLOATS = 12;

/**
 * A deformed vertex's coordinate along `backward`. It repeats `morph` and `skin` of model.vert.glsl, but always
 * with linear skinning, which is accurate enough for sorting.
 * @param {Mesh} mesh
 * @param {Float32Array} pose
 * @param {number[]} backward
 * @param {number} vertex
 */
export function nearnessOf({ vertices, spans, shapes }, pose, backward, vertex) {
  let x = vertices[VERTEX_FLOATS * vertex];
  let y = vertices[VERTEX_FLOATS * vertex + 1];
  let z = vertices[VERTEX_FLOATS * vertex + 2];
  for (let at = 4 * spans[4 * vertex + 2]; at < 4 * spans[4 * vertex + 3]; at += 8) {
    const index = shapes[at + 3];
    const [weight, table, first] = index < 0 ? [1, pose, -4 * index] : [pose[index], shapes, at];
    x += weight * table[first];
    y += weight * table[first + 1];
    z += weight * table[first + 2];
  }
  let nearness = 0;
  for (let at = 4 * spans[4 * vertex]; at < 4 * spans[4 * vertex + 1]; at += 4) {
    for (let axis = 0; axis < 3; axis++) {
      const row = 4 * (Math.floor(shapes[at]) + axis);
      const moved = pose[row] * x + pose[row + 1] * y + pose[row + 2] * z + pose[row + 3];
      nearness += shapes[at + 1] * backward[axis] * moved;
    }
  }
  return nearness;
}

/**
 * The indices of the blended triangles, from far to near.
 * @param {Mesh} mesh
 * @param {Float32Array} pose The pose table's numbers.
 * @param {number[]} backward The direction towards the eye.
 */
export function blendedFromFarToNear(mesh, pose, backward) {
  const { triangles, firstBlended } = mesh;
  const known = new Float64Array(mesh.spans.length / 4).fill(NaN);
  const sums = new Float64Array(triangles.length / 3 - firstBlended);
  triangles.subarray(3 * firstBlended).forEach((vertex, corner) => {
    if (Number.isNaN(known[vertex])) known[vertex] = nearnessOf(mesh, pose, backward, vertex);
    sums[Math.floor(corner / 3)] += known[vertex];
  });
  const order = Int32Array.from(sums.keys()).sort((a, b) => sums[a] - sums[b]);
  return order.map((index) => firstBlended + index);
}

/**
 * @param {Mesh} mesh
 * @param {Float32Array} pose
 * @param {number[]} backward
 */
export function layersFromFarToNear(mesh, pose, backward) {
  const measured = mesh.layers.map(({ runs, probes }) => ({
    runs,
    nearness: probes.reduce((sum, vertex) => sum + nearnessOf(mesh, pose, backward, vertex), 0),
  }));
  return measured.sort((a, b) => a.nearness - b.nearness);
}
