/** Converts between the pad's points and positions in the page's square, as _spaces/projection.py does. */

import { Compiled } from "./runtime.js";

/** @import { Exports } from "./runtime.js" */

/**
 * @typedef {object} PadData A matrix is a list of rows, which a row vector multiplies. An affine one has
 * one more row, which is added.
 * @property {number[][]} toSquare Affine.
 * @property {number[][]} fromSquare Affine.
 * @property {Uint8Array[]} surface For a pad of more than two dimensions, a scheme on the square.
 * @property {number[][]} bends What each of that scheme's weights adds to a point.
 * @property {Uint8Array[]} easing The tables that ease a position; none if all the keys are in one place.
 */

/**
 * @param {ArrayLike<number>} vector
 * @param {number[][]} rows
 * @param {number[]} offset
 */
function transformed(vector, rows, offset = rows[vector.length]) {
  return offset.map((first, axis) => Array.from(vector).reduce((sum, part, i) => sum + part * rows[i][axis], first));
}

export class Pad {
  #data;
  #surface;
  #easing;

  /**
   * @param {Exports} runtime
   * @param {PadData} data
   */
  constructor(runtime, data) {
    this.#data = data;
    this.#surface = data.surface.length ? new Compiled(runtime, data.surface) : null;
    this.#easing = data.easing.length ? new Compiled(runtime, data.easing) : null;
  }

  /** @param {number[]} point */
  positionOf(point) {
    return transformed(point, this.#data.toSquare);
  }

  /** @param {number[]} position */
  pointAt(position) {
    const flat = transformed(position, this.#data.fromSquare);
    return this.#surface ? transformed(this.#surface.weights(position), this.#data.bends, flat) : flat;
  }

  /**
   * Where the cursor goes for a pointer at `position`: it slows to a stop beyond the keys, and stays in the square.
   * @param {number[]} position
   */
  eased(position) {
    return (this.#easing?.eased(position) ?? position).map((number) => Math.min(Math.max(number, -1), 1));
  }
}
