/** The floor and the sun for one view, as `ShadowMap.seen` in _rendering/ground.py works them out. */

import { axesOf } from "./camera.js";

/** @import { View } from "./camera.js" */

/**
 * @typedef {object} Ground What doesn't depend on the view.
 * @property {number[][]} matrix From the world to texels of the shadow map.
 * @property {number[]} size Of that map.
 * @property {number} texel
 * @property {number[]} corner
 * @property {number[]} squares Their frequency, and their phase along u and v.
 * @property {number[]} sun
 * @property {number} lift
 * @property {number} leastRadius
 * @property {number} reach
 * @property {number[]} darkPaint
 * @property {number[]} paint
 */

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/**
 * The shaders' `ground`.
 * @param {Ground} ground
 * @param {View} view
 * @param {number} aspect
 */
export function groundNumbers(ground, view, aspect) {
  const { distance, target, upright } = view;
  const { texel, corner, squares } = ground;
  const axes = axesOf(view);
  /** @type {(direction: number[]) => number[]} */
  const turned = (direction) => axes.map((axis) => dot(axis, direction));
  const eye = target.map((number, i) => number + distance * axes[2][i]);
  const sun = turned(ground.sun);
  const shine = [sun[0], sun[1], sun[2] + 1];
  const radius = Math.max(ground.leastRadius, ground.reach * distance * view.slope * Math.max(aspect, 1));
  return [
    ...ground.matrix.map((row) => [...turned(row).map((number) => distance * number), dot(row, eye) + row[3]]),
    [...sun, ground.lift / distance],
    [...turned(upright[1]), squares[0]],
    [...shine.map((number) => number / (Math.hypot(...shine) || 1)), texel / radius],
    [squares[1], squares[2], dot(upright[0], target) / texel - corner[0], dot(upright[2], target) / texel - corner[1]],
    ground.paint,
  ].flat();
}
