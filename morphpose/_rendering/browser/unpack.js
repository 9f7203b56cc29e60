/** Reads what packing.py writes. */

const ARRAY_TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/**
 * @param {ArrayBuffer} buffer
 * @returns {any} Its arrays are flat, and are views of `buffer`.
 */
export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(buffer, 4, length));
  return JSON.parse(text, (_, value) => {
    if (!value?.$) return value;
    /** @type {[keyof ARRAY_TYPES, number, number]} */
    const [type, offset, size] = value.$;
    return new ARRAY_TYPES[type](buffer, 4 + length + offset, size);
  });
}
