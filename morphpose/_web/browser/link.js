/**
 * One view's connection to notebook.py. At most one request is in flight, so a slow kernel or
 * network lowers the frame rate, and never builds up a backlog.
 */

import { unpack } from "../../_rendering/browser/unpack.js";

/** @import { Mesh, Picture } from "../../_rendering/browser/painter.js" */
/** @import { Input } from "../../_rendering/browser/pointer.js" */
/** @import { Panel } from "./controls.js" */
/** @import { Pixels, Shape } from "./shapes.js" */

/**
 * @typedef {object} Model The part of anywidget's model that the widget uses.
 * @property {(name: string) => any} get
 * @property {(name: string, listener: (content: any, buffers: DataView[]) => void) => void} on
 * @property {(name: string, listener: (content: any, buffers: DataView[]) => void) => void} off
 * @property {(content: object) => void} send
 */

/**
 * @typedef {object} Interface
 * @property {number} serial
 * @property {number | null} redrawIn Seconds until the next frame is due; null if only input changes it.
 * @property {string} printed What a scheme printed while this frame was computed.
 * @property {boolean} touchHovers Whether a moving finger acts as a hovering mouse, not as a drag.
 * @property {boolean} recording
 * @property {string[]} usedKeys Which of Escape and Tab the editor currently handles.
 * @property {Shape[]} shapes
 * @property {Record<string, Pixels | null>} pictures By serial; null for one that was in the last frame.
 * @property {(Panel | string)[]} panels
 * @property {Pixels | null} [field] Left out if it hasn't changed.
 */

/** @typedef {Picture & Interface} Frame */

/**
 * @typedef {object} Listener
 * @property {() => number[]} size
 * @property {(mesh: Mesh) => void} setMesh
 * @property {(frame: Frame) => void} show
 * @property {(message: string, isStale?: boolean) => void} showNotice
 */

const NOTICE_DELAY = 1500; // milliseconds without a reply before the user is told
const RETRY_DELAY = 10_000; // further milliseconds before the request is given up as lost
const WAITING = "Waiting for the kernel. If it has been restarted, run this cell again.";

/** @param {DataView} view */
function unpackView({ buffer, byteOffset, byteLength }) {
  return unpack(new Uint8Array(buffer, byteOffset, byteLength).slice().buffer);
}

/**
 * Rebuilds the shapes of a frame, in which an unchanged shape is sent as its index in the previous frame.
 * @param {{shapes: (number | [Shape["kind"], string, string, number])[], numbers: Float32Array}} update
 * @param {Shape[]} old
 * @returns {Shape[]}
 */
function expandShapes({ shapes, numbers }, old) {
  let end = 0;
  return shapes.map((shape) => {
    if (typeof shape === "number") return old[shape];
    const [kind, color, text, count] = shape;
    end += count;
    return { kind, color, text, numbers: numbers.subarray(end - count, end) };
  });
}

export class Link {
  /** @type {Frame | null} */
  frame = null;
  #model;
  #listener;
  #view = Math.random().toString(36).slice(2);
  /** @type {Input[]} */
  #events = [];
  #wanted = false;
  #isVisible = false;
  /** @type {{mayChangeMode: boolean} | null} */
  #inFlight = null;
  #timer = 0;
  #animation = 0;

  /**
   * @param {Model} model
   * @param {Listener} listener
   */
  constructor(model, listener) {
    this.#model = model;
    this.#listener = listener;
    model.on("msg:custom", this.#receive);
  }

  /** @param {boolean} isVisible A view that is off screen requests no frames, unless it has events to send. */
  setVisible(isVisible) {
    this.#isVisible = isVisible;
    this.requestFrame();
  }

  /**
   * Queues an event. A move replaces a queued move just before it, unless a take may be recording.
   * @param {Input} event
   */
  send(event) {
    const mayBeRecorded = this.frame?.recording || this.isModeUncertain;
    if (event.kind === "move" && !mayBeRecorded && this.#events.at(-1)?.kind === "move") this.#events.pop();
    this.#events.push(event);
    this.requestFrame();
  }

  requestFrame() {
    this.#wanted = true;
    if (this.#inFlight || this.#animation || !(this.#isVisible || this.#events.length)) return;
    this.#animation = requestAnimationFrame(() => this.#request());
  }

  close() {
    clearTimeout(this.#timer);
    cancelAnimationFrame(this.#animation);
    this.#model.off("msg:custom", this.#receive);
    this.#model.send({ view: this.#view, closed: true });
  }

  /** Whether an event that may change the editor's mode is queued or in flight. */
  get isModeUncertain() {
    return Boolean(this.#inFlight?.mayChangeMode) || this.#mayChangeMode();
  }

  #mayChangeMode() {
    return this.#events.some(({ kind }) => ["key", "press", "use"].includes(kind));
  }

  #request() {
    this.#inFlight = { mayChangeMode: this.#mayChangeMode() };
    this.#wanted = false;
    this.#animation = 0;
    this.#after(NOTICE_DELAY, () => {
      this.#listener.showNotice(WAITING);
      this.#after(RETRY_DELAY, () => {
        this.#inFlight = null;
        if (this.#wanted) this.requestFrame();
      });
    });
    this.#model.send({
      view: this.#view,
      time: performance.now() / 1000,
      size: this.#listener.size(),
      events: this.#events.splice(0),
      lastSerial: this.frame?.serial ?? 0,
    });
  }

  /** @type {(content: {view: string, kind: string, message?: string}, buffers: DataView[]) => void} */
  #receive = ({ view, kind, message }, [packedFrame, packedMesh]) => {
    if (view !== this.#view) return;
    if (kind === "edited") return this.requestFrame();
    clearTimeout(this.#timer);
    this.#inFlight = null;
    this.#listener.showNotice(message ?? "", kind === "stale");
    if (packedMesh) this.#listener.setMesh(unpackView(packedMesh));
    if (packedFrame) this.#adopt(unpackView(packedFrame));
    if (this.#wanted) this.requestFrame();
  };

  /** @param {any} update */
  #adopt(update) {
    /** @type {Frame} */
    const frame = { ...update, shapes: expandShapes(update, this.frame?.shapes ?? []) };
    this.frame = frame;
    this.#listener.show(frame);
    if (frame.redrawIn === 0) this.#wanted = true;
    else if (frame.redrawIn) this.#after(1000 * frame.redrawIn, () => this.requestFrame());
  }

  /**
   * @param {number} milliseconds
   * @param {() => void} action
   */
  #after(milliseconds, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }
}
