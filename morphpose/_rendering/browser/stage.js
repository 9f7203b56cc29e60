/** A WebGL canvas that shows a model, recovers from a lost context, and explains any failure to draw. */

import { fitCanvas, make } from "./dom.js";
import { Painter } from "./painter.js";
import { decodeImage } from "./upload.js";

/** @import { Mesh, Picture } from "./painter.js" */

const NO_WEBGL = "This needs WebGL 2, which this browser lacks or has turned off.";
const CONTEXT_LOST = "The browser took the graphics context away. If it doesn't come back, click here.";

export class Stage {
  #mesh;
  #canvas = make("canvas");
  #notice = make("p", { className: "morphpose-notice", role: "alert" });
  /** @type {WebGL2RenderingContext | null} */
  #gl = null;
  /** @type {Painter | null} */
  #painter = null;
  /** @type {Picture | null} */
  #picture = null;
  #listening = new AbortController();

  /**
   * @param {HTMLElement} holder The element that the canvas fills.
   * @param {Mesh} mesh
   */
  constructor(holder, mesh) {
    this.#mesh = mesh;
    holder.append(this.#canvas, this.#notice);
    // A browser with too many contexts drops the oldest and never restores it, so a click makes a new canvas.
    holder.addEventListener("pointerdown", () => this.#gl?.isContextLost() && this.#open());
    this.#open();
  }

  /** @param {Picture} picture */
  draw(picture) {
    this.#picture = picture;
    if (!this.#painter) return;
    fitCanvas(this.#canvas);
    this.#painter.draw(picture);
    this.#canvas.ariaBusy = "false";
  }

  close() {
    this.#listening.abort();
    if (!this.#gl?.isContextLost()) this.#gl?.getExtension("WEBGL_lose_context")?.loseContext();
    this.#painter = this.#gl = null;
  }

  /** Closes the context, and removes the canvas from its holder. */
  remove() {
    this.close();
    this.#canvas.remove();
    this.#notice.remove();
  }

  #open() {
    this.close();
    const canvas = make("canvas", { className: "morphpose-model", role: "img", ariaLabel: "The model" });
    this.#canvas.replaceWith(canvas);
    this.#canvas = canvas;
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    canvas.addEventListener("webglcontextlost", (event) => this.#lose(event), { signal });
    canvas.addEventListener("webglcontextrestored", () => this.#upload(), { signal });
    this.#gl = canvas.getContext("webgl2");
    this.#upload();
  }

  /** @param {Event} event */
  #lose(event) {
    event.preventDefault(); // this asks the browser to restore the context
    this.#painter = null;
    this.#notice.textContent = CONTEXT_LOST;
  }

  async #upload() {
    const gl = this.#gl;
    this.#canvas.ariaBusy = "true";
    this.#notice.textContent = gl ? "" : NO_WEBGL;
    if (!gl) return;
    try {
      const longestSide = gl.getParameter(gl.MAX_TEXTURE_SIZE);
      const images = await Promise.all(this.#mesh.images.map((file) => decodeImage(file, longestSide)));
      if (!gl.isContextLost()) this.#painter = new Painter(gl, this.#mesh, images);
      for (const image of images) image.close();
      if (this.#picture) this.draw(this.#picture);
    } catch (error) {
      if (!gl.isContextLost()) this.#notice.textContent = `The model can't be drawn. ${error}`;
    }
  }
}
