/** A page's playback state. It shows the blend under the pointer, a clip or take, or the model at rest. */

import { Pad } from "./pad.js";
import { Compiled } from "./runtime.js";
import { accumulate, playTracks, trackAt } from "./tracks.js";

/** @import { View } from "../../../_rendering/browser/camera.js" */
/** @import { Ground } from "../../../_rendering/browser/ground.js" */
/** @import { PadData } from "./pad.js" */
/** @import { PadStyle } from "./pad_style.js" */
/** @import { Mesh } from "../../../_rendering/browser/painter.js" */
/** @import { Exports } from "./runtime.js" */
/** @import { ColorBar } from "./values.js" */
/** @import { Track } from "./tracks.js" */

/** @typedef {View & {aspect: number}} Framing A view for pictures of at least this aspect ratio. */

/**
 * @typedef {object} SceneLayout The parts of the scene that depend on which motion is playing, if any.
 * @property {Framing[]} views
 * @property {Track} [trail] The position of the node that the camera follows. The views' targets are relative to it.
 * @property {Track[]} anchors The position of each figure's label.
 * @property {Ground} [ground]
 */

/** @typedef {Playable & SceneLayout} Motion */

/**
 * @typedef {object} Playable A take, with `passes`, or a clip, with `tracks`. Time starts at 0.
 * @property {string} name
 * @property {number} duration
 * @property {Pass[]} [passes] The first drives everything, and each later one overrides those before it.
 * @property {Track} [roots] Where the figure is, if the take travels.
 * @property {(Track & {column: number})[]} [tracks]
 * @property {Track} [texels] Those of the colour map that the `varyingVertices` show.
 */

/**
 * @typedef {object} Pass One cursor of a take.
 * @property {Track} path
 * @property {Track | null} phases The phase along the path, if any key is a clip.
 * @property {Int32Array} columns The numbers of a pose that a later pass drives.
 */

/**
 * @typedef {object} Keys
 * @property {string[]} names
 * @property {string[]} labels The names, shortened but still distinct.
 * @property {PadStyle} style
 * @property {Float64Array} positions (K, 2) in the pad's square.
 * @property {boolean} hasClips
 * @property {Uint8Array[]} halos If the page blends samples in place of these keys, a scheme for their halos.
 * @property {PadData} pad
 */

/** @typedef {{bytes: Uint8Array, planes: number}} PackedTable A table whose bytes are dealt into planes. */

/** @typedef {Contents & SceneLayout} PageData Everything that write.py packs into a page. */

/**
 * @typedef {object} Contents
 * @property {Mesh} mesh
 * @property {Uint8Array<ArrayBuffer>} runtime WebAssembly.
 * @property {PackedTable[]} tables The runtime's, for the model and any keys.
 * @property {{name: string, label: string, members: number[]}[]} morphs One slider for each group of morphs.
 * @property {Float64Array} rest
 * @property {{text: string, color: number[] | null}[]} labels
 * @property {Keys | null} keys
 * @property {number[][] | null} floorSteps For a gait, how far the floor's squares pass as it goes 1 ahead and 1 aside.
 * @property {Motion[]} motions
 * @property {boolean} opensPlaying Whether the page opens with its first motion.
 * @property {string} shading
 * @property {number[] | null} background RGBA from 0 to 255. With none, the page follows the reader's theme.
 * @property {boolean} keepsDistance Whether the camera's distance was given, and so mustn't change.
 * @property {Int32Array | null} varyingVertices Those whose values change with time.
 * @property {ColorBar[]} colorBars
 */

/** @typedef {{pose: Float64Array, weights?: Float64Array, cursor?: number[], ground?: Ground}} Posed */
/** @typedef {Posed & {table: Float32Array, morphs: Float64Array}} Frame */

const LONGEST_STEP = 0.25; // seconds; after a longer pause, as in a hidden tab, a gait goes on from where it was

/** @param {PackedTable} table */
function unpacked({ bytes, planes }) {
  const length = bytes.length / planes;
  return planes > 1 ? bytes.map((_, i) => bytes[(i % planes) * length + Math.floor(i / planes)]) : bytes;
}

export class Player {
  /** @type {Motion | null} */
  motion = null;
  /** @type {Map<number, number>} The weights that sliders have set, by morph index. */
  heldMorphs = new Map();
  /** @type {number | null} */
  #pausedAt = null;
  #started = 0;
  #cursor;
  #isOffPath = false; // whether the pointer has taken the cursor off a paused take's path
  #steppedAt = performance.now() / 1000;
  #hasStepped = false;
  #compiled;
  #halos;
  #pad;

  /**
   * @param {Exports} runtime
   * @param {PageData} data
   */
  constructor(runtime, data) {
    this.data = data;
    for (const { passes = [], roots, texels } of data.motions) {
      for (const track of [roots, texels, ...passes.map((pass) => pass.phases)]) if (track) accumulate(track);
    }
    this.#compiled = new Compiled(runtime, data.tables.map(unpacked));
    this.#halos = data.keys?.halos.length ? new Compiled(runtime, data.keys.halos) : null;
    this.#pad = data.keys && new Pad(runtime, data.keys.pad);
    this.#cursor = Array.from(data.keys?.positions.subarray(0, 2) ?? []);
    if (data.opensPlaying) this.play(data.motions[0] ?? null);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.pauseAt(0);
  }

  /** Whether the pointer moves the cursor: when no motion is chosen, or a take is paused. */
  get followsPointer() {
    return Boolean(this.data.keys) && (!this.motion || (Boolean(this.motion.passes) && !this.playing));
  }

  /** The cursor's position in the pad's square. */
  get cursor() {
    const point = this.#pointOnPath;
    return point && this.#pad ? this.#pad.positionOf(point) : this.#cursor;
  }

  set cursor(position) {
    [this.#cursor, this.#isOffPath] = [position, true];
  }

  /** @param {number[]} position Where the pointer is, in the pad's square. */
  pointAt(position) {
    this.cursor = this.#pad?.eased(position) ?? position;
  }

  get #pointOnPath() {
    return this.motion?.passes && !this.#isOffPath ? trackAt(this.motion.passes[0].path, this.seconds) : null;
  }

  /** @returns {SceneLayout} */
  get layout() {
    return this.motion ?? this.data;
  }

  /** Whether what is shown has a time of its own: a motion, or a blend of keys that are clips. */
  get #canPlay() {
    return Boolean(this.motion ? this.motion.duration : this.data.keys?.hasClips);
  }

  /** Whether the picture changes without input, and so needs redrawing on every frame. */
  get playing() {
    return this.#canPlay && this.#pausedAt === null;
  }

  get seconds() {
    const duration = this.motion?.duration;
    return this.#pausedAt ?? (duration ? (performance.now() / 1000 - this.#started) % duration : 0);
  }

  /** @param {Motion | null} motion */
  play(motion, seconds = 0) {
    this.motion = motion;
    [this.#pausedAt, this.#isOffPath] = [null, false];
    this.#steppedAt = performance.now() / 1000;
    this.#started = this.#steppedAt - seconds;
  }

  /** @param {number} seconds */
  pauseAt(seconds) {
    [this.#pausedAt, this.#isOffPath] = [seconds, false];
  }

  togglePlaying() {
    if (!this.motion && !this.#canPlay) this.play(this.data.motions[0] ?? null);
    else if (this.playing) this.pauseAt(this.seconds);
    else this.play(this.motion, this.seconds);
  }

  /** @returns {Frame} */
  frame() {
    const posed = this.#pad && !this.motion?.tracks ? this.#blended(this.#pad) : this.#played();
    const morphs = posed.pose.subarray(10 * this.#compiled.joints);
    for (const [morph, amount] of this.heldMorphs) morphs[morph] = amount;
    return { ground: this.layout.ground, ...posed, morphs, table: this.#compiled.poseTable(posed.pose) };
  }

  /**
   * @param {number} aspect
   * @returns {View}
   */
  view(aspect) {
    const { views, trail } = this.layout;
    const fitting = views.findLast((view) => view.aspect <= aspect);
    const view = fitting ?? { ...views[0], distance: (views[0].distance * views[0].aspect) / aspect };
    return trail ? { ...view, target: trackAt(trail, this.seconds).map((number, i) => number + view.target[i]) } : view;
  }

  /** @returns {Posed} */
  #played() {
    const pose = this.data.rest.slice();
    playTracks(pose, this.motion?.tracks ?? [], this.seconds);
    return { pose };
  }

  /**
   * @param {Pad} pad
   * @returns {Posed}
   */
  #blended(pad) {
    const [seconds, onPath] = [this.seconds, this.#pointOnPath];
    const point = onPath ?? pad.pointAt(this.#cursor);
    const weights = this.#compiled.weights(point);
    const posed = this.motion ? { pose: this.#takePose(this.motion, weights, seconds) } : this.#stepped(weights);
    return { ...posed, weights: this.#halos?.weights(point) ?? weights, cursor: this.cursor };
  }

  /**
   * @param {Motion} take
   * @param {Float64Array} weights Those of the first pass.
   * @param {number} seconds
   */
  #takePose({ passes = [], roots }, weights, seconds) {
    const compiled = this.#compiled;
    const [pose, ...others] = passes.map(({ path, phases }, pass) => {
      const phase = phases ? trackAt(phases, seconds)[0] : 0;
      return compiled.blend(pass ? compiled.weights(trackAt(path, seconds)) : weights, phase);
    });
    others.forEach((other, i) => passes[i + 1].columns.forEach((column) => (pose[column] = other[column])));
    return roots ? compiled.placed(pose, trackAt(roots, seconds)) : pose;
  }

  /**
   * The live pose. A gait is drawn on the spot, where the camera and the shadow map are, and the floor passes under it.
   * @param {Float64Array} weights
   * @returns {Posed}
   */
  #stepped(weights) {
    const [compiled, before, { floorSteps, ground }] = [this.#compiled, this.#steppedAt, this.data];
    this.#steppedAt = performance.now() / 1000;
    const seconds = this.playing ? Math.min(this.#steppedAt - before, LONGEST_STEP) : 0;
    this.#hasStepped ||= this.playing;
    const { pose, root } = compiled.step(weights, seconds, Boolean(floorSteps) && this.#hasStepped);
    if (!floorSteps || !ground) return { pose };
    const [ahead, aside] = root;
    const [frequency, ...phases] = ground.squares;
    const passed = phases.map((first, axis) => (first + ahead * floorSteps[0][axis] + aside * floorSteps[1][axis]) % 1);
    return { pose, ground: { ...ground, squares: [frequency, ...passed] } };
  }
}
