/** The labels above a stage's figures, placed as _rendering/labels.py does. */

import { viewMatrix } from "../../../_rendering/browser/camera.js";
import { make } from "../../../_rendering/browser/dom.js";
import { Placer } from "./placer.js";

/** @import { View } from "../../../_rendering/browser/camera.js" */
/** @import { PageData } from "./player.js" */

const ROWS = [0, -1, -2, -3, 1, 2, 3]; // the rows that a label tries, to avoid the labels before it
const GAP = 6; // pixels between a figure and its label

export class FigureLabels {
  #container;
  #tags;

  /**
   * @param {HTMLElement} container
   * @param {PageData["labels"]} labels
   */
  constructor(container, labels) {
    this.#container = container;
    this.#tags = labels.map(({ text, color }) => {
      const tag = make("span", { className: color ? "figure tinted" : "figure" }, text);
      if (color) tag.style.setProperty("--dot", `rgb(${color.join(" ")})`);
      return tag;
    });
    container.append(...this.#tags);
  }

  /**
   * @param {number[][]} anchors For each label, a point in world space.
   * @param {View} view
   */
  update(anchors, view) {
    const { clientWidth, clientHeight } = this.#container;
    const matrix = viewMatrix(view);
    const sizes = this.#tags.map((tag) => [tag.offsetWidth, tag.offsetHeight]);
    const placer = new Placer(clientWidth, clientHeight);
    this.#tags.forEach((tag, index) => {
      const [width, height] = sizes[index];
      const [x, y, z] = [0, 4, 8].map((row) =>
        anchors[index].reduce((sum, number, i) => sum + number * matrix[row + i], matrix[row + 3]),
      );
      const zoom = clientHeight / (2 * view.slope * -z);
      const top = Math.max(1, clientHeight / 2 - zoom * y - height - GAP);
      const left = Math.max(0, Math.min((clientWidth - width) / 2 + zoom * x, clientWidth - width));
      const corners = ROWS.map((row) => [left, top + row * (height + 2)]);
      const isInSight = z < 0 && Math.abs(zoom * x) < clientWidth / 2;
      tag.style.visibility = isInSight && placer.place(tag, width, height, corners) ? "" : "hidden";
    });
  }
}
