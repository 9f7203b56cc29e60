/** The methods of `PadStyle`, which _base/pad_style.py documents. The page gets the values from there. */

/**
 * @typedef {Record<`${"marker" | "cursor" | "outline" | "positive" | "negative"}_color` | "halo_alpha", string>
 *   & Record<"marker_radius" | "outline_width" | "halo_width" | "min_halo_weight" | "max_halo_weight", number>
 *   & Record<"max_labels" | "significant_weight" | "label_gap", number>
 *   & {label_directions: number[][]}} PadStyle
 */

/**
 * @param {PadStyle} style
 * @param {number} weight
 */
export function halo(style, weight) {
  const size = Math.min(Math.abs(weight), style.max_halo_weight);
  return {
    color: (weight < 0 ? style.negative_color : style.positive_color) + style.halo_alpha,
    radius: size >= style.min_halo_weight ? style.marker_radius + style.halo_width * Math.sqrt(size) : 0,
  };
}

/**
 * @param {PadStyle} style
 * @param {Float64Array} weights
 * @param {number} focused A key's index, or -1.
 */
export function labelledKeys(style, weights, focused) {
  const sizes = weights.map(Math.abs);
  const threshold = Math.min(style.significant_weight, Math.max(...sizes));
  const ranks = sizes.map((size, key) => (key === focused ? Infinity : size >= threshold ? size : 0));
  const keys = [...ranks.keys()].filter((key) => ranks.length <= style.max_labels || ranks[key]);
  return keys.sort((a, b) => ranks[b] - ranks[a]).slice(0, style.max_labels);
}

/**
 * @param {PadStyle} style
 * @param {number[]} marker
 * @param {number} width
 * @param {number} height
 * @param {number} padWidth
 */
export function labelCorners(style, marker, width, height, padWidth) {
  const [x, y] = [marker[0] - width / 2, marker[1] - height / 2];
  return style.label_directions.map(([right, down]) => [
    right ? x + right * (style.label_gap + width / 2) : Math.max(0, Math.min(x, padWidth - width)),
    y + down * (style.label_gap + height / 2),
  ]);
}
