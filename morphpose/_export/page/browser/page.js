/** The exported page. */

import { Orbit } from "../../../_rendering/browser/camera.js";
import { Bar, Sliders } from "./controls.js";
import { latinKey, make } from "../../../_rendering/browser/dom.js";
import { eased } from "./easing.js";
import { Engagement } from "./engagement.js";
import { FigureLabels } from "./figure_labels.js";
import { Markers } from "./markers.js";
import { Player } from "./player.js";
import { LEFT, MIDDLE, watchPointer } from "../../../_rendering/browser/pointer.js";
import { morphsOf, poseNumbers } from "./skeleton.js";
import { Stage } from "../../../_rendering/browser/stage.js";
import { trackAt } from "./tracks.js";
import { unpack } from "../../../_rendering/browser/unpack.js";

/** @import { Show } from "./player.js" */
/** @import { Input } from "../../../_rendering/browser/pointer.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const KEY_STEPS = { "[": -1, "]": 1, PageUp: -1, PageDown: 1 };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1, "=": 1, "-": -1 };
const CURSOR_STEP = 0.05; // of half the picture
const ORBIT_STEP = 15; // pixels of a drag
const DARK = matchMedia("(prefers-color-scheme: dark)");

class Page {
  #holder = make("main", {
    className: "morphpose-stage",
    tabIndex: 0,
    role: "application",
    ariaLabel: "The figure. Arrows blend, brackets step through the keys, Shift and arrows orbit, plus and minus zoom.",
  });
  #engagement = new Engagement(this.#holder, () => this.#redraw());
  #spoken = make("p", { className: "spoken", role: "status" });
  #orbit = new Orbit();
  #player;
  #stage;
  #markers;
  #labels;
  #bar;
  #sliders;
  /** @type {Input | null} The press that began it, moved to where the pointer last was. */
  #drag = null;
  #due = false;

  /** @param {Show} show */
  constructor(show) {
    const [holder, side, foot] = [this.#holder, make("aside"), make("footer")];
    document.body.replaceChildren(holder, side, foot, this.#spoken);
    this.#player = new Player(show);
    this.#stage = new Stage(holder, show.mesh);
    this.#markers = show.keys && new Markers(holder, show.keys);
    this.#labels = new FigureLabels(holder, show.labels);
    this.#sliders = new Sliders(side, this.#player);
    this.#bar = new Bar(foot, this.#player);
    foot.append(this.#sliders.opener);

    const isEngaged = () => this.#engagement.isEngaged;
    const wishes = { hovers: () => this.#player.followsPointer, takesWheel: isEngaged, takesFingers: isEngaged };
    watchPointer(holder, (input) => this.#handle(input), wishes);
    holder.ondblclick = () => (this.#orbit = new Orbit());
    document.onkeydown = (event) => this.#type(event);
    for (const type of ["input", "click", "dblclick", "keydown"]) addEventListener(type, () => this.#redraw());
    DARK.onchange = () => this.#redraw();
    new ResizeObserver(() => this.#draw()).observe(holder);
  }

  get #view() {
    return this.#player.view(this.#holder.clientWidth / this.#holder.clientHeight || 1);
  }

  /** @param {Input} input */
  #handle(input) {
    const { kind, x, y } = input;
    const points = (kind === "move" && !this.#drag) || (kind === "press" && input.button === LEFT);
    if (kind === "press") this.#drag = input;
    if (kind === "release") this.#drag = null;

    if (kind === "wheel") this.#orbit.zoom(input.amount ?? 0);
    else if (kind === "move" && this.#drag) this.#dragTo(this.#drag, x, y);
    else if (points && this.#markers && this.#player.followsPointer) this.#aim(this.#markers.placeAt(x, y));
    else return;
    this.#redraw();
  }

  /** @param {number[]} place */
  #aim(place) {
    const within = eased(this.#player.show.keys?.easing ?? null, place);
    this.#player.cursor = within.map((number) => Math.min(Math.max(number, -1), 1));
  }

  /**
   * @param {Input} drag
   * @param {number} x
   * @param {number} y
   */
  #dragTo(drag, x, y) {
    const [right, down, height] = [x - drag.x, y - drag.y, this.#holder.clientHeight];
    if (drag.shift || drag.button === MIDDLE) this.#orbit.slide(this.#view, right / height, down / height);
    else this.#orbit.turn(this.#view, right, down);
    this.#drag = { ...drag, x, y };
  }

  /** @param {KeyboardEvent} event */
  #type(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = latinKey(event);
    if (key === " " && !document.activeElement?.matches("button, select")) this.#player.togglePlaying();
    else if (key.toLowerCase() === "f") this.#orbit = new Orbit();
    else if (key in ZOOMS) this.#orbit.zoom(ZOOMS[key]);
    else if (event.target !== this.#holder || !this.#steer(event)) return;
    event.preventDefault();
  }

  /**
   * Moves the cursor or the camera, if it is a key for that.
   * @param {KeyboardEvent} event
   */
  #steer({ key, code, shiftKey }) {
    const [player, arrow] = [this.#player, ARROWS[key]];
    const step = KEY_STEPS[key] ?? { BracketLeft: -1, BracketRight: 1 }[code];
    if (arrow && (shiftKey || !player.followsPointer)) {
      this.#orbit.turn(this.#view, ORBIT_STEP * arrow[0], -ORBIT_STEP * arrow[1]);
    } else if (arrow) {
      this.#aim(player.cursor.map((at, axis) => at + CURSOR_STEP * arrow[axis]));
    } else if (step && this.#markers) {
      if (!player.followsPointer) player.play(null);
      ({ place: player.cursor, name: this.#spoken.textContent } = this.#markers.stepFrom(player.cursor, step));
    } else return false;
    return true;
  }

  #redraw() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      this.#draw();
    });
  }

  #draw() {
    const { skeleton } = this.#player.show;
    const moment = this.#player.moment();
    const view = this.#orbit.applied(this.#view);
    const { ground: floor, anchors } = this.#player.setting;
    const ground = floor && DARK.matches ? { ...floor, paint: floor.darkPaint } : floor;
    const pose = poseNumbers(skeleton, moment.pose);
    this.#stage.draw({ pose, view, shading: this.#bar.shading, highlight: -1, ground });
    this.#labels.update(
      anchors.map((track) => trackAt(track, this.#player.seconds)),
      view,
    );
    this.#markers?.update(moment);
    this.#sliders.update(morphsOf(skeleton, moment.pose));
    this.#bar.update(this.#engagement.isEngaged);
    if (this.#player.moving) this.#redraw();
  }
}

/** @param {string} base64 */
function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

try {
  new Page(unpack(await inflated(document.getElementById("content")?.textContent ?? "")));
} catch (error) {
  document.body.replaceChildren(make("p", { className: "morphpose-notice" }, `This page can't be shown. ${error}`));
  throw error;
}
