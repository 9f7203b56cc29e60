/** Draws the editor's interface: the shapes of _editor/shapes.py, as remote.py lists their numbers. */

import { fitCanvas } from "../../_rendering/browser/dom.js";

/** @typedef {{kind: "box" | "line" | "text", color: string, text: string, numbers: Float32Array}} Shape */

/** @type {Record<Shape["kind"], (pen: CanvasRenderingContext2D, shape: Shape, scale: number) => void>} */
const DRAWERS = {
  box(pen, { numbers: [x, y, width, height, radius, stroke] }, scale) {
    const isDisc = 2 * radius === width && width === height; // straight edges are sharpest on the grid
    const edges = [x, y, x + width, y + height].map((edge) => (isDisc ? edge : Math.round(edge * scale) / scale));
    const [left, top, right, bottom] = edges.map((edge, side) => edge + (side < 2 ? stroke : -stroke) / 2);
    pen.roundRect(left, top, right - left, bottom - top, Math.max(radius - stroke / 2, 0));
    pen.lineWidth = stroke;
    if (stroke) pen.stroke();
    else pen.fill();
  },

  line(pen, { numbers }) {
    pen.lineWidth = numbers[0];
    for (let at = 1; at < numbers.length; at += 2) pen.lineTo(numbers[at], numbers[at + 1]);
    pen.stroke();
  },

  text(pen, { text, numbers: [x, y, width, size] }) {
    // It was measured in another typeface, so it is centred in its room, and squeezed if need be.
    pen.font = `${size}px Helvetica, Arial, sans-serif`;
    pen.fillText(text, x + width / 2, y + 0.35 * size, width);
  },
};

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Shape[]} shapes
 */
export function drawShapes(canvas, shapes) {
  fitCanvas(canvas);
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const scale = canvas.width / canvas.clientWidth;
  pen.resetTransform();
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  pen.lineCap = pen.lineJoin = "round";
  pen.textAlign = "center";
  for (const shape of shapes) {
    pen.fillStyle = pen.strokeStyle = shape.color;
    pen.beginPath();
    DRAWERS[shape.kind](pen, shape, scale);
  }
}

/**
 * CSS stretches the canvas over the picture.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, pixels: Uint8Array} | null} field
 */
export function drawField(canvas, field) {
  canvas.hidden = !field;
  if (!field) return;
  const image = new ImageData(new Uint8ClampedArray(field.pixels), field.width);
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
