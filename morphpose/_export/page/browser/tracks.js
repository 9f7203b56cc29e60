/**
 * @typedef {object} Track Keyframes.
 * @property {Float64Array} times
 * @property {Uint8Array | Float32Array | Float64Array} values
 * @property {"step" | "linear" | "slerp"} kind For slerp, each quaternion is in the previous one's hemisphere.
 */

/**
 * The index of the last keyframe at or before `time`, or else 0.
 * @param {Float64Array} times
 * @param {number} time
 */
function keyBefore(times, time) {
  let [low, high] = [0, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * @param {Track} track
 * @param {number} time
 */
export function trackAt({ times, values, kind }, time) {
  const width = values.length / times.length;
  const key = keyBefore(times, time);
  const from = Array.from(values.subarray(width * key, width * (key + 1)));
  if (kind === "step" || key + 1 === times.length || time <= times[key]) return from;

  const to = values.subarray(width * (key + 1));
  const fraction = (time - times[key]) / (times[key + 1] - times[key]);
  const cosine = kind === "slerp" ? from.reduce((sum, number, i) => sum + number * to[i], 0) : 1;
  const angle = Math.acos(Math.min(cosine, 1));
  const slerpFactor = (/** @type {number} */ part) => (angle ? Math.sin(part * angle) / Math.sin(angle) : part);
  const [before, after] = [1 - fraction, fraction].map(slerpFactor);
  return from.map((number, i) => before * number + after * to[i]);
}

/**
 * @param {Float64Array} pose
 * @param {(Track & {column: number})[]} tracks
 * @param {number} time
 */
export function playTracks(pose, tracks, time) {
  for (const track of tracks) pose.set(trackAt(track, time), track.column);
}

/**
 * Replaces a track's times and values, which are differences, with their running sums.
 * @param {Track} track
 */
export function accumulate(track) {
  const [times, values] = [track.times.slice(), track.values.slice()]; // equal arrays may share their memory
  const width = values.length / times.length;
  for (let i = 1; i < times.length; i++) times[i] += times[i - 1];
  for (let i = width; i < values.length; i++) values[i] += values[i - width];
  Object.assign(track, { times, values });
}
