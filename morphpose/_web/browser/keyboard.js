/** Sharing the keyboard with the notebook, whose own shortcuts would delete or convert the cell. */

import { latinKey } from "../../_rendering/browser/dom.js";

/** @import { Input } from "../../_rendering/browser/pointer.js" */

const MODE_KEYS = ["p", "v", "r", " "];
const CTRL_KEYS = ["z", "y", "s", "e"];
const EDITOR_KEYS = /^(.|Tab|Delete|Backspace|Escape|F1|F2|Home|End|Arrow.+)$/u;
const NATIVE_CONTROL_KEYS = /^( |Enter|Tab|Home|End|Page.+|Arrow.+)$/u;

/** @param {EventTarget} target */
function takesText(target) {
  const typed = "input:not([type=range]), textarea, select";
  return target instanceof HTMLElement && (target.isContentEditable || target.matches(typed));
}

/** @param {KeyboardEvent} event */
function isSave(event) {
  return (event.ctrlKey || event.metaKey) && !event.shiftKey && latinKey(event).toLowerCase() === "s";
}

/**
 * Moves the focus to the nearest focusable ancestor, such as the notebook's cell.
 * @param {HTMLElement} element
 */
function releaseFocus(element) {
  element.blur();
  const container = element.parentElement?.closest("[tabindex]");
  if (container instanceof HTMLElement) container.focus({ preventScroll: true });
}

/**
 * Sends the editor its keys while the element has the focus. If the pointer only hovers over the element, the keys that
 * switch modes are sent too, and give it the focus.
 * @param {HTMLElement} element
 * @param {(input: Input) => void} send
 * @param {(key: string) => boolean} usesKey Whether the editor currently handles Escape or Tab.
 * @param {AbortSignal} signal
 */
export function watchKeyboard(element, send, usesKey, signal) {
  /** @param {KeyboardEvent} event */
  function forward(event) {
    const [key, ctrl] = [latinKey(event), event.ctrlKey || event.metaKey];
    if (isSave(event)) {
      // Let JupyterLab save the notebook too. It ignores a key whose default is prevented, so prevent that last.
      addEventListener("keydown", (late) => late === event && late.preventDefault(), { once: true });
    } else {
      event.preventDefault();
      event.stopPropagation();
    }
    if (key === "Escape" && !usesKey(key)) releaseFocus(element);
    else element.focus({ preventScroll: true });
    if (event.repeat && MODE_KEYS.includes(key)) return;
    send({ kind: "key", time: event.timeStamp / 1000, x: 0, y: 0, key, shift: event.shiftKey, ctrl });
  }

  /**
   * @param {KeyboardEvent} event
   * @param {HTMLInputElement} field
   */
  function onFieldKey(event, field) {
    if (isSave(event)) return forward(event);
    event.stopPropagation();
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") {
      field.dispatchEvent(new Event("submit"));
      field.defaultValue = field.value;
    } else {
      field.value = field.defaultValue;
      if (field.closest(".menu")) forward(event);
    }
    element.focus({ preventScroll: true });
  }

  /**
   * @param {KeyboardEvent} event
   * @param {EventTarget} target The element, or one of its controls.
   */
  function onEditorKey(event, target) {
    const key = latinKey(event);
    const isNative = target === element ? key === "Tab" && !usesKey(key) : NATIVE_CONTROL_KEYS.test(key);
    if (event.ctrlKey || event.metaKey) {
      if (CTRL_KEYS.includes(key.toLowerCase())) forward(event);
    } else if (isNative) event.stopPropagation();
    else if (EDITOR_KEYS.test(key)) forward(event);
  }

  /** @param {KeyboardEvent} event */
  function listener(event) {
    const [target] = event.composedPath();
    if (event.altKey || !(target instanceof Node)) return;
    if (!element.contains(target)) {
      const isAimed = MODE_KEYS.includes(latinKey(event)) && element.matches(":hover") && !takesText(target);
      if (isAimed && !event.ctrlKey && !event.metaKey) forward(event);
    } else if (target instanceof HTMLInputElement && takesText(target)) onFieldKey(event, target);
    else onEditorKey(event, target);
  }

  addEventListener("keydown", listener, { capture: true, signal }); // before any listener on the document
}
