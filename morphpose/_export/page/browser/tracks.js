/**
 * @typedef {object} Track Keys in time. Four numbers to a key are a quaternion, on the side of the one before.
 * @property {Float64Array} times
 * @property {Float32Array | Float64Array} values
 * @property {boolean} step
 */

/**
 * The last key that is no later than `time`, or else the first.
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
export function trackAt({ times, values, step }, time) {
  const width = values.length / times.length;
  const key = keyBefore(times, time);
  const from = Array.from(values.subarray(width * key, width * (key + 1)));
  if (step || key + 1 === times.length || time <= times[key]) return from;

  const to = values.subarray(width * (key + 1));
  const share = (time - times[key]) / (times[key + 1] - times[key]);
  const cosine = width === 4 ? from.reduce((sum, number, i) => sum + number * to[i], 0) : 1;
  const angle = Math.acos(Math.min(cosine, 1));
  const [before, after] = [1 - share, share].map((part) => (angle ? Math.sin(part * angle) / Math.sin(angle) : part));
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
