/** A mouse, a pen or fingers, as the events of _editor/events.py. */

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

/** @typedef {{time: number, x: number, y: number}} Spot */

export const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];
const TAP_SLACK = 8; // pixels
const NOTCHES_PER_UNIT = [1 / 100, 1 / 3, 1]; // for a wheel that counts pixels, lines or pages
const NOTCHES_PER_DOUBLING = 6;
const PINCH_GAIN = 8;

/**
 * One finger drags with the left button, or only points if `hovers` says so; a tap is a click.
 * Two drag with the right button, and pinch to turn the wheel.
 */
class Fingers {
  #send;
  #hovers;
  /** @type {Map<number, Spot>} */
  #spots = new Map();
  /** @type {Spot | null} Where a lone finger landed, while it may yet be a tap or be joined by another. */
  #landing = null;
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
   * @param {Spot} spot
   */
  land(id, spot) {
    this.#release(spot.time);
    this.#spots.set(id, spot);
    this.#landing = this.#spots.size === 1 ? spot : null;
    if (this.#spots.size === 2) this.#press(RIGHT, this.#middle(spot.time));
  }

  /**
   * @param {number} id
   * @param {Spot} spot
   */
  move(id, spot) {
    if (!this.#spots.has(id)) return;
    const spread = this.#spread();
    this.#spots.set(id, spot);
    if (this.#landing) {
      if (Math.hypot(spot.x - this.#landing.x, spot.y - this.#landing.y) < TAP_SLACK) return;
      if (!this.#hovers()) this.#press(LEFT, this.#landing);
      this.#landing = null;
    }
    const middle = this.#middle(spot.time);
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
    if (!this.#spots.has(id)) return;
    if (this.#landing && !cancelled) this.#press(LEFT, this.#landing);
    this.#release(time);
    this.#landing = null;
    this.#spots.clear(); // a finger that stays behind is no new gesture
  }

  /**
   * @param {number} button
   * @param {Spot} spot
   */
  #press(button, spot) {
    this.#button = button;
    this.#send({ kind: "press", ...spot, button });
  }

  /** @param {number} time */
  #release(time) {
    if (this.#button === null) return;
    this.#send({ kind: "release", ...(this.#landing ?? this.#middle(time)), time, button: this.#button });
    this.#button = null;
  }

  /** @param {number} time */
  #middle(time) {
    const [first, second = first] = this.#spots.values();
    return { time, x: (first.x + second.x) / 2, y: (first.y + second.y) / 2 };
  }

  #spread() {
    const [first, second = first] = this.#spots.values();
    return Math.max(Math.hypot(first.x - second.x, first.y - second.y), 1);
  }
}

/**
 * @param {HTMLElement} element
 * @param {(input: Input) => void} send
 * @param {{hovers: () => boolean, takesWheel: () => boolean, takesFingers: () => boolean}} wishes
 */
export function watchPointer(element, send, { hovers, takesWheel, takesFingers }) {
  const fingers = new Fingers(send, hovers);
  /** @type {number | null} */
  let held = null;

  /** @param {MouseEvent} event */
  function spotOf({ timeStamp, clientX, clientY }) {
    const { left, top, width } = element.getBoundingClientRect();
    const scale = element.offsetWidth / width || 1; // slides are shown under a transform
    return { time: timeStamp / 1000, x: (clientX - left) * scale, y: (clientY - top) * scale };
  }

  /** @param {PointerEvent} event */
  function lift(event) {
    if (event.pointerType === "touch") {
      fingers.lift(event.pointerId, event.timeStamp / 1000, event.type === "pointercancel");
    } else if (held !== null) {
      send({ kind: "release", ...spotOf(event), button: held });
      held = null;
    }
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch" && !takesFingers()) return;
    event.preventDefault();
    element.focus({ preventScroll: true });
    element.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") return fingers.land(event.pointerId, spotOf(event));
    held = event.button;
    send({ kind: "press", ...spotOf(event), button: held, shift: event.shiftKey });
  });
  element.addEventListener("pointermove", (event) => {
    const steps = event.getCoalescedEvents?.() ?? [];
    for (const step of steps.length ? steps : [event]) {
      if (event.pointerType === "touch") fingers.move(event.pointerId, spotOf(step));
      else send({ kind: "move", ...spotOf(step) });
    }
  });
  element.addEventListener("pointerup", lift);
  element.addEventListener("pointercancel", lift);
  element.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") send({ kind: "leave", ...spotOf(event) });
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
      const isPinch = event.ctrlKey && Math.abs(notches) < 0.5; // as a trackpad tells of one
      send({ kind: "wheel", ...spotOf(event), amount: isPinch ? PINCH_GAIN * notches : notches });
    },
    { passive: false },
  );
}
