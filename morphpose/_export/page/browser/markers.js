/** The pad: a marker, a halo and a label for each key, and the cursor. */

import { make } from "../../../_rendering/browser/dom.js";
import { halo, labelCorners, labelledKeys } from "./pad_style.js";
import { Placer } from "./placer.js";

/** @import { Frame, Keys } from "./player.js" */

// Distances from a key, in pixels.
const FOCUS_RADIUS = 24; // within this, the key shows its whole name
const SNAP_RADIUS = 4; // within this, the cursor is exactly on the key
const PULL_RADIUS = 12; // within this, the cursor is pulled towards the key, so that snapping isn't a jump
const ROW_STEP = 4; // between the rows that the focused key's label tries

/**
 * @param {HTMLElement} element
 * @param {Iterable<number>} position In the pad's square.
 */
function putAt(element, [x, y]) {
  element.style.left = `${50 + 50 * x}%`;
  element.style.top = `${50 - 50 * y}%`;
}

export class Markers {
  #keys;
  #positions;
  #markers;
  #tags;
  /** The weight that each halo shows, so that an unchanged one isn't restyled. */
  #haloWeights;
  /** @type {Map<string, number[]>} The size of a label, by its text. */
  #sizes = new Map();
  #cursor = make("div", { className: "cursor" });
  #pad = make("div", { className: "pad" });

  /**
   * @param {HTMLElement} container
   * @param {Keys} keys
   */
  constructor(container, keys) {
    const { names, labels, positions, style } = keys;
    this.#keys = keys;
    this.#positions = names.map((_, key) => [positions[2 * key], positions[2 * key + 1]]);
    this.#tags = labels.map((label) => make("span", { className: "tag", hidden: true }, label));
    this.#markers = names.map((name) =>
      make("div", { className: "key" }, make("span", { className: "screen-reader" }, name)),
    );
    this.#markers.forEach((marker, key) => putAt(marker, this.#positions[key]));
    this.#haloWeights = names.map(() => NaN);
    this.#pad.style.cssText = `
      --marker-color: ${style.marker_color}; --marker-radius: ${style.marker_radius}px;
      --outline-color: ${style.outline_color}; --outline-width: ${style.outline_width}px;
      --cursor-color: ${style.cursor_color}`;
    this.#pad.classList.toggle("crowded", names.length > style.max_labels);
    this.#pad.append(...this.#markers, this.#cursor, ...this.#tags);
    container.append(this.#pad);
    new ResizeObserver(() => this.#sizes.clear()).observe(container);
  }

  /**
   * The next or previous key, if the cursor is on a key. Otherwise the nearest key.
   * @param {number[]} cursor
   * @param {number} step 1 or -1.
   */
  stepFrom(cursor, step) {
    const [{ key, distance }, { names }] = [this.#nearest(cursor), this.#keys];
    const next = (key + (distance ? 0 : step) + names.length) % names.length;
    return { position: this.#positions[next], name: names[next] };
  }

  /**
   * The nearest key, and its distance in pixels.
   * @param {number[]} position
   */
  #nearest([x, y]) {
    const [halfWidth, halfHeight] = [this.#pad.clientWidth / 2, this.#pad.clientHeight / 2];
    const distances = this.#positions.map(([keyX, keyY]) =>
      Math.hypot((keyX - x) * halfWidth, (keyY - y) * halfHeight),
    );
    const distance = Math.min(...distances);
    return { key: distances.indexOf(distance), distance };
  }

  /**
   * Converts a pixel of the container to a position in the pad's square, which snaps to a nearby key.
   * @param {number} x
   * @param {number} y
   */
  positionAt(x, y) {
    const [halfWidth, halfHeight] = [this.#pad.clientWidth / 2, this.#pad.clientHeight / 2];
    const position = [x / halfWidth - 1, 1 - y / halfHeight].map((number) => Math.min(Math.max(number, -1), 1));
    const { key, distance } = this.#nearest(position);
    if (distance >= PULL_RADIUS) return position;
    const fraction = (PULL_RADIUS * Math.max(1 - SNAP_RADIUS / distance, 0)) / (PULL_RADIUS - SNAP_RADIUS);
    return this.#positions[key].map((number, axis) => number + fraction * (position[axis] - number));
  }

  /** @param {Frame} frame */
  update({ weights, cursor }) {
    const { style } = this.#keys;
    this.#pad.style.visibility = weights ? "" : "hidden";
    if (!weights || !cursor) return;
    putAt(this.#cursor, cursor);
    this.#markers.forEach((marker, key) => {
      const weight = Math.round(100 * weights[key]) / 100;
      if (weight === this.#haloWeights[key]) return;
      this.#haloWeights[key] = weight;
      const { color, radius } = halo(style, weight);
      marker.style.setProperty("--halo-color", color);
      marker.style.setProperty("--halo-width", `${radius - style.marker_radius}px`);
    });
    this.#placeLabels(weights, cursor);
  }

  /**
   * A label that has no free position is hidden.
   * @param {Float64Array} weights
   * @param {number[]} cursor
   */
  #placeLabels(weights, cursor) {
    const [{ clientWidth, clientHeight }, { names, labels, style }] = [this.#pad, this.#keys];
    const nearest = this.#nearest(cursor);
    const focused = nearest.distance <= FOCUS_RADIUS ? nearest.key : -1;
    const placer = new Placer(clientWidth, clientHeight);
    const placed = new Set();
    const pixels = this.#positions.map(([x, y]) => [((1 + x) * clientWidth) / 2, ((1 - y) * clientHeight) / 2]);
    placer.blockDiscs(pixels, style.marker_radius + style.outline_width);
    for (const key of labelledKeys(style, weights, focused)) {
      const tag = this.#tags[key];
      const [width, height] = this.#setText(tag, key === focused ? names[key] : labels[key]);
      const corners = labelCorners(style, pixels[key], width, height, clientWidth);
      // The focused key's whole name must show, so it may go to the nearest free row, however far that is.
      for (let shift = 0; key === focused && shift < clientHeight; shift += ROW_STEP) {
        corners.push([corners[0][0], corners[0][1] + shift], [corners[0][0], corners[1][1] - shift]);
      }
      if (placer.place(tag, width, height, corners)) placed.add(key);
    }
    this.#tags.forEach((tag, key) => tag.toggleAttribute("hidden", !placed.has(key)));
  }

  /**
   * Sets a label's text, and returns its size.
   * @param {HTMLElement} tag
   * @param {string} text
   */
  #setText(tag, text) {
    if (tag.textContent !== text) tag.textContent = text;
    if (!this.#sizes.has(text)) {
      tag.hidden = false;
      this.#sizes.set(text, [tag.offsetWidth, tag.offsetHeight]);
    }
    return this.#sizes.get(text) ?? [0, 0];
  }
}
