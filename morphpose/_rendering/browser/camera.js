/**
 * @typedef {object} View A camera, as in _rendering/view.py.
 * @property {number} azimuth
 * @property {number} elevation
 * @property {number} distance
 * @property {number[]} target
 * @property {number} slope The tangent of half the vertical field of view.
 * @property {number[][]} upright The world's right, up and front.
 */

const DEGREES_PER_PIXEL = 0.4;
const ZOOM_PER_NOTCH = 1.12;

/**
 * The world directions of the picture's right, of its top, and from the target to the eye.
 * @param {View} view
 */
export function axesOf({ azimuth, elevation, upright: [right, up, front] }) {
  const [yaw, pitch] = [azimuth, elevation].map((degrees) => (degrees * Math.PI) / 180);
  const [sinYaw, cosYaw, sinPitch, cosPitch] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return [
    [cosYaw, 0, -sinYaw],
    [-sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch],
    [sinYaw * cosPitch, sinPitch, cosYaw * cosPitch],
  ].map(([x, y, z]) => [0, 1, 2].map((i) => x * right[i] + y * up[i] + z * front[i]));
}

/**
 * From the world to view space, in units of the distance to the target; row-major.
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

/** The visitor's rotation, pan and zoom. They are relative to a view, so they survive when the view is framed again. */
export class Orbit {
  #azimuth = 0;
  #elevation = 0;
  #zoom = 1;
  #pan = [0, 0, 0];

  /**
   * @param {View} view
   * @returns {View}
   */
  applied(view) {
    return {
      ...view,
      azimuth: view.azimuth + this.#azimuth,
      elevation: Math.min(Math.max(view.elevation + this.#elevation, -90), 90),
      distance: view.distance / this.#zoom,
      target: view.target.map((number, i) => number + this.#pan[i]),
    };
  }

  /**
   * @param {View} view
   * @param {number} right Pixels.
   * @param {number} down
   */
  rotate(view, right, down) {
    this.#azimuth -= right * DEGREES_PER_PIXEL;
    this.#elevation += down * DEGREES_PER_PIXEL;
    this.#elevation = this.applied(view).elevation - view.elevation;
  }

  /**
   * @param {View} view
   * @param {number} right As a fraction of the picture's height.
   * @param {number} down
   */
  pan(view, right, down) {
    const current = this.applied(view);
    const [across, up] = axesOf(current);
    const height = 2 * current.slope * current.distance;
    this.#pan = this.#pan.map((number, i) => number - height * (right * across[i] - down * up[i]));
  }

  /** @param {number} notches */
  zoom(notches) {
    this.#zoom = Math.min(Math.max(this.#zoom * ZOOM_PER_NOTCH ** notches, 0.02), 200);
  }
}
