/** The editor's controls as DOM elements. _editor/ui/controls.py defines them, and layout.py positions them. */

import { make } from "../../_rendering/browser/dom.js";
import { makeSlider } from "../../_rendering/browser/slider.js";

/**
 * @typedef {{id: string, kind: keyof typeof MAKERS, box: number[], label: string, [member: string]: any}} Item
 * @typedef {{name: string, style: string, box: number[], height: number, inert: boolean, items: Item[]}} Panel
 * @typedef {(kind: "use" | "slide", details?: {key?: string, amount?: number}) => void} Use
 * @typedef {{element: HTMLElement, show: (item: Item) => void}} Control
 */

const SNAP = 0.025; // the fraction of a slider's range within which its knob snaps to a tick
const SMALLEST_TEXT = 0.7; // as a fraction of its usual size
const ROLES = { bar: "toolbar", card: "group", menu: "group", hints: "note", message: "status", error: "alert" };

/**
 * Sets the text only if it has changed, because a screen reader announces it each time it is set.
 * @param {HTMLElement} element
 * @param {string} text
 */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {HTMLElement} element
 * @param {number[]} box
 */
function setBox({ style }, box) {
  [style.left, style.top, style.width, style.height] = box.map((length) => `${length}px`);
}

const MAKERS = {
  /** @type {(use: Use) => Control} */
  Button(use) {
    const [label, shortcut, detail] = [make("span"), make("kbd", { ariaHidden: "true" }), make("small")];
    const element = make("button", { type: "button", onclick: () => use("use") }, label, shortcut, detail);
    return {
      element,
      show(item) {
        setText(label, item.label);
        setText(shortcut, item.shortcut);
        setText(detail, item.detail);
        label.style.paddingLeft = `${item.indent}px`;
        element.classList.toggle("red", item.is_red);
        element.classList.toggle("unsaved", item.is_unsaved);
        Object.assign(element, {
          disabled: !item.enabled,
          title: item.is_unsaved ? "There is unsaved work" : item.label,
          ariaPressed: item.active ?? null,
          ariaHasPopup: item.opens ? "true" : null,
        });
      },
    };
  },

  /** @type {(use: Use) => Control} */
  TextField(use) {
    const [caption, input] = [make("span"), make("input", { type: "text", spellcheck: false, autocomplete: "off" })];
    let [isLive, needsEnter] = [false, false];
    input.addEventListener("focus", () => input.select());
    input.addEventListener("input", () => isLive && use("slide", { key: input.value }));
    input.addEventListener("submit", () => use("use", { key: input.value }));
    input.addEventListener("change", () => {
      if (input.value !== input.defaultValue && !needsEnter && !isLive) use("use", { key: input.value });
    });
    return {
      element: make("label", { className: "field" }, caption, input),
      show(item) {
        const isTyped = input.matches(":focus") && (isLive || input.value !== input.defaultValue);
        const isNew = input.ariaLabel !== item.label;
        setText(caption, item.caption);
        Object.assign(input, { ariaLabel: item.label, defaultValue: item.text }, isTyped ? {} : { value: item.text });
        [isLive, needsEnter] = [item.is_live, item.needs_enter];
        if (isNew && item.takes_focus) input.focus({ preventScroll: true });
      },
    };
  },

  /** @type {(use: Use) => Control} */
  Slider(use) {
    const [label, input] = [make("span"), makeSlider()];
    /** @type {number[]} */
    let ticks = [];
    let isHeld = false;
    input.addEventListener("input", () => {
      const near = input.matches(":active") ? SNAP * (Number(input.max) - Number(input.min)) : 0;
      input.valueAsNumber = ticks.find((tick) => Math.abs(tick - input.valueAsNumber) <= near) ?? input.valueAsNumber;
      isHeld = true;
      use("slide", { amount: input.valueAsNumber });
    });
    for (const type of ["change", "pointerup"]) {
      input.addEventListener(type, () => {
        if (isHeld || type === "change") use("use", { amount: input.valueAsNumber });
        isHeld = false;
      });
    }
    return {
      element: make("label", { className: "track" }, label, input),
      show(item) {
        setText(label, item.label);
        ticks = item.ticks;
        Object.assign(input, { min: item.span[0], max: item.span[1] }, isHeld ? {} : { value: item.value });
      },
    };
  },

  /** @type {(use: Use) => Control} */
  ProgressBar() {
    const [label, bar] = [make("span"), make("progress")];
    return {
      element: make("label", { className: "track" }, label, bar),
      show(item) {
        setText(label, item.label);
        bar.value = item.fraction;
      },
    };
  },

  /** @type {(use: Use) => Control} */
  Note() {
    const [label, shortcut] = [make("span"), make("kbd")];
    return {
      element: make("p", {}, label, shortcut),
      show(item) {
        setText(label, item.label);
        setText(shortcut, item.shortcut);
        // Python broke the lines by the widths of its own font, so a wider one is shrunk to fit.
        label.style.fontSize = "";
        const fit = label.clientWidth / label.scrollWidth;
        if (fit < 1) label.style.fontSize = `${Math.max(0.98 * fit, SMALLEST_TEXT)}em`;
      },
    };
  },
};

/** @typedef {(kind: string, details: object) => void} Send */

/** One panel. It reuses its elements between frames, so that the focus and the scroll position are kept. */
class PanelView {
  #content = make("div");
  element = make("div", {}, this.#content);
  /** @type {(Control & {item: Item})[]} */
  #controls = [];
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {Panel} panel */
  show({ name, style, box, height, inert, items }) {
    const isNew = !this.#controls.length;
    const role = ROLES[/** @type {keyof ROLES} */ (style)];
    Object.assign(this.element, { className: `panel ${style}${inert ? " inert" : ""}`, role, ariaLabel: name });
    setBox(this.element, box);
    this.element.style.overflowY = height > box[3] + 1 ? "auto" : "";
    this.#content.style.height = `${height}px`;
    const firstMismatch = this.#controls.findIndex(({ item }, index) => item.kind !== items[index]?.kind);
    if (firstMismatch >= 0) for (const { element } of this.#controls.splice(firstMismatch)) element.remove();
    items.forEach((item, index) => {
      const control = Object.assign((this.#controls[index] ??= this.#add(item)), { item });
      setBox(control.element, item.box);
      control.show(item);
    });
    const chosen = items.find(({ active }) => active);
    if (isNew && chosen && name !== "more") this.element.scrollTop = chosen.box[1] - box[3] / 2;
  }

  /** @param {Item} item */
  #add(item) {
    /** @type {Control & {item: Item}} */
    const control = {
      item,
      ...MAKERS[item.kind]((kind, details) => this.#send(kind, { control: control.item.id, ...details })),
    };
    this.#content.append(control.element);
    return control;
  }
}

export class Controls {
  element = make("div", { className: "morphpose-controls" });
  /** @type {Map<string, PanelView>} */
  #views = new Map();
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {(Panel | string)[]} panels A name stands for a panel that hasn't changed. */
  show(panels) {
    const names = panels.map((panel) => (typeof panel === "string" ? panel : panel.name));
    for (const [name, view] of this.#views) {
      if (names.includes(name)) continue;
      view.element.remove();
      this.#views.delete(name);
    }
    panels.forEach((panel, depth) => {
      const view = this.#views.get(names[depth]) ?? new PanelView(this.#send);
      if (!this.#views.has(names[depth])) this.element.append(view.element);
      this.#views.set(names[depth], view);
      view.element.style.zIndex = String(depth);
      if (typeof panel !== "string") view.show(panel);
    });
  }
}
