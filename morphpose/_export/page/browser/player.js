/** What a page shows: the keys under the pointer, a clip or take, or the model at rest. */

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

/** @typedef {View & {aspect: number}} Framing A view for pictures that are at least this wide. */

/**
 * @typedef {object} Setting What surrounds a motion, or the model at rest.
 * @property {Framing[]} views
 * @property {Track} [trail] Of the node that the camera follows; the views' targets are measured from it.
 * @property {Track[]} anchors Where each label goes.
 * @property {Ground} [ground]
 */

/** @typedef {Playable & Setting} Motion */

/**
 * @typedef {object} Playable It starts at 0, and has either a path among the keys or tracks.
 * @property {string} name
 * @property {number} duration
 * @property {Track} [path]
 * @property {Track | null} [phases] Along the path, if any key is a clip.
 * @property {(Track & {column: number})[]} [tracks]
 */

/** @typedef {Contents & Setting} Show All that write.py puts in a page. */

/**
 * @typedef {object} Contents
 * @property {Mesh} mesh
 * @property {Skeleton} skeleton
 * @property {{name: string, label: string, members: number[]}[]} morphs The morphs that share each name.
 * @property {Float64Array} rest
 * @property {{text: string, color: number[] | null}[]} labels
 * @property {Keys | null} keys
 * @property {Motion[]} motions
 */

/** @typedef {{pose: Float64Array, weights?: Float64Array, cursor?: number[]}} Moment */

export class Player {
  /** @type {Motion | null} */
  motion = null;
  /** @type {Map<number, number>} The morphs that a slider has set. */
  heldMorphs = new Map();
  /** @type {number | null} */
  #pausedAt = null;
  #started = 0;
  #cursor;
  #isLed = false; // by the pointer, away from a paused take
  #isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches; // then nothing moves until it is played
  #phase = 0;
  #phasedAt = performance.now() / 1000;

  /** @param {Show} show */
  constructor(show) {
    this.show = show;
    this.#cursor = Array.from(show.keys?.places.subarray(0, 2) ?? []);
    if (!show.keys) this.play(show.motions[0] ?? null);
    if (this.#isCalm) this.pauseAt(0);
  }

  /** While a take is paused, too. */
  get followsPointer() {
    return Boolean(this.show.keys) && (!this.motion || (Boolean(this.motion.path) && !this.playing));
  }

  get cursor() {
    return this.motion?.path && !this.#isLed ? trackAt(this.motion.path, this.seconds) : this.#cursor;
  }

  set cursor(place) {
    [this.#cursor, this.#isLed] = [place, true];
  }

  /** @returns {Setting} */
  get setting() {
    return this.motion ?? this.show;
  }

  get playing() {
    return Boolean(this.motion?.duration) && this.#pausedAt === null;
  }

  /** Whether the picture changes by itself. */
  get moving() {
    return this.playing || (!this.motion && !this.#isCalm && Boolean(this.show.keys?.cycles));
  }

  get seconds() {
    const duration = this.motion?.duration;
    return this.#pausedAt ?? (duration ? (performance.now() / 1000 - this.#started) % duration : 0);
  }

  /** @param {Motion | null} motion */
  play(motion, seconds = 0) {
    this.motion = motion;
    [this.#pausedAt, this.#isLed] = [null, false];
    this.#started = performance.now() / 1000 - seconds;
  }

  /** @param {number} seconds */
  pauseAt(seconds) {
    [this.#pausedAt, this.#isLed] = [seconds, false];
  }

  togglePlaying() {
    if (!this.motion) this.play(this.show.motions[0] ?? null);
    else if (this.playing) this.pauseAt(this.seconds);
    else this.play(this.motion, this.seconds);
  }

  moment() {
    const moment = this.#animated();
    const morphs = morphsOf(this.show.skeleton, moment.pose);
    for (const [morph, amount] of this.heldMorphs) morphs[morph] = amount;
    return moment;
  }

  /**
   * @param {number} aspect
   * @returns {View}
   */
  view(aspect) {
    const { views, trail } = this.setting;
    const fitting = views.findLast((view) => view.aspect <= aspect);
    const view = fitting ?? { ...views[0], distance: (views[0].distance * views[0].aspect) / aspect };
    return trail ? { ...view, target: trackAt(trail, this.seconds).map((number, i) => number + view.target[i]) } : view;
  }

  /** @returns {Moment} */
  #animated() {
    const { show, motion, seconds } = this;
    if (show.keys && !motion?.tracks) {
      const { cursor } = this;
      const phase = motion?.phases ? trackAt(motion.phases, seconds)[0] : this.#advancedPhase(show.keys);
      return { ...blendAt(show.keys, cursor, phase), cursor };
    }
    const pose = show.rest.slice();
    playTracks(pose, motion?.tracks ?? [], seconds);
    return { pose };
  }

  /**
   * Under the pointer, the keys' cycles run on at the period that is blended there.
   * @param {Keys} keys
   */
  #advancedPhase(keys) {
    const [before, now] = [this.#phasedAt, performance.now() / 1000];
    this.#phasedAt = now;
    if (keys.cycles && this.moving) this.#phase += (now - before) / periodOf(keys.cycles, weightsAt(keys, this.cursor));
    return this.#phase;
  }
}
