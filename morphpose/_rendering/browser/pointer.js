/** Translates mouse, pen and touch input into the events of _editor/events.py. */

/**
 * @typedef {object} Input
 * @property {string} kind
 * @property {number} time
 * @property {number} x
 * @property {number} y
 * @property {number} [button]
 * @property {string} [key]
 * @property {boolean} [shift]
 * @property {boolean} [ctrl]
 * @property {number} [amount]
 * @property {string} [control]
 */

/** @typedef {{time: number, x: number, y: number}} Sample */

export const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];
export const TAP_TOLERANCE = 8; // pixels
const NOTCHES_PER_UNIT = [1 / 100, 1 / 3, 1]; // for a wheel that counts pixels, lines or pages
const NOTCHES_PER_DOUBLING = 6;
const PINCH_GAIN = 8;

/**
 * Turns touches into mouse events. One finger drags with the left button, or only moves the pointer if `hovers`
 * returns true, and a tap is a click. Two fingers drag with the right button, and a pinch is the wheel.
 */
class Fingers {
  #send;
  #hovers;
  /** @type {Map<number, Sample>} */
  #samples = new Map();
  /** @type {Sample | null} Where the first finger touched, until the gesture is known to be a drag or a pinch. */
  #firstTouch = null;
  /** @type {number | null} */
  #button = null;

  /**
   * @param {(input: Input) => void} send
   * @param {() => boolean} hovers
   */
  constructor(send, hovers) {
    this.#send = send;
    this.#hovers = hovers;
  }

  /**
   * @param {number} id
   * @param {Sample} sample
   */
  land(id, sample) {
    this.#release(sample.time);
    this.#samples.set(id, sample);
    this.#firstTouch = this.#samples.size === 1 ? sample : null;
    if (this.#samples.size === 2) this.#press(RIGHT, this.#middle(sample.time));
  }

  /**
   * @param {number} id
   * @param {Sample} sample
   */
  move(id, sample) {
    if (!this.#samples.has(id)) return;
    const spread = this.#spread();
    this.#samples.set(id, sample);
    if (this.#firstTouch) {
      if (Math.hypot(sample.x - this.#firstTouch.x, sample.y - this.#firstTouch.y) < TAP_TOLERANCE) return;
      if (!this.#hovers()) this.#press(LEFT, this.#firstTouch);
      this.#firstTouch = null;
    }
    const middle = this.#middle(sample.time);
    this.#send({ kind: "move", ...middle });
    if (this.#button === RIGHT) {
      this.#send({ kind: "wheel", ...middle, amount: NOTCHES_PER_DOUBLING * Math.log2(this.#spread() / spread) });
    }
  }

  /**
   * @param {number} id
   * @param {number} time
   * @param {boolean} cancelled
   */
  lift(id, time, cancelled) {
    if (!this.#samples.has(id)) return;
    if (this.#firstTouch && !cancelled) this.#press(LEFT, this.#firstTouch);
    this.#release(time);
    this.#firstTouch = null;
    this.#samples.clear(); // a finger that remains down doesn't start a new gesture
  }

  /**
   * @param {number} button
   * @param {Sample} sample
   */
  #press(button, sample) {
    this.#button = button;
    this.#send({ kind: "press", ...sample, button });
  }

  /** @param {number} time */
  #release(time) {
    if (this.#button === null) return;
    this.#send({ kind: "release", ...(this.#firstTouch ?? this.#middle(time)), time, button: this.#button });
    this.#button = null;
  }

  /** @param {number} time */
  #middle(time) {
    const [first, second = first] = this.#samples.values();
    return { time, x: (first.x + second.x) / 2, y: (first.y + second.y) / 2 };
  }

  #spread() {
    const [first, second = first] = this.#samples.values();
    return Math.max(Math.hypot(first.x - second.x, first.y - second.y), 1);
  }
}

/**
 * @param {HTMLElement} element
 * @param {(input: Input) => void} send
 * @param {{hovers: () => boolean, takesWheel: () => boolean, takesFingers: () => boolean}} options
 */
export function watchPointer(element, send, { hovers, takesWheel, takesFingers }) {
  const fingers = new Fingers(send, hovers);
  /** @type {number | null} */
  let held = null;

  /** @param {MouseEvent} event */
  function sampleOf({ timeStamp, clientX, clientY }) {
    const { left, top, width } = element.getBoundingClientRect();
    const scale = element.offsetWidth / width || 1; // a slide show scales the element with a CSS transform
    return { time: timeStamp / 1000, x: (clientX - left) * scale, y: (clientY - top) * scale };
  }

  /** @param {PointerEvent} event */
  function lift(event) {
    if (event.pointerType === "touch") {
      fingers.lift(event.pointerId, event.timeStamp / 1000, event.type === "pointercancel");
    } else if (held !== null) {
      send({ kind: "release", ...sampleOf(event), button: held });
      held = null;
    }
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch" && !takesFingers()) return;
    event.preventDefault();
    element.focus({ preventScroll: true });
    element.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") return fingers.land(event.pointerId, sampleOf(event));
    held = event.button;
    send({ kind: "press", ...sampleOf(event), button: held, shift: event.shiftKey });
  });
  element.addEventListener("pointermove", (event) => {
    const steps = event.getCoalescedEvents?.() ?? [];
    for (const step of steps.length ? steps : [event]) {
      if (event.pointerType === "touch") fingers.move(event.pointerId, sampleOf(step));
      else send({ kind: "move", ...sampleOf(step) });
    }
  });
  element.addEventListener("pointerup", lift);
  element.addEventListener("pointercancel", lift);
  element.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") send({ kind: "leave", ...sampleOf(event) });
  });
  element.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    event.stopPropagation();
  });
  element.addEventListener(
    "wheel",
    (event) => {
      if (!takesWheel()) return;
      event.preventDefault();
      const notches = -event.deltaY * NOTCHES_PER_UNIT[event.deltaMode];
      const isPinch = event.ctrlKey && Math.abs(notches) < 0.5; // how browsers report a trackpad's pinch
      send({ kind: "wheel", ...sampleOf(event), amount: isPinch ? PINCH_GAIN * notches : notches });
    },
    { passive: false },
  );
}
