/**
 * A new element. Strings among its children become text nodes, and are never parsed as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Device pixels per CSS pixel, capped at 2: more is slow on a phone and barely visible. */
export function pixelDensity() {
  return Math.min(devicePixelRatio, 2);
}

/**
 * Resizes a canvas's drawing buffer to match its size on screen.
 * @param {HTMLCanvasElement} canvas
 */
export function fitCanvas(canvas) {
  const width = Math.max(1, Math.round(canvas.clientWidth * pixelDensity()));
  const height = Math.max(1, Math.round(canvas.clientHeight * pixelDensity()));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/**
 * The key's name. On a layout with another alphabet, a letter is that of the same key on a US keyboard.
 * @param {KeyboardEvent} event
 */
export function latinKey({ key, code }) {
  return /^Key.$/.test(code) && /^[^ -~]$/u.test(key) ? code[3].toLowerCase() : key;
}
