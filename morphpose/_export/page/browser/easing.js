/** Eases the cursor to a stop a little beyond the keys, as _spaces/easing.py does in the editor. */

/**
 * @typedef {object} Easing
 * @property {number[][]} hull The vertices of the keys' convex hull, anticlockwise, or its two ends if it is a line.
 * @property {number[][]} axes Perpendicular unit vectors.
 * @property {number[]} margins For each axis, how far outside the hull the easing starts.
 */

/**
 * @param {number[][]} hull
 * @param {number[]} position
 */
function nearestInHull(hull, [x, y]) {
  let [nearest, least, isInside] = [hull[0], Infinity, hull.length > 2];
  hull.forEach(([fromX, fromY], corner) => {
    const [toX, toY] = hull[(corner + 1) % hull.length];
    const [sideX, sideY, offX, offY] = [toX - fromX, toY - fromY, x - fromX, y - fromY];
    const fraction = Math.min(Math.max((offX * sideX + offY * sideY) / (sideX ** 2 + sideY ** 2), 0), 1);
    const distance = Math.hypot(offX - fraction * sideX, offY - fraction * sideY);
    if (distance < least) [nearest, least] = [[fromX + fraction * sideX, fromY + fraction * sideY], distance];
    isInside &&= sideX * offY >= sideY * offX;
  });
  return isInside ? [x, y] : nearest;
}

/**
 * @param {Easing | null} easing
 * @param {number[]} position
 */
export function eased(easing, position) {
  if (!easing) return position;
  const nearest = nearestInHull(easing.hull, position);
  return easing.axes.reduce((moved, axis, index) => {
    const margin = easing.margins[index];
    const excess = (axis[0] * (position[0] - nearest[0]) + axis[1] * (position[1] - nearest[1])) / margin;
    const beyond = Math.max(Math.abs(excess) - 1, 0);
    return moved.map((number, i) => number - Math.sign(excess) * (beyond - Math.tanh(beyond)) * margin * axis[i]);
  }, position);
}
