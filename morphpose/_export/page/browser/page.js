/** The exported page's entry point, which connects input, the player and drawing. */

import { Orbit } from "../../../_rendering/browser/camera.js";
import { Bar, Sliders } from "./controls.js";
import { latinKey, make } from "../../../_rendering/browser/dom.js";
import { holding } from "./framing.js";
import { InputCapture } from "./input_capture.js";
import { FigureLabels } from "./figure_labels.js";
import { Markers } from "./markers.js";
import { Player } from "./player.js";
import { LEFT, MIDDLE, TAP_TOLERANCE, watchPointer } from "../../../_rendering/browser/pointer.js";
import { loadRuntime } from "./runtime.js";
import { Stage } from "../../../_rendering/browser/stage.js";
import { trackAt } from "./tracks.js";
import { unpack } from "../../../_rendering/browser/unpack.js";
import { coloredVertices, makeColorBar } from "./values.js";

/** @import { Exports } from "./runtime.js" */
/** @import { PageData } from "./player.js" */
/** @import { Input } from "../../../_rendering/browser/pointer.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** @type {Record<string, number>} */
const KEY_STEPS = { "[": -1, "]": 1 };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1, "=": 1, "-": -1 };
const CURSOR_STEP = 0.05; // per arrow key, in the pad's square, which is 2 wide
const ORBIT_STEP = 15; // per arrow key, in pixels of an equivalent drag
const [DOUBLE_TAP_SECONDS, DOUBLE_TAP_PIXELS] = [0.5, 32]; // the most between the two taps
const DARK = matchMedia("(prefers-color-scheme: dark)");

class Page {
  #container = make("main", {
    className: "morphpose-stage",
    tabIndex: 0,
    role: "application",
    ariaLabel: "The figure. Arrows blend, brackets step through the keys, Shift and arrows orbit, plus and minus zoom.",
  });
  #capture = new InputCapture(this.#container, () => this.#redraw());
  #announcer = make("p", { className: "screen-reader", role: "status" });
  #orbit = new Orbit();
  #player;
  #stage;
  #markers;
  #labels;
  #bar;
  #sliders;
  /** @type {Input | null} The press that began the drag, with the pointer's latest position. */
  #drag = null;
  /** @type {PointerEvent[]} The latest three times that a finger came down or went up. */
  #touches = [];
  #redrawIsQueued = false;

  /**
   * @param {Exports} runtime
   * @param {PageData} data
   */
  constructor(runtime, data) {
    const [container, side, foot] = [this.#container, make("aside"), make("footer")];
    document.body.replaceChildren(container, side, foot, this.#announcer);
    this.#player = new Player(runtime, data);
    this.#stage = new Stage(container, data.mesh);
    this.#markers = data.keys && new Markers(container, data.keys);
    this.#labels = new FigureLabels(container, data.labels);
    this.#sliders = new Sliders(side, this.#player);
    this.#bar = new Bar(foot, this.#player);
    foot.append(this.#sliders.opener);
    container.append(make("div", { className: "color-bars" }, ...data.colorBars.map(makeColorBar)));
    if (data.background) {
      const [red, green, blue, alpha] = data.background;
      container.style.background = `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
    }

    const isCapturing = () => this.#capture.isCapturing;
    const options = { hovers: () => this.#player.followsPointer, takesWheel: isCapturing, takesFingers: isCapturing };
    watchPointer(container, (input) => this.#onPointer(input), options);
    container.ondblclick = () => (this.#orbit = new Orbit());
    container.addEventListener("pointerdown", (event) => this.#onTouch(event));
    container.addEventListener("pointerup", (event) => this.#onTouch(event));
    document.onkeydown = (event) => this.#onKey(event);
    for (const type of ["input", "click", "dblclick", "keydown"]) addEventListener(type, () => this.#redraw());
    DARK.onchange = () => this.#redraw();
    new ResizeObserver(() => this.#draw()).observe(container);
  }

  get #aspect() {
    return this.#container.clientWidth / this.#container.clientHeight || 1;
  }

  get #view() {
    return this.#player.view(this.#aspect);
  }

  /** @param {Input} input */
  #onPointer(input) {
    const { kind, x, y } = input;
    const isPointing = (kind === "move" && !this.#drag) || (kind === "press" && input.button === LEFT);
    const markers = this.#player.followsPointer ? this.#markers : null;
    if (kind === "press") this.#drag = input;
    if (kind === "release") this.#drag = null;

    if (kind === "wheel") this.#orbit.zoom(input.amount ?? 0);
    else if (kind === "move" && this.#drag) this.#dragTo(this.#drag, x, y);
    else if (isPointing && markers) this.#player.pointAt(markers.positionAt(x, y));
    else return;
    this.#redraw();
  }

  /**
   * @param {Input} drag
   * @param {number} x
   * @param {number} y
   */
  #dragTo(drag, x, y) {
    const [right, down, height] = [x - drag.x, y - drag.y, this.#container.clientHeight];
    if (drag.shift || drag.button === MIDDLE) this.#orbit.pan(this.#view, right / height, down / height);
    else this.#orbit.rotate(this.#view, right, down);
    this.#drag = { ...drag, x, y };
  }

  /**
   * Resets the camera on a double tap, for which a browser sends no `dblclick` to an element that takes touches.
   * @param {PointerEvent} event
   */
  #onTouch(event) {
    if (event.pointerType !== "touch") return;
    const events = [...this.#touches, event];
    this.#touches = events.slice(-3);
    if (isDoubleTap(events)) this.#orbit = new Orbit();
    this.#redraw();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.#capture.takesKeys) return;
    const key = latinKey(event);
    if (key === " " && !document.activeElement?.matches("button, select")) this.#player.togglePlaying();
    else if (key.toLowerCase() === "f") this.#orbit = new Orbit();
    else if (key in ZOOMS) this.#orbit.zoom(ZOOMS[key]);
    else if (document.activeElement?.matches("input, select") || !this.#navigate(event)) return;
    event.preventDefault();
  }

  /**
   * Handles the keys that move the cursor or the camera, and returns whether this was one.
   * @param {KeyboardEvent} event
   */
  #navigate({ key, code, shiftKey }) {
    const [player, arrow] = [this.#player, ARROWS[key]];
    const step = KEY_STEPS[key] ?? { BracketLeft: -1, BracketRight: 1 }[code];
    if (arrow && (shiftKey || !player.followsPointer)) {
      this.#orbit.rotate(this.#view, ORBIT_STEP * arrow[0], -ORBIT_STEP * arrow[1]);
    } else if (arrow) {
      player.pointAt(player.cursor.map((at, axis) => at + CURSOR_STEP * arrow[axis]));
    } else if (step && this.#markers) {
      if (!player.followsPointer) player.play(null);
      ({ position: player.cursor, name: this.#announcer.textContent } = this.#markers.stepFrom(player.cursor, step));
    } else return false;
    return true;
  }

  #redraw() {
    if (this.#redrawIsQueued) return;
    this.#redrawIsQueued = true;
    requestAnimationFrame(() => {
      this.#redrawIsQueued = false;
      this.#draw();
    });
  }

  #draw() {
    const frame = this.#player.frame();
    const { data, heldMorphs, motion, seconds } = this.#player;
    const mayBeOutside = heldMorphs.size && !data.keepsDistance;
    const framed = mayBeOutside ? holding(this.#view, this.#aspect, data.mesh, frame.table) : this.#view;
    const view = this.#orbit.applied(framed);
    const texels = (motion ?? data.motions[0])?.texels;
    const vertices = texels && coloredVertices(data, texels, seconds);
    const [floor, { anchors }] = [frame.ground, this.#player.layout];
    const ground = floor && DARK.matches ? { ...floor, paint: floor.darkPaint } : floor;
    this.#stage.draw({ pose: frame.table, view, shading: this.#bar.shading, highlight: -1, ground, vertices });
    this.#labels.update(
      anchors.map((track) => trackAt(track, seconds)),
      view,
    );
    this.#markers?.update(frame);
    this.#sliders.update(frame.morphs);
    this.#bar.update(this.#capture.isCapturing);
    if (this.#player.playing && this.#capture.isInSight) this.#redraw();
  }
}

/** @param {PointerEvent[]} events */
function isDoubleTap(events) {
  if (events.map(({ type }) => type).join() !== "pointerdown,pointerup,pointerdown,pointerup") return false;
  const [first, second, third] = events.slice(1).map(({ x, y }, i) => Math.hypot(x - events[i].x, y - events[i].y));
  const isQuick = events[2].timeStamp - events[1].timeStamp < 1000 * DOUBLE_TAP_SECONDS;
  return isQuick && Math.max(first, third) < TAP_TOLERANCE && second < DOUBLE_TAP_PIXELS;
}

/** @param {string} base64 */
function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

try {
  const data = unpack(await inflated(document.getElementById("content")?.textContent ?? ""));
  new Page(await loadRuntime(data.runtime), data);
} catch (error) {
  document.body.replaceChildren(make("p", { className: "morphpose-notice" }, `This page can't be shown. ${error}`));
  throw error;
}
