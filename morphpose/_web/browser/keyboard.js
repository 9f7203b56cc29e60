/** Sharing the keyboard with the notebook, whose own shortcuts would delete or convert the cell. */

/** @import { Input } from "../../_rendering/browser/pointer.js" */

const MODE_KEYS = ["p", "v", "r", " "];
const CONTROL_KEYS = ["z", "y"];

/** @param {KeyboardEvent} event */
function isForEditor({ key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey) return CONTROL_KEYS.includes(key.toLowerCase());
  return !altKey && /^(.|Tab|Delete|Backspace|Escape|F1|Arrow.+)$/u.test(key);
}

/** @param {EventTarget} target */
function takesText(target) {
  return target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"));
}

/**
 * With the focus, the element gets the editor's keys. With only the pointer over it, a mode's key takes the focus.
 * @param {HTMLElement} element
 * @param {(input: Input) => void} send
 * @param {AbortSignal} signal
 */
export function watchKeyboard(element, send, signal) {
  /** @param {KeyboardEvent} event */
  function listener(event) {
    const { key, timeStamp, shiftKey: shift } = event;
    const [target] = event.composedPath();
    const aimed = MODE_KEYS.includes(key) && element.matches(":hover") && !takesText(target);
    if (!isForEditor(event) || !(target === element || aimed)) return;
    event.preventDefault();
    event.stopPropagation();
    if (key === "Escape") element.blur();
    else element.focus({ preventScroll: true });
    if (event.repeat && MODE_KEYS.includes(key)) return;
    send({ kind: "key", time: timeStamp / 1000, x: 0, y: 0, key, shift, ctrl: event.ctrlKey || event.metaKey });
  }

  addEventListener("keydown", listener, { capture: true, signal }); // before any listener on the document
}
