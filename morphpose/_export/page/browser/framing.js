/** Keeps a figure in the picture when its sliders take it beyond the poses that were framed. */

import { axesOf } from "../../../_rendering/browser/camera.js";
import { nearnessOf } from "../../../_rendering/browser/sorting.js";

/** @import { View } from "../../../_rendering/browser/camera.js" */
/** @import { Mesh } from "../../../_rendering/browser/painter.js" */

const FILL = 0.95; // of the picture's width or height; more than the export's, so a framed pose moves nothing
const MOST_VERTICES = 4000; // that are measured

/**
 * The view, with its eye moved back if the posed mesh wouldn't fit.
 * @param {View} view
 * @param {number} aspect
 * @param {Mesh} mesh
 * @param {Float32Array} pose The pose table's numbers.
 */
export function holding(view, aspect, mesh, pose) {
  const [axes, count] = [axesOf(view), mesh.spans.length / 4];
  const middle = axes.map((axis) => axis.reduce((sum, number, i) => sum + number * view.target[i], 0));
  let { distance } = view;
  for (let vertex = 0; vertex < count; vertex += Math.ceil(count / MOST_VERTICES)) {
    const [x, y, z] = axes.map((axis, i) => nearnessOf(mesh, pose, axis, vertex) - middle[i]);
    const needed = z + Math.max(Math.abs(x) / aspect, Math.abs(y)) / (FILL * view.slope);
    if (Number.isFinite(needed)) distance = Math.max(distance, needed);
  }
  return { ...view, distance };
}
