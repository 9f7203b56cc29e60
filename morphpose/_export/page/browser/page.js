/** The exported page. */

import { Orbit } from "../../../_rendering/browser/camera.js";
import { Bar, Sliders } from "./controls.js";
import { make } from "../../../_rendering/browser/dom.js";
import { Labels } from "./labels.js";
import { Markers } from "./markers.js";
import { Player } from "./player.js";
import { LEFT, MIDDLE, watchPointer } from "../../../_rendering/browser/pointer.js";
import { morphsOf, poseNumbers } from "./skeleton.js";
import { Stage } from "../../../_rendering/browser/stage.js";
import { trackAt } from "./tracks.js";
import { unpack } from "../../../_rendering/browser/unpack.js";

/** @import { Show } from "./player.js" */
/** @import { Input } from "../../../_rendering/browser/pointer.js" */

class Page {
  #holder = make("main", { className: "morphpose-stage", tabIndex: -1 });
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
    document.body.replaceChildren(holder, side, foot);
    this.#player = new Player(show);
    this.#stage = new Stage(holder, show.mesh);
    this.#markers = show.keys && new Markers(holder, show.keys);
    this.#labels = new Labels(holder, show.labels);
    this.#sliders = new Sliders(side, this.#player);
    this.#bar = new Bar(foot, this.#player);

    const wishes = { hovers: () => this.#player.followsPointer, takesWheel: () => true };
    watchPointer(holder, (input) => this.#handle(input), wishes);
    holder.ondblclick = () => (this.#orbit = new Orbit());
    document.onkeydown = (event) => this.#type(event);
    for (const type of ["input", "click", "dblclick", "keydown"]) addEventListener(type, () => this.#redraw());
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
    else if (points && this.#markers && this.#player.followsPointer) this.#player.cursor = this.#markers.placeAt(x, y);
    else return;
    this.#redraw();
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
    if (event.ctrlKey || event.metaKey || document.activeElement?.matches("button, select")) return;
    if (event.key === " ") this.#player.togglePlaying();
    else if (event.key === "f") this.#orbit = new Orbit();
    else return;
    event.preventDefault();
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
    const { ground, anchors } = this.#player.setting;
    const pose = poseNumbers(skeleton, moment.pose);
    this.#stage.draw({ pose, view, shading: this.#bar.shading, highlight: -1, ground });
    this.#labels.update(
      anchors.map((track) => trackAt(track, this.#player.seconds)),
      view,
    );
    this.#markers?.update(moment);
    this.#sliders.update(morphsOf(skeleton, moment.pose));
    this.#bar.update();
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
