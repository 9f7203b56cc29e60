/** The passes of _rendering/passes.py, and the state that each is drawn in, as in csrc/gl/passes.c. */

export const [CAST, OUTLINE, BLEND, CLEAR] = [0, 3, 4, 5];
export const RUN_NUMBERS = 4; // a pass, a material, a first triangle and a count

/** @type {{colors?: boolean, depths?: boolean, blends?: boolean, onFloor?: boolean, winsTies?: boolean}[]} */
export const STATES = [
  { colors: true, blends: true }, // cast
  { colors: true, depths: true, blends: true, onFloor: true }, // floor
  { colors: true, depths: true }, // solid
  { colors: true, depths: true, winsTies: true }, // outline
  { colors: true, blends: true }, // blend
  { depths: true }, // clear
  { depths: true, onFloor: true }, // the floor's depth
  { depths: true }, // depth
  { colors: true, blends: true, winsTies: true }, // layer
  { colors: true, blends: true, winsTies: true }, // bones
];

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} pass
 */
export function setState(gl, pass) {
  const { colors = false, depths = false, blends, winsTies } = STATES[pass];
  gl.colorMask(colors, colors, colors, colors);
  gl.depthMask(depths);
  gl.depthFunc(winsTies ? gl.LEQUAL : gl.LESS);
  if (blends) gl.enable(gl.BLEND);
  else gl.disable(gl.BLEND);
  if (pass === OUTLINE) gl.enable(gl.POLYGON_OFFSET_FILL);
  else gl.disable(gl.POLYGON_OFFSET_FILL);
  gl.blendEquation(pass === CAST ? gl.MAX : gl.FUNC_ADD);
}

/**
 * A run for each sequence of blended triangles with one material.
 * @param {Int32Array} materials Each triangle's material.
 * @param {number} first The first triangle's index.
 */
export function blendedRuns(materials, first) {
  /** @type {number[]} */
  const runs = [];
  materials.forEach((material, index) => {
    if (material === materials[index - 1]) runs[runs.length - 1]++;
    else runs.push(BLEND, material, first + index, 1);
  });
  return Int32Array.from(runs);
}
