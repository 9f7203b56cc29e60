/** The keys on a page's pad, with halos for their weights, and the cursor. */

import { make } from "../../../_rendering/browser/dom.js";
import { Room } from "./room.js";

/** @import { Keys } from "./keys.js" */
/** @import { Moment } from "./player.js" */

const MOST_LABELS = 40; // with more keys, only the heavy ones are labelled
const HEAVY = 0.05; // lighter keys keep their own order, or their labels would jump about
const NEAR = 24; // pixels within which the cursor is on a key, which then shows its whole name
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
  #tags;
  #names;
  #labels;
  #shown;
  /** @type {Map<string, number[]>} The size of a tag, by its text. */
  #sizes = new Map();
  #cursor = make("div", { className: "cursor" });
  #pad = make("div", { className: "pad" });

  /**
   * @param {HTMLElement} holder
   * @param {Keys} keys
   */
  constructor(holder, { names, labels, places }) {
    this.#names = names;
    this.#labels = labels;
    this.#places = names.map((_, key) => [places[2 * key], places[2 * key + 1]]);
    this.#tags = labels.map((label) => make("span", { className: "tag", hidden: true }, label));
    this.#markers = names.map((name) =>
      make("div", { className: "key" }, make("span", { className: "spoken" }, name)),
    );
    this.#markers.forEach((marker, key) => putAt(marker, this.#places[key]));
    this.#shown = names.map(() => NaN);
    this.#pad.classList.toggle("crowded", names.length > MOST_LABELS);
    this.#pad.append(...this.#markers, this.#cursor, ...this.#tags);
    holder.append(this.#pad);
    new ResizeObserver(() => this.#sizes.clear()).observe(holder);
  }

  /**
   * The key after the nearest, or before it; or the nearest, if the cursor isn't on that.
   * @param {number[]} cursor
   * @param {number} step
   */
  stepFrom(cursor, step) {
    const { key, gap } = this.#nearest(cursor);
    const next = (key + (gap ? 0 : step) + this.#names.length) % this.#names.length;
    return { place: this.#places[next], name: this.#names[next] };
  }

  /** @param {number[]} place */
  #nearest([x, y]) {
    const [across, up] = [this.#pad.clientWidth / 2, this.#pad.clientHeight / 2];
    const gaps = this.#places.map((own) => Math.hypot((own[0] - x) * across, (own[1] - y) * up));
    const gap = Math.min(...gaps);
    return { key: gaps.indexOf(gap), gap };
  }

  /**
   * The place on the pad that a pixel of the holder stands for.
   * @param {number} x
   * @param {number} y
   */
  placeAt(x, y) {
    const [across, up] = [this.#pad.clientWidth / 2, this.#pad.clientHeight / 2];
    const place = [x / across - 1, 1 - y / up].map((number) => Math.min(Math.max(number, -1), 1));
    const { key, gap } = this.#nearest(place);
    if (gap >= PULL) return place;
    const share = gap > GRIP ? (PULL * (gap - GRIP)) / (gap * (PULL - GRIP)) : 0;
    return this.#places[key].map((number, axis) => number + share * (place[axis] - number));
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
    });
    this.#placeTags(weights, cursor);
  }

  /**
   * The key under the cursor chooses first, and then the heavy ones. A tag with no free place is left out.
   * @param {Float64Array} weights
   * @param {number[]} cursor
   */
  #placeTags(weights, cursor) {
    const { clientWidth, clientHeight } = this.#pad;
    const nearest = this.#nearest(cursor);
    const aimed = nearest.gap <= NEAR ? nearest.key : -1;
    const rank = (/** @type {number} */ key) => (key === aimed ? 1e9 : weights[key] >= HEAVY ? weights[key] : 0);
    const wanted = [...weights.keys()].filter((key) => weights.length <= MOST_LABELS || rank(key));
    const chosen = wanted.sort((a, b) => rank(b) - rank(a)).slice(0, MOST_LABELS);
    const room = new Room(clientWidth, clientHeight);
    const placed = new Set();
    for (const key of chosen) {
      const tag = this.#tags[key];
      const [width, height] = this.#written(tag, key === aimed ? this.#names[key] : this.#labels[key]);
      const [x, y] = [((1 + this.#places[key][0]) * clientWidth) / 2, ((1 - this.#places[key][1]) * clientHeight) / 2];
      const corners = [
        [x - width / 2, y + 10],
        [x - width / 2, y - 10 - height],
        [x + 10, y - height / 2],
        [x - 10 - width, y - height / 2],
      ];
      if (room.place(tag, width, height, corners)) placed.add(key);
    }
    this.#tags.forEach((tag, key) => tag.toggleAttribute("hidden", !placed.has(key)));
  }

  /**
   * Gives a tag its text, and returns its size.
   * @param {HTMLElement} tag
   * @param {string} text
   */
  #written(tag, text) {
    if (tag.textContent !== text) tag.textContent = text;
    if (!this.#sizes.has(text)) {
      tag.hidden = false;
      this.#sizes.set(text, [tag.offsetWidth, tag.offsetHeight]);
    }
    return this.#sizes.get(text) ?? [0, 0];
  }
}
