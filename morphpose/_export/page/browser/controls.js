/** A page's bar of menus and buttons, and its morph sliders. */

import { make } from "../../../_rendering/browser/dom.js";
import { makeSlider } from "../../../_rendering/browser/slider.js";
import { SHADINGS } from "../../../_rendering/browser/painter.js";

/** @import { Player } from "./player.js" */

const MORPH_RANGE = { min: "-1", max: "2", step: "0.01" };

/**
 * @param {string} label
 * @param {string[]} choices
 */
function makeMenu(label, choices) {
  return make("select", { ariaLabel: label, title: label }, ...choices.map((text) => make("option", {}, text)));
}

/**
 * @param {boolean} blends
 * @param {boolean} isCapturing
 */
function hintFor(blends, isCapturing) {
  if (document.querySelector("main.keyboard-focus:focus")) {
    return `${blends ? "Arrows blend · [ and ] step · Shift+arrows orbit" : "Arrows orbit"} · + and − zoom`;
  }
  if (matchMedia("(pointer: coarse)").matches) {
    if (!isCapturing) return "Tap the figure to move it";
    return `${blends ? "One finger blends · Two orbit" : "Drag to orbit · Pinch to zoom"} · Double-tap resets`;
  }
  if (blends) return "Point to blend · Drag to orbit";
  return `Drag to orbit · ${isCapturing ? "Scroll" : "Click, then scroll"} to zoom`;
}

export class Bar {
  #player;
  #motions;
  #play = make("button", { className: "play" });
  #time = Object.assign(makeSlider(), { ariaLabel: "Time" });
  #hint = make("p", { className: "hint" });
  #shadings = makeMenu("Shading", SHADINGS);

  /**
   * @param {HTMLElement} container
   * @param {Player} player
   */
  constructor(container, player) {
    const { keys, motions } = player.data;
    this.#player = player;
    this.#motions = makeMenu("Motion", [keys ? "Blend the keys" : "At rest", ...motions.map(({ name }) => name)]);
    this.#shadings.value = player.data.shading;
    this.#motions.oninput = () => {
      player.play(motions[this.#motions.selectedIndex - 1] ?? null);
      this.#time.max = String(player.motion?.duration ?? 0); // now, since it may be moved before the next frame
    };
    this.#play.onclick = () => player.togglePlaying();
    this.#time.oninput = () => player.pauseAt(this.#time.valueAsNumber);
    if (motions.length || keys?.hasClips) container.append(this.#play);
    if (motions.length) container.append(this.#motions);
    container.append(this.#time, this.#hint, this.#shadings);
  }

  get shading() {
    return this.#shadings.value;
  }

  /** @param {boolean} isCapturing */
  update(isCapturing) {
    const { motion, data, playing, seconds, followsPointer } = this.#player;
    const index = motion ? data.motions.indexOf(motion) + 1 : 0;
    if (this.#motions.selectedIndex !== index) this.#motions.selectedIndex = index;
    this.#play.ariaLabel = playing ? "Pause" : "Play";
    this.#time.hidden = !motion;
    this.#time.max = String(motion?.duration ?? 0);
    this.#time.valueAsNumber = seconds;
    this.#hint.textContent = hintFor(followsPointer, isCapturing);
  }
}

/** A slider follows the animation until it is moved, and then overrides its morph until Reset. */
export class Sliders {
  #player;
  #rows;
  #reset = make("button", {}, "Reset");
  /** In a small frame, this button opens the sliders over the picture. */
  opener = make("button", { className: "opener", ariaExpanded: "false" }, "Morphs");

  /**
   * @param {HTMLElement} container
   * @param {Player} player
   */
  constructor(container, player) {
    this.#player = player;
    this.#reset.onclick = () => player.heldMorphs.clear();
    this.opener.onclick = () => (this.opener.ariaExpanded = String(container.classList.toggle("open")));
    container.hidden = this.opener.hidden = !player.data.morphs.length;
    container.append(make("header", {}, "Morphs", this.#reset));
    this.#rows = player.data.morphs.map(({ name, label, members }) => {
      const slider = Object.assign(makeSlider(), { ariaLabel: name, ...MORPH_RANGE });
      const number = make("span", { className: "amount" });
      slider.oninput = () => members.forEach((morph) => player.heldMorphs.set(morph, slider.valueAsNumber));
      container.append(make("label", { title: name }, make("span", { className: "name" }, label), number, slider));
      return { slider, number, morph: members[0] };
    });
  }

  /** @param {Float64Array} morphs */
  update(morphs) {
    const held = this.#player.heldMorphs;
    this.#reset.disabled = !held.size;
    this.#rows.forEach(({ slider, number, morph }) => {
      const text = (Math.round(100 * morphs[morph]) / 100).toFixed(2);
      number.classList.toggle("held", held.has(morph));
      if (number.textContent !== text) number.textContent = slider.value = text;
    });
  }
}
