/** The keys on a page's pad, with halos for their weights, and the cursor. */

import { make } from "../../../_rendering/browser/dom.js";

/** @import { Keys } from "./keys.js" */
/** @import { Moment } from "./player.js" */

const MOST_LABELS = 40; // with more keys, only the heavy ones are labelled
const GRIP = 4; // pixels from a key within which the cursor is exactly on it
const PULL = 12; // pixels within which it is drawn towards it, so that it gets there without a jump

/**
 * @param {HTMLElement} element
 * @param {Iterable<number>} place
 */
function putAt(element, [x, y]) {
  element.style.left = `${50 + 50 * x}%`;
  element.style.top = `${50 - 50 * y}%`;
}

export class Markers {
  #places;
  #markers;
  #shown;
  #cursor = make("div", { className: "cursor" });
  #pad = make("div", { className: "pad" });

  /**
   * @param {HTMLElement} holder
   * @param {Keys} keys
   */
  constructor(holder, { names, places }) {
    this.#places = names.map((_, key) => [places[2 * key], places[2 * key + 1]]);
    this.#markers = names.map((name) => make("div", { className: "key" }, make("span", {}, name)));
    this.#markers.forEach((marker, key) => putAt(marker, this.#places[key]));
    this.#shown = names.map(() => NaN);
    this.#pad.append(...this.#markers, this.#cursor);
    holder.append(this.#pad);
  }

  /**
   * The place on the pad that a pixel of the holder stands for.
   * @param {number} x
   * @param {number} y
   */
  placeAt(x, y) {
    const [across, up] = [this.#pad.clientWidth / 2, this.#pad.clientHeight / 2];
    const place = [x / across - 1, 1 - y / up].map((number) => Math.min(Math.max(number, -1), 1));
    const gaps = this.#places.map((key) => Math.hypot((key[0] - place[0]) * across, (key[1] - place[1]) * up));
    const gap = Math.min(...gaps);
    if (gap >= PULL) return place;
    const share = gap > GRIP ? (PULL * (gap - GRIP)) / (gap * (PULL - GRIP)) : 0;
    return this.#places[gaps.indexOf(gap)].map((number, axis) => number + share * (place[axis] - number));
  }

  /** @param {Moment} moment */
  update({ weights, cursor }) {
    this.#pad.style.visibility = weights ? "" : "hidden";
    if (!weights || !cursor) return;
    putAt(this.#cursor, cursor);
    this.#markers.forEach((marker, key) => {
      const weight = Math.round(100 * weights[key]) / 100;
      if (weight === this.#shown[key]) return;
      this.#shown[key] = weight;
      marker.style.setProperty("--halo", String(Math.sqrt(Math.min(Math.abs(weight), 2))));
      marker.classList.toggle("negative", weight < 0);
      marker.classList.toggle("nameless", weights.length > MOST_LABELS && weight < 0.2);
    });
  }
}
