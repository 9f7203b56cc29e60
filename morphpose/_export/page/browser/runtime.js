/**
 * The C runtime, as WebAssembly; csrc/wasm/exports.c has its side. A pose is one array: the nodes' translations,
 * rotations and scales, and then the morph weights.
 */

/** @typedef {Record<string, (...numbers: number[]) => number> & {memory: WebAssembly.Memory}} Exports */

const SIZE_COUNT = 9; // the members of an mp_sizes

/**
 * @param {Uint8Array<ArrayBuffer>} code
 * @returns {Promise<Exports>}
 */
export async function loadRuntime(code) {
  const exports = /** @type {Exports} */ ((await WebAssembly.instantiate(code)).instance.exports);
  exports._initialize();
  return exports;
}

/** Some tables, and a player of them. The arrays that its methods return are the caller's own. */
export class Compiled {
  #c;
  #player;
  #point;
  #weights;
  #pose;
  #root;
  #targets;
  #table;

  /**
   * @param {Exports} runtime
   * @param {Uint8Array[]} tables
   */
  constructor(runtime, tables) {
    this.#c = runtime;
    const list = this.#buffer(Uint32Array, 2 * tables.length);
    const entries = tables.flatMap((table) => [this.#buffer(Uint8Array, table.length).write(table), table.length]);
    const sizes = this.#buffer(Uint32Array, SIZE_COUNT);
    this.#player = runtime.open(list.write(entries), tables.length, sizes.address);
    if (!this.#player) throw new Error("Its data is damaged.");
    const [dims, keys, joints, morphs, targets, bones, , , vertices] = sizes.read();
    this.joints = joints;
    this.#point = this.#buffer(Float64Array, dims);
    this.#weights = this.#buffer(Float64Array, keys);
    this.#pose = this.#buffer(Float64Array, 10 * joints + morphs);
    this.#root = this.#buffer(Float64Array, 3);
    this.#targets = this.#buffer(Float64Array, targets);
    const numbers = 12 * bones + (vertices ? 4 * Math.ceil(targets / 4) + 8 * vertices : targets);
    this.#table = this.#buffer(Float32Array, numbers);
  }

  /**
   * An array in the runtime's memory. Each use makes a new view, since a view dies when the memory grows.
   * @template {Uint8Array | Uint32Array | Float32Array | Float64Array} View
   * @param {{new (buffer: ArrayBuffer, offset: number, length: number): View, BYTES_PER_ELEMENT: number}} Type
   * @param {number} length
   */
  #buffer(Type, length) {
    const address = this.#c.allocate(length * Type.BYTES_PER_ELEMENT) >>> 0;
    if (!address) throw new Error("There isn't enough memory.");
    const view = () => new Type(this.#c.memory.buffer, address, length);
    return {
      address,
      read: () => /** @type {View} */ (view().slice()),
      write(/** @type {ArrayLike<number>} */ values) {
        view().set(values);
        return address;
      },
    };
  }

  /** @param {number[]} point */
  eased(point) {
    this.#c.ease(this.#player, this.#point.write(point));
    return Array.from(this.#point.read());
  }

  /** @param {number[]} point */
  weights(point) {
    this.#c.weigh(this.#player, this.#weights.address, this.#point.write(point));
    return this.#weights.read();
  }

  /**
   * @param {Float64Array} weights
   * @param {number} phase
   */
  blend(weights, phase) {
    this.#c.blend(this.#player, this.#pose.address, this.#weights.write(weights), phase);
    return this.#pose.read();
  }

  /**
   * Advances the phase. If the figure travels, the root has how far it has gone, and the pose is on the spot.
   * @param {Float64Array} weights
   * @param {number} seconds
   * @param {boolean} travels
   */
  step(weights, seconds, travels) {
    const outputs = [this.#pose.address, this.#root.address];
    this.#c.step(this.#player, ...outputs, this.#weights.write(weights), seconds, Number(travels));
    return { pose: this.#pose.read(), root: this.#root.read() };
  }

  /**
   * @param {Float64Array} pose
   * @param {number[]} root
   */
  placed(pose, root) {
    this.#c.place(this.#player, this.#pose.write(pose), this.#root.write(root));
    return this.#pose.read();
  }

  /**
   * The shaders' pose table; see _rendering/gpu.py.
   * @param {Float64Array} pose
   */
  poseTable(pose) {
    this.#c.poseTable(this.#player, this.#table.address, this.#pose.write(pose), this.#targets.address);
    return this.#table.read();
  }
}
