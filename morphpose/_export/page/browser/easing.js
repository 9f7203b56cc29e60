/** Eases the cursor to a stop a little beyond the keys, as _spaces/easing.py does in the editor. */

/**
 * @typedef {object} Easing
 * @property {number[][]} hull The corners of the keys' hull, anticlockwise; or its two ends, if it is a line.
 * @property {number[][]} axes
 * @property {number[]} margins Along each axis.
 */

/**
 * @param {number[][]} hull
 * @param {number[]} place
 */
function nearestInHull(hull, [x, y]) {
  let [nearest, least, isInside] = [hull[0], Infinity, hull.length > 2];
  hull.forEach(([fromX, fromY], corner) => {
    const [toX, toY] = hull[(corner + 1) % hull.length];
    const [sideX, sideY, offX, offY] = [toX - fromX, toY - fromY, x - fromX, y - fromY];
    const share = Math.min(Math.max((offX * sideX + offY * sideY) / (sideX ** 2 + sideY ** 2), 0), 1);
    const gap = Math.hypot(offX - share * sideX, offY - share * sideY);
    if (gap < least) [nearest, least] = [[fromX + share * sideX, fromY + share * sideY], gap];
    isInside &&= sideX * offY >= sideY * offX;
  });
  return isInside ? [x, y] : nearest;
}

/**
 * @param {Easing | null} easing
 * @param {number[]} place
 */
export function eased(easing, place) {
  if (!easing) return place;
  const nearest = nearestInHull(easing.hull, place);
  return easing.axes.reduce((moved, axis, index) => {
    const margin = easing.margins[index];
    const excess = (axis[0] * (place[0] - nearest[0]) + axis[1] * (place[1] - nearest[1])) / margin;
    const beyond = Math.max(Math.abs(excess) - 1, 0);
    return moved.map((number, i) => number - Math.sign(excess) * (beyond - Math.tanh(beyond)) * margin * axis[i]);
  }, place);
}
