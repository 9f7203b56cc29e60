/** Draws a draw list with the desktop's shaders, in the same passes as csrc/gl/passes.c. */

import { viewMatrix } from "./camera.js";
import { groundNumbers } from "./ground.js";
import { blendedRuns, CAST, CLEAR, OUTLINE, RUN_NUMBERS, setState, STATES } from "./passes.js";
import { ShadowMap } from "./shadows.js";
import { blendedFromFarToNear, layersFromFarToNear } from "./sorting.js";
import { linkProgram, uploadGeometry, uploadImage, uploadTable } from "./upload.js";

/** @import { View } from "./camera.js" */
/** @import { Ground } from "./ground.js" */

/**
 * @typedef {object} Mesh A `GpuMesh` of _rendering/gpu.py, with its `Plan`.
 * @property {string[]} shaders The model's vertex and fragment shaders, then the floor's or two nulls.
 * @property {Float32Array} vertices
 * @property {Int32Array} spans
 * @property {Float32Array} shapes
 * @property {Int32Array} triangles
 * @property {Int32Array} triangleMaterials
 * @property {number} firstBlended
 * @property {Int32Array} solids
 * @property {Int32Array} outlines
 * @property {{runs: Int32Array, probes: Int32Array}[]} layers
 * @property {{words: Int32Array, texture: number, emissionTexture: number}[]} materials `words` is an mp_material.
 * @property {ImageFile[]} images
 * @property {Int32Array} samplers
 */

/** @typedef {{content: Uint8Array<ArrayBuffer>, width: number, height: number}} ImageFile A PNG or a JPEG. */

/**
 * @typedef {object} Picture
 * @property {Float32Array} pose The pose table of _rendering/gpu.py.
 * @property {View} view
 * @property {string} shading
 * @property {number} highlight A node, or -1.
 * @property {Ground} [ground] If the mesh has shaders for one.
 * @property {Float32Array} [vertices] In place of the mesh's, from now on.
 */

export const SHADINGS = ["flat", "smooth", "cel", "unlit", "clay"];
const UNITS = { image: 0, shapeTable: 1, poseTable: 2, emissionImage: 3, shadowMap: 4 };
const UNIFORMS = "view slope picture shading highlight outlineWidth pass materialWords ground".split(" ");
const OUTLINE_COPIES = 8;

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string[]} sources
 */
function prepareProgram(gl, sources) {
  const program = linkProgram(gl, sources);
  gl.useProgram(program);
  for (const [name, unit] of Object.entries(UNITS)) gl.uniform1i(gl.getUniformLocation(program, name), unit);
  const uniforms = Object.fromEntries(UNIFORMS.map((name) => [name, gl.getUniformLocation(program, name)]));
  return { program, uniforms };
}

/** Draws one mesh. It assumes that nothing else uses the context, so whatever it binds stays bound. */
export class Painter {
  #gl;
  #mesh;
  #programs;
  #textures;
  #shadows;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Mesh} mesh
   * @param {ImageBitmap[]} images
   */
  constructor(gl, mesh, images) {
    const sources = [mesh.shaders.slice(0, 2), mesh.shaders.slice(2)].filter(([vertex]) => vertex);
    this.#gl = gl;
    this.#mesh = mesh;
    this.#programs = sources.map((pair) => prepareProgram(gl, pair));
    this.#shadows = sources.length > 1 ? new ShadowMap(gl) : null;
    for (const unit of [UNITS.shapeTable, UNITS.poseTable, UNITS.image]) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      if (unit === UNITS.shapeTable) uploadTable(gl, mesh.shapes);
    }
    uploadGeometry(gl, mesh);
    const white = new ImageData(new Uint8ClampedArray(4).fill(255), 1);
    this.#textures = [
      uploadImage(gl, white, [0, 0, 1]),
      ...images.map((image, index) => uploadImage(gl, image, mesh.samplers.subarray(3 * index))),
    ];
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {Picture} picture */
  draw(picture) {
    const { pose, view, shading, ground } = picture;
    const [gl, mesh, matrix] = [this.#gl, this.#mesh, viewMatrix(view)];
    const [size, backward] = [[gl.drawingBufferWidth, gl.drawingBufferHeight], matrix.slice(8, 11)];
    const outlineWidth = Math.max(1, Math.round(Math.min(...size) / 360));
    gl.polygonOffset(2 * Math.round(Math.SQRT1_2 * outlineWidth), 0);
    gl.colorMask(true, true, true, true);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.activeTexture(gl.TEXTURE0 + UNITS.poseTable);
    uploadTable(gl, pose);
    if (picture.vertices) gl.bufferSubData(gl.ARRAY_BUFFER, 0, picture.vertices);
    for (const { program, uniforms } of this.#programs) {
      gl.useProgram(program);
      gl.uniformMatrix4fv(uniforms.view, true, matrix);
      gl.uniform1f(uniforms.slope, view.slope);
      gl.uniform1i(uniforms.shading, SHADINGS.indexOf(shading));
      gl.uniform1i(uniforms.highlight, picture.highlight);
      gl.uniform1f(uniforms.outlineWidth, outlineWidth);
      if (ground) gl.uniform4fv(uniforms.ground, groundNumbers(ground, view, size[0] / size[1]));
    }

    const cast = mesh.solids.findIndex((pass, at) => at % RUN_NUMBERS === 0 && pass !== CAST);
    if (ground) {
      const draw = () => this.#drawRuns(mesh.solids.subarray(0, cast), ground.size);
      this.#shadows?.fill(UNITS.shadowMap, ground.size, draw);
    }
    this.#drawRuns(mesh.solids.subarray(cast), size);
    if (shading === "cel") this.#drawRuns(mesh.outlines, size);
    if (mesh.firstBlended < mesh.triangleMaterials.length) {
      this.#drawRuns(this.#uploadInOrder(blendedFromFarToNear(mesh, pose, backward)), size);
    }
    for (const { runs } of layersFromFarToNear(mesh, pose, backward)) this.#drawRuns(runs, size);
  }

  /**
   * Uploads the blended triangles in this order, and returns their runs.
   * @param {Int32Array} order
   */
  #uploadInOrder(order) {
    const { triangles, triangleMaterials, firstBlended } = this.#mesh;
    const sorted = new Int32Array(3 * order.length).map((_, i) => triangles[3 * order[Math.floor(i / 3)] + (i % 3)]);
    this.#gl.bufferSubData(this.#gl.ELEMENT_ARRAY_BUFFER, 12 * firstBlended, sorted);
    return blendedRuns(
      order.map((triangle) => triangleMaterials[triangle]),
      firstBlended,
    );
  }

  /**
   * @param {Int32Array} runs
   * @param {number[]} size The render target's width and height.
   */
  #drawRuns(runs, [width, height]) {
    const [gl, mesh] = [this.#gl, this.#mesh];
    gl.viewport(0, 0, width, height);
    for (let at = 0; at < runs.length; at += RUN_NUMBERS) {
      const [pass, material, first, count] = runs.subarray(at);
      const { program, uniforms } = this.#programs[STATES[pass].onFloor ? 1 : 0];
      if (pass !== runs[at - RUN_NUMBERS]) {
        gl.useProgram(program);
        gl.uniform2f(uniforms.picture, width, height);
        gl.uniform1i(uniforms.pass, pass);
        setState(gl, pass);
      }
      if (pass === CLEAR) gl.clear(gl.DEPTH_BUFFER_BIT);
      else if (STATES[pass].onFloor) gl.drawArrays(gl.TRIANGLES, 0, 3);
      else {
        const { words, texture, emissionTexture } = mesh.materials[material];
        gl.uniform1iv(uniforms.materialWords, words);
        for (const [unit, index] of [[UNITS.image, texture], [UNITS.emissionImage, emissionTexture]]) {
          gl.activeTexture(gl.TEXTURE0 + unit);
          gl.bindTexture(gl.TEXTURE_2D, this.#textures[index + 1]);
        }
        const copies = pass === OUTLINE ? OUTLINE_COPIES : 1;
        gl.drawElementsInstanced(gl.TRIANGLES, 3 * count, gl.UNSIGNED_INT, 12 * first, copies);
      }
    }
  }
}
