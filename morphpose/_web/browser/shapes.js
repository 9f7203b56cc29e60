/** Draws the shapes of _editor/shapes.py on a 2D canvas. `_drawn` in remote.py gives the order of their numbers. */

import { fitCanvas } from "../../_rendering/browser/dom.js";

/** @typedef {"box" | "line" | "text" | "picture"} Kind */
/** @typedef {{kind: Kind, color: string, text: string, numbers: Float32Array}} Shape */
/** @typedef {Record<string, HTMLCanvasElement>} Pictures By their serials. */

/** @typedef {{width: number, pixels: Uint8Array}} Pixels */
/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {(context: Context, shape: Shape, scale: number, pictures: Pictures) => void} Drawer */

/** @type {Record<Kind, Drawer>} */
const DRAWERS = {
  box(context, { numbers: [x, y, width, height, radius, stroke] }, scale) {
    const isDisc = 2 * radius === width && width === height; // other boxes snap to whole pixels
    const edges = [x, y, x + width, y + height].map((edge) => (isDisc ? edge : Math.round(edge * scale) / scale));
    const [left, top, right, bottom] = edges.map((edge, side) => edge + (side < 2 ? stroke : -stroke) / 2);
    context.roundRect(left, top, right - left, bottom - top, Math.max(radius - stroke / 2, 0));
    context.lineWidth = stroke;
    if (stroke) context.stroke();
    else context.fill();
  },

  line(context, { numbers }) {
    context.lineWidth = numbers[0];
    for (let at = 1; at < numbers.length; at += 2) context.lineTo(numbers[at], numbers[at + 1]);
    context.stroke();
  },

  text(context, { text, numbers: [x, y, width, size] }) {
    // Python measured the text in another font, so it is centred in that width, and squeezed if it is wider.
    context.font = `${size}px Helvetica, Arial, sans-serif`;
    context.fillText(text, x + width / 2, y + 0.35 * size, width);
  },

  picture(context, { text: serial, numbers: [x, y, width, height] }, _, pictures) {
    context.drawImage(pictures[serial], x, y, width, height);
  },
};

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Shape[]} shapes
 * @param {Pictures} pictures
 */
export function drawShapes(canvas, shapes, pictures) {
  fitCanvas(canvas);
  const context = canvas.getContext("2d");
  if (!context) return;
  const scale = canvas.width / canvas.clientWidth;
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.scale(scale, scale);
  context.lineCap = context.lineJoin = "round";
  context.textAlign = "center";
  for (const shape of shapes) {
    context.fillStyle = context.strokeStyle = shape.color;
    context.beginPath();
    DRAWERS[shape.kind](context, shape, scale, pictures);
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Pixels} picture
 */
export function putPixels(canvas, { pixels, width }) {
  const image = new ImageData(new Uint8ClampedArray(pixels), width);
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
