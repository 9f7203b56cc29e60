/** A page's playback state. It shows the blend under the pointer, a clip or take, or the model at rest. */

import { periodOf } from "./cycles.js";
import { blendAt, weightsAt } from "./keys.js";
import { morphsOf } from "./skeleton.js";
import { playTracks, trackAt } from "./tracks.js";

/** @import { View } from "../../../_rendering/browser/camera.js" */
/** @import { Ground } from "../../../_rendering/browser/ground.js" */
/** @import { Keys } from "./keys.js" */
/** @import { Mesh } from "../../../_rendering/browser/painter.js" */
/** @import { Skeleton } from "./skeleton.js" */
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
 * @typedef {object} Playable A take, with the cursor's `path`, or a clip, with `tracks`. Time starts at 0.
 * @property {string} name
 * @property {number} duration
 * @property {Track} [path]
 * @property {Track | null} [phases] The phase along the path, if any key is a clip.
 * @property {(Track & {column: number})[]} [tracks]
 */

/** @typedef {Contents & SceneLayout} PageData Everything that write.py packs into a page. */

/**
 * @typedef {object} Contents
 * @property {Mesh} mesh
 * @property {Skeleton} skeleton
 * @property {{name: string, label: string, members: number[]}[]} morphs One slider for each group of morphs.
 * @property {Float64Array} rest
 * @property {{text: string, color: number[] | null}[]} labels
 * @property {Keys | null} keys
 * @property {Motion[]} motions
 */

/** @typedef {{pose: Float64Array, weights?: Float64Array, cursor?: number[]}} Frame */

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
  #reducesMotion = matchMedia("(prefers-reduced-motion: reduce)").matches; // then nothing autoplays
  #phase = 0;
  #phaseTime = performance.now() / 1000;

  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.#cursor = Array.from(data.keys?.positions.subarray(0, 2) ?? []);
    if (!data.keys) this.play(data.motions[0] ?? null);
    if (this.#reducesMotion) this.pauseAt(0);
  }

  /** Whether the pointer moves the cursor: when no motion is chosen, or a take is paused. */
  get followsPointer() {
    return Boolean(this.data.keys) && (!this.motion || (Boolean(this.motion.path) && !this.playing));
  }

  get cursor() {
    return this.motion?.path && !this.#isOffPath ? trackAt(this.motion.path, this.seconds) : this.#cursor;
  }

  set cursor(position) {
    [this.#cursor, this.#isOffPath] = [position, true];
  }

  /** @returns {SceneLayout} */
  get layout() {
    return this.motion ?? this.data;
  }

  get playing() {
    return Boolean(this.motion?.duration) && this.#pausedAt === null;
  }

  /** Whether the picture changes without input, and so needs redrawing on every frame. */
  get moving() {
    return this.playing || (!this.motion && !this.#reducesMotion && Boolean(this.data.keys?.cycles));
  }

  get seconds() {
    const duration = this.motion?.duration;
    return this.#pausedAt ?? (duration ? (performance.now() / 1000 - this.#started) % duration : 0);
  }

  /** @param {Motion | null} motion */
  play(motion, seconds = 0) {
    this.motion = motion;
    [this.#pausedAt, this.#isOffPath] = [null, false];
    this.#started = performance.now() / 1000 - seconds;
  }

  /** @param {number} seconds */
  pauseAt(seconds) {
    [this.#pausedAt, this.#isOffPath] = [seconds, false];
  }

  togglePlaying() {
    if (!this.motion) this.play(this.data.motions[0] ?? null);
    else if (this.playing) this.pauseAt(this.seconds);
    else this.play(this.motion, this.seconds);
  }

  frame() {
    const frame = this.#animated();
    const morphs = morphsOf(this.data.skeleton, frame.pose);
    for (const [morph, amount] of this.heldMorphs) morphs[morph] = amount;
    return frame;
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

  /** @returns {Frame} */
  #animated() {
    const { data, motion, seconds } = this;
    if (data.keys && !motion?.tracks) {
      const { cursor } = this;
      const phase = motion?.phases ? trackAt(motion.phases, seconds)[0] : this.#advancedPhase(data.keys);
      return { ...blendAt(data.keys, cursor, phase), cursor };
    }
    const pose = data.rest.slice();
    playTracks(pose, motion?.tracks ?? [], seconds);
    return { pose };
  }

  /**
   * Advances the phase of the keys that are clips, using the period that is blended at the cursor.
   * @param {Keys} keys
   */
  #advancedPhase(keys) {
    const [before, now] = [this.#phaseTime, performance.now() / 1000];
    this.#phaseTime = now;
    if (keys.cycles && this.moving) this.#phase += (now - before) / periodOf(keys.cycles, weightsAt(keys, this.cursor));
    return this.#phase;
  }
}
