/** The notebook widget: a window for an editor that runs in the kernel. */

import { make } from "../../_rendering/browser/dom.js";
import { watchKeyboard } from "./keyboard.js";
import { Link } from "./link.js";
import { watchPointer } from "../../_rendering/browser/pointer.js";
import { drawField, drawShapes } from "./shapes.js";
import { Stage } from "../../_rendering/browser/stage.js";

/** @import { Frame, Model } from "./link.js" */
/** @import { Mesh } from "../../_rendering/browser/painter.js" */

/** From back to front: the weight field, the model, the interface. A still stands in until there is a frame. */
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
  /** @type {Stage | null} */
  #stage = null;

  /** @param {Model} model */
  constructor(model) {
    const [width, height] = model.get("_size");
    Object.assign(this.element.style, { width: `${width}px`, height: `${height}px` });
    if (model.get("_still")) {
      this.#still.src = `data:image/png;base64,${model.get("_still")}`;
      this.element.append(this.#still);
    }
    this.element.append(this.#field, this.#notice);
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
    if (frame.field !== undefined) drawField(this.#field, frame.field);
    this.#stage?.draw(frame);
    drawShapes(this.#shapes, frame.shapes);
  }

  /** @param {string} message */
  say(message) {
    this.#notice.textContent = message;
  }

  close() {
    this.#stage?.close();
  }
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const layers = new Layers(model);
  const { element } = layers;
  const link = new Link(model, layers);
  const listening = new AbortController();
  el.append(element);

  watchPointer(element, (input) => link.tell(input), {
    hovers: () => Boolean(link.frame?.blending),
    takesWheel: () => element.matches(":focus"), // or the notebook couldn't be scrolled past it
  });
  watchKeyboard(element, (input) => link.tell(input), listening.signal);
  const observers = [
    new ResizeObserver(() => link.ask()),
    new IntersectionObserver((entries) => link.setInSight(entries[entries.length - 1].isIntersecting)),
  ];
  for (const observer of observers) observer.observe(element);

  return () => {
    for (const observer of observers) observer.disconnect();
    listening.abort();
    layers.close();
    link.close();
  };
}

export default { render };
