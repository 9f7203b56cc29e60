/** The notebook widget: the front end of an editor that runs in the kernel. */

import { Controls } from "./controls.js";
import { make } from "../../_rendering/browser/dom.js";
import { watchKeyboard } from "./keyboard.js";
import { Link } from "./link.js";
import { watchPointer } from "../../_rendering/browser/pointer.js";
import { drawShapes, putPixels } from "./shapes.js";
import { Stage } from "../../_rendering/browser/stage.js";

/** @import { Frame, Model } from "./link.js" */
/** @import { Pictures } from "./shapes.js" */
/** @import { Mesh } from "../../_rendering/browser/painter.js" */

const PRINTED_LINES = 4;

/** From back to front: the weight field, the model, the shapes, the controls. A PNG shows until the mesh arrives. */
class Layers {
  element = make("div", {
    className: "morphpose-stage morphpose-widget",
    tabIndex: 0,
    role: "application",
    ariaLabel: "Pose editor",
  });
  #still = make("img", { alt: "The model" });
  #field = make("canvas", { hidden: true });
  #shapes = make("canvas");
  #notice = make("p", { className: "morphpose-notice", role: "status" });
  #printed = make("pre", { className: "morphpose-printed", role: "log", ariaLabel: "Printed" });
  /** @type {Stage | null} */
  #stage = null;
  /** @type {Pictures} */
  #pictures = {};
  #controls;

  /**
   * @param {Model} model
   * @param {Controls} controls
   */
  constructor(model, controls) {
    this.#controls = controls;
    const [width, height] = model.get("_size");
    Object.assign(this.element.style, { width: `${width}px`, height: `${height}px` });
    if (model.get("_still")) {
      this.#still.src = `data:image/png;base64,${model.get("_still")}`;
      this.element.append(this.#still);
    }
    this.element.append(this.#field, this.#printed, controls.element, this.#notice);
  }

  size() {
    return [this.element.clientWidth, this.element.clientHeight].map((side) => Math.max(side, 1));
  }

  /** @param {Mesh} mesh */
  setMesh(mesh) {
    this.#still.remove();
    this.#stage?.remove();
    this.#stage = new Stage(this.element, mesh);
    this.element.append(this.#shapes);
  }

  /** @param {Frame} frame */
  show(frame) {
    const { field, pictures } = frame;
    if (field !== undefined) this.#field.hidden = !field;
    if (field) putPixels(this.#field, field); // CSS stretches it over the picture
    if (frame.printed) {
      const lines = `${this.#printed.textContent}\n${frame.printed}`.trim().split("\n");
      this.#printed.textContent = lines.slice(-PRINTED_LINES).join("\n");
      for (const fading of this.#printed.getAnimations()) fading.cancel();
      this.#printed.animate({ opacity: [1, 1, 0], offset: [0, 0.9, 1] }, 10_000);
    }
    this.#stage?.draw(frame);
    const canvases = Object.entries(pictures).map(([serial, pixels]) => [
      serial,
      pixels ? putPixels(make("canvas"), pixels) : this.#pictures[serial],
    ]);
    this.#pictures = Object.fromEntries(canvases);
    drawShapes(this.#shapes, frame.shapes, this.#pictures);

    const hadFocus = this.element.matches(":focus-within");
    this.#controls.show(frame.panels);
    if (hadFocus && !this.element.matches(":focus-within:not(:has(:disabled:focus))")) {
      this.element.focus({ preventScroll: true });
    }
  }

  /** @param {string} message */
  showNotice(message, isStale = false) {
    this.element.classList.toggle("morphpose-stale", isStale);
    this.#notice.textContent = message;
  }

  close() {
    this.#stage?.close();
  }
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  /** @type {(kind: string, details?: object) => void} */
  const send = (kind, details) => link.send({ kind, time: performance.now() / 1000, x: 0, y: 0, ...details });
  const controls = new Controls(send);
  const layers = new Layers(model, controls);
  const { element } = layers;
  const link = new Link(model, layers);
  const listening = new AbortController();
  el.append(element);

  // Pointer events on a control don't reach the pad, except for moves while a take is being recorded.
  for (const type of ["pointerdown", "pointermove", "wheel"]) {
    controls.element.addEventListener(type, (event) => {
      if (type !== "pointermove" || !link.frame?.recording) event.stopPropagation();
    });
  }
  // Commit a field's text before the editor gets the press that leaves it, which may close the field's menu.
  const leaveField = (/** @type {Event} */ { target }) => {
    const field = element.querySelector("label:has(input[type=text]:focus)");
    if (field && target instanceof Node && !field.contains(target)) element.focus({ preventScroll: true });
  };
  element.addEventListener("pointerdown", leaveField, { capture: true });
  controls.element.addEventListener("pointerenter", () => send("leave"));
  // After a click with the mouse, Space should play, and not press the button again.
  controls.element.addEventListener("click", ({ detail, target }) => {
    if (detail && target instanceof Element && target.closest("button")) element.focus({ preventScroll: true });
  });
  watchPointer(element, (input) => link.send(input), {
    hovers: () => Boolean(link.frame?.touchHovers),
    takesWheel: () => element.matches(":focus-within"), // otherwise the notebook couldn't be scrolled past the widget
    takesFingers: () => true,
  });
  const usesKey = (/** @type {string} */ key) => link.isModeUncertain || Boolean(link.frame?.usedKeys.includes(key));
  watchKeyboard(element, (input) => link.send(input), usesKey, listening.signal);
  /** @type {Element | null} */
  let outputs = null;
  const observers = [
    new ResizeObserver(() => {
      outputs ??= element.closest(".jp-OutputArea");
      outputs?.classList.add("morphpose-live"); // hides notebook.py's STAND_IN picture
      link.requestFrame();
    }),
    new IntersectionObserver((entries) => link.setVisible(entries[entries.length - 1].isIntersecting)),
  ];
  for (const observer of observers) observer.observe(element);

  return () => {
    for (const observer of observers) observer.disconnect();
    outputs?.classList.remove("morphpose-live");
    listening.abort();
    layers.close();
    link.close();
  };
}

export default { render };
