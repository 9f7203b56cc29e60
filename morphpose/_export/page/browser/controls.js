/** A page's bar of menus and buttons, and its morph sliders. */

import { make } from "../../../_rendering/browser/dom.js";
import { SHADINGS } from "../../../_rendering/browser/painter.js";

/** @import { Player } from "./player.js" */

const MORPH_SPAN = { min: "-1", max: "2", step: "0.01" };

/**
 * @param {string} label
 * @param {string[]} choices
 */
function makeMenu(label, choices) {
  return make("select", { ariaLabel: label, title: label }, ...choices.map((text) => make("option", {}, text)));
}

export class Bar {
  #player;
  #motions;
  #play = make("button", { className: "play" });
  #time = make("input", { type: "range", step: "any", ariaLabel: "Time" });
  #hint = make("p", { className: "hint" });
  #shadings = makeMenu("Shading", SHADINGS);

  /**
   * @param {HTMLElement} holder
   * @param {Player} player
   */
  constructor(holder, player) {
    const { keys, motions } = player.show;
    this.#player = player;
    this.#motions = makeMenu("Motion", [keys ? "Blend the keys" : "At rest", ...motions.map(({ name }) => name)]);
    this.#shadings.value = "smooth";
    this.#motions.oninput = () => player.play(motions[this.#motions.selectedIndex - 1] ?? null);
    this.#play.onclick = () => player.togglePlaying();
    this.#time.oninput = () => player.pauseAt(this.#time.valueAsNumber);
    if (motions.length) holder.append(this.#play, this.#motions);
    holder.append(this.#time, this.#hint, this.#shadings);
  }

  get shading() {
    return this.#shadings.value;
  }

  update() {
    const { motion, show, playing, seconds, followsPointer } = this.#player;
    const index = motion ? show.motions.indexOf(motion) + 1 : 0;
    if (this.#motions.selectedIndex !== index) this.#motions.selectedIndex = index;
    this.#play.ariaLabel = playing ? "Pause" : "Play";
    this.#time.hidden = !motion;
    this.#time.max = String(motion?.duration ?? 0);
    this.#time.valueAsNumber = seconds;

    const hints = matchMedia("(pointer: coarse)").matches
      ? ["One finger blends · Two orbit and zoom", "Drag to orbit · Pinch to zoom"]
      : ["Point to blend · Drag to orbit", "Drag to orbit · Scroll to zoom"];
    this.#hint.hidden = Boolean(motion);
    this.#hint.textContent = hints[followsPointer ? 0 : 1];
  }
}

/** A slider follows the animation until it is moved, and then holds its morph. */
export class Sliders {
  #player;
  #rows;
  #release = make("button", {}, "Reset");

  /**
   * @param {HTMLElement} holder
   * @param {Player} player
   */
  constructor(holder, player) {
    this.#player = player;
    this.#release.onclick = () => player.heldMorphs.clear();
    holder.hidden = !player.show.morphs.length;
    holder.append(make("header", {}, "Morphs", this.#release));
    this.#rows = player.show.morphs.map(({ name, members }) => {
      const slider = make("input", { type: "range", ariaLabel: name, ...MORPH_SPAN });
      const number = make("span", { className: "amount" });
      slider.oninput = () => members.forEach((morph) => player.heldMorphs.set(morph, slider.valueAsNumber));
      holder.append(make("label", { title: name }, make("span", {}, name), number, slider));
      return { slider, number, morph: members[0] };
    });
  }

  /** @param {Float64Array} morphs */
  update(morphs) {
    const held = this.#player.heldMorphs;
    this.#release.disabled = !held.size;
    this.#rows.forEach(({ slider, number, morph }) => {
      const text = (Math.round(100 * morphs[morph]) / 100).toFixed(2);
      number.classList.toggle("held", held.has(morph));
      if (number.textContent !== text) number.textContent = slider.value = text;
    });
  }
}
