/** The values that colour a figure, and their colour bars. _export/page/values.py makes their data. */

import { make } from "../../../_rendering/browser/dom.js";
import { VERTEX_FLOATS } from "../../../_rendering/browser/sorting.js";
import { trackAt } from "./tracks.js";

/** @import { PageData } from "./player.js" */
/** @import { Track } from "./tracks.js" */

/**
 * @typedef {object} ColorBar
 * @property {string} name
 * @property {number[][]} colors RGB, from the least value to the greatest.
 * @property {[number, string][]} ticks Each has its fraction of the bar's length, and its text.
 */

const FIRST_UV = 6; // among a vertex's numbers
const MAP_SIDE = 256; // texels of a colour map's texture

/**
 * The mesh's vertices, with the UVs that show the values at a time.
 * @param {PageData} data
 * @param {Track} texels
 * @param {number} seconds
 */
export function coloredVertices({ mesh, varyingVertices }, texels, seconds) {
  const [vertices, now] = [mesh.vertices.slice(), trackAt(texels, seconds)];
  varyingVertices?.forEach((vertex, i) => {
    for (const axis of [0, 1]) {
      vertices[VERTEX_FLOATS * vertex + FIRST_UV + axis] = (now[axis * varyingVertices.length + i] + 0.5) / MAP_SIDE;
    }
  });
  return vertices;
}

/** @param {ColorBar} bar */
export function makeColorBar({ name, colors, ticks }) {
  const scale = make("div", { className: "scale" });
  scale.style.setProperty("--colors", colors.map((color) => `rgb(${color.join(" ")})`).join());
  for (const [fraction, text] of ticks) {
    // Each tick shares the one cell of a grid, which is then as wide as the widest.
    scale.appendChild(make("span", {}, text)).style.top = `${100 * (1 - fraction)}%`;
  }
  return make("figure", { className: "color-bar" }, make("figcaption", {}, name), scale);
}
