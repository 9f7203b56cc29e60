/** The names above a stage's figures, placed as _rendering/labels.py does. */

import { viewMatrix } from "../../../_rendering/browser/camera.js";
import { make } from "../../../_rendering/browser/dom.js";
import { Room } from "./room.js";

/** @import { View } from "../../../_rendering/browser/camera.js" */
/** @import { Show } from "./player.js" */

const ROWS = [0, -1, -2, -3, 1, 2, 3]; // that a label tries, to keep clear of those before it
const GAP = 6;

export class Labels {
  #holder;
  #tags;

  /**
   * @param {HTMLElement} holder
   * @param {Show["labels"]} labels
   */
  constructor(holder, labels) {
    this.#holder = holder;
    this.#tags = labels.map(({ text, color }) => {
      const tag = make("span", { className: color ? "figure tinted" : "figure" }, text);
      if (color) tag.style.setProperty("--dot", `rgb(${color.join(" ")})`);
      return tag;
    });
    holder.append(...this.#tags);
  }

  /**
   * @param {number[][]} anchors In the world.
   * @param {View} view
   */
  update(anchors, view) {
    const { clientWidth, clientHeight } = this.#holder;
    const matrix = viewMatrix(view);
    const sizes = this.#tags.map((tag) => [tag.offsetWidth, tag.offsetHeight]);
    const room = new Room(clientWidth, clientHeight);
    this.#tags.forEach((tag, index) => {
      const [width, height] = sizes[index];
      const [x, y, z] = [0, 4, 8].map((row) =>
        anchors[index].reduce((sum, number, i) => sum + number * matrix[row + i], matrix[row + 3]),
      );
      const zoom = clientHeight / (2 * view.slope * -z);
      const top = Math.max(1, clientHeight / 2 - zoom * y - height - GAP);
      const corners = ROWS.map((row) => [(clientWidth - width) / 2 + zoom * x, top + row * (height + 2)]);
      const isInSight = z < 0 && Math.abs(zoom * x) < clientWidth / 2;
      tag.style.visibility = isInSight && room.place(tag, width, height, corners) ? "" : "hidden";
    });
  }
}
