/**
 * @typedef {object} View A camera, as in _rendering/view.py.
 * @property {number} azimuth
 * @property {number} elevation
 * @property {number} distance
 * @property {number[]} target
 * @property {number} slope Half the height of what is seen at a depth of 1.
 * @property {number[][]} upright The world's right, up and front.
 */

const DEGREES_PER_PIXEL = 0.4;
const ZOOM_PER_NOTCH = 1.12;

/**
 * The world directions of the picture's right, of its top, and from the target to the eye.
 * @param {View} view
 */
export function axesOf({ azimuth, elevation, upright: [right, up, front] }) {
  const [turn, tilt] = [azimuth, elevation].map((degrees) => (degrees * Math.PI) / 180);
  const [sinTurn, cosTurn, sinTilt, cosTilt] = [Math.sin(turn), Math.cos(turn), Math.sin(tilt), Math.cos(tilt)];
  return [
    [cosTurn, 0, -sinTurn],
    [-sinTurn * sinTilt, cosTilt, -cosTurn * sinTilt],
    [sinTurn * cosTilt, sinTilt, cosTurn * cosTilt],
  ].map(([x, y, z]) => [0, 1, 2].map((i) => x * right[i] + y * up[i] + z * front[i]));
}

/**
 * From the world to view space, in units of the distance to the target; row after row.
 * @param {View} view
 */
export function viewMatrix(view) {
  const rows = axesOf(view).flatMap((axis, row) => {
    const scaled = axis.map((number) => number / view.distance);
    const target = scaled.reduce((sum, number, i) => sum + number * view.target[i], 0);
    return [...scaled, -target - (row === 2 ? 1 : 0)];
  });
  return [...rows, 0, 0, 0, 1];
}

/** The turns, slides and zooms that a visitor has made, which carry over from one framing to the next. */
export class Orbit {
  #turn = 0;
  #tilt = 0;
  #zoom = 1;
  #slide = [0, 0, 0];

  /**
   * @param {View} view
   * @returns {View}
   */
  applied(view) {
    return {
      ...view,
      azimuth: view.azimuth + this.#turn,
      elevation: Math.min(Math.max(view.elevation + this.#tilt, -90), 90),
      distance: view.distance / this.#zoom,
      target: view.target.map((number, i) => number + this.#slide[i]),
    };
  }

  /**
   * @param {View} view
   * @param {number} right Pixels.
   * @param {number} down
   */
  turn(view, right, down) {
    this.#turn -= right * DEGREES_PER_PIXEL;
    this.#tilt += down * DEGREES_PER_PIXEL;
    this.#tilt = this.applied(view).elevation - view.elevation;
  }

  /**
   * @param {View} view
   * @param {number} right As a share of the picture's height.
   * @param {number} down
   */
  slide(view, right, down) {
    const seen = this.applied(view);
    const [across, up] = axesOf(seen);
    const height = 2 * seen.slope * seen.distance;
    this.#slide = this.#slide.map((number, i) => number - height * (right * across[i] - down * up[i]));
  }

  /** @param {number} notches */
  zoom(notches) {
    this.#zoom = Math.min(Math.max(this.#zoom * ZOOM_PER_NOTCH ** notches, 0.02), 200);
  }
}
