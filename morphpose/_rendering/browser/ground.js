/** The floor and the sun for one view, as `ShadowMap.for_view` in _rendering/ground.py computes them. */

import { axesOf } from "./camera.js";

/** @import { View } from "./camera.js" */

/**
 * @typedef {object} Ground The numbers that don't depend on the view.
 * @property {number[][]} matrix From the world to texels of the shadow map.
 * @property {number[]} size The shadow map's width and height.
 * @property {number} texel
 * @property {number[]} corner
 * @property {number[]} squares The chequerboard's frequency, and its phase along u and v.
 * @property {number[]} sun
 * @property {number} normalOffset
 * @property {number} minRadius
 * @property {number} radiusPerView
 * @property {number[]} darkPaint `paint` for a dark background.
 * @property {number[]} paint The floor's tone, opacity and contrast, and the shadows' darkness.
 */

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/**
 * The value of the shaders' uniform `ground`.
 * @param {Ground} ground
 * @param {View} view
 * @param {number} aspect
 */
export function groundNumbers(ground, view, aspect) {
  const { distance, target, upright } = view;
  const { texel, corner, squares } = ground;
  const axes = axesOf(view);
  /** @type {(direction: number[]) => number[]} */
  const inViewSpace = (direction) => axes.map((axis) => dot(axis, direction));
  const eye = target.map((number, i) => number + distance * axes[2][i]);
  const sun = inViewSpace(ground.sun);
  const shine = [sun[0], sun[1], sun[2] + 1];
  const radius = Math.max(ground.minRadius, ground.radiusPerView * distance * view.slope * Math.max(aspect, 1));
  return [
    ...ground.matrix.map((row) => [...inViewSpace(row).map((number) => distance * number), dot(row, eye) + row[3]]),
    [...sun, ground.normalOffset / distance],
    [...inViewSpace(upright[1]), squares[0]],
    [...shine.map((number) => number / (Math.hypot(...shine) || 1)), texel / radius],
    [squares[1], squares[2], dot(upright[0], target) / texel - corner[0], dot(upright[2], target) / texel - corner[1]],
    ground.paint,
  ].flat();
}
