/** Placing labels in a picture so that none covers another, as _base/placing.py does. */

export class Room {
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
   * Puts a label at the first of its top left `corners` that is free, if any. It slides in from the sides.
   * @param {HTMLElement} label
   * @param {number} width
   * @param {number} height
   * @param {number[][]} corners
   */
  place(label, width, height, corners) {
    const place = corners
      .map(([left, top]) => new DOMRect(Math.max(0, Math.min(left, this.#width - width)), top, width, height))
      .find((box) => this.#isFree(box));
    if (!place) return false;
    this.#taken.push(place);
    label.style.translate = `${Math.round(place.left)}px ${Math.round(place.top)}px`;
    return true;
  }

  /** @param {DOMRect} box */
  #isFree({ left, top, right, bottom }) {
    const isClear = (/** @type {DOMRect} */ old) =>
      left > old.right || old.left > right || top > old.bottom || old.top > bottom;
    return top >= 0 && bottom <= this.#height && this.#taken.every(isClear);
  }
}
