// Reads jobs as JSON, and prints each one's stream with what the format's own library decodes it to.
import { readFileSync } from "node:fs";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";

await Promise.all([MeshoptEncoder.ready, MeshoptDecoder.ready]);
const FILTERS = { OCTAHEDRAL: "Oct", QUATERNION: "Quat", EXPONENTIAL: "Exp", COLOR: "Color" };

const results = JSON.parse(readFileSync(0, "utf8")).map(({ bytes, count, stride, mode, filter, bits, version }) => {
  let source = Uint8Array.from(bytes);
  if (filter !== "NONE") {
    source = MeshoptEncoder[`encodeFilter${FILTERS[filter]}`](new Float32Array(source.buffer), count, stride, bits);
  }
  const stream =
    mode === "ATTRIBUTES"
      ? MeshoptEncoder.encodeVertexBufferLevel(source, count, stride, 3, version)
      : MeshoptEncoder.encodeGltfBuffer(source, count, stride, mode);
  const decoded = new Uint8Array(count * stride);
  MeshoptDecoder.decodeGltfBuffer(decoded, count, stride, stream, mode, filter);
  return { stream: [...stream], decoded: [...decoded] };
});
console.log(JSON.stringify(results));
