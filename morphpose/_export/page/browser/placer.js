/** Places labels in a picture so that they don't overlap, as _base/placing.py does. */

export class Placer {
  /** @type {DOMRect[]} */
  #taken = [];
  #width;
  #height;

  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.#width = width;
    this.#height = height;
  }

  /**
   * Keeps later labels off some discs.
   * @param {number[][]} centres
   * @param {number} radius
   */
  blockDiscs(centres, radius) {
    for (const [x, y] of centres) this.#taken.push(new DOMRect(x - radius, y - radius, 2 * radius, 2 * radius));
  }

  /**
   * Moves a label to the first of the top left `corners` that is free, and returns whether there was one.
   * @param {HTMLElement} label
   * @param {number} width
   * @param {number} height
   * @param {number[][]} corners
   */
  place(label, width, height, corners) {
    const box = corners.map(([x, y]) => new DOMRect(x, y, width, height)).find((choice) => this.#isFree(choice));
    if (!box) return false;
    this.#taken.push(box);
    label.style.translate = `${Math.round(box.left)}px ${Math.round(box.top)}px`;
    return true;
  }

  /** @param {DOMRect} box */
  #isFree({ left, top, right, bottom }) {
    const overlaps = (/** @type {DOMRect} */ other) =>
      left < other.right && other.left < right && top < other.bottom && other.top < bottom;
    return left >= 0 && top >= 0 && right <= this.#width && bottom <= this.#height && !this.#taken.some(overlaps);
  }
}
