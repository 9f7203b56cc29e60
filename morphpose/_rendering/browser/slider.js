/** A range input that doesn't change when a finger scrolls the page from on top of it. */

import { make } from "./dom.js";

const SIDEWAYS = 8; // pixels that a finger must go along the slider before it counts

/** A new slider. A tap or a horizontal drag sets it, but a vertical swipe doesn't. */
export function makeSlider() {
  const slider = make("input", { type: "range", step: "any" });
  slider.style.touchAction = "pan-y";
  /** @type {{x: number, y: number, before: string, wanted?: string} | null} A touch that may still be a scroll. */
  let touch = null;

  slider.addEventListener("pointerdown", ({ pointerType, clientX: x, clientY: y }) => {
    touch = pointerType === "touch" ? { x, y, before: slider.value } : null;
  });
  slider.addEventListener("keydown", () => (touch = null));
  slider.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (touch && Math.abs(clientX - touch.x) > Math.max(SIDEWAYS, Math.abs(clientY - touch.y))) touch = null;
  });
  slider.addEventListener("pointerup", () => {
    const wanted = touch?.wanted;
    touch = null;
    if (wanted === undefined) return;
    slider.value = wanted;
    for (const type of ["input", "change"]) slider.dispatchEvent(new Event(type, { bubbles: true }));
  });
  for (const type of ["input", "change"]) {
    slider.addEventListener(type, (event) => {
      if (!touch || !event.isTrusted) return;
      event.stopImmediatePropagation();
      if (type === "input") touch.wanted = slider.value;
      slider.value = touch.before;
    });
  }
  return slider;
}
