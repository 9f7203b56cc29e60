/** Draws a model with the desktop's shaders, in the same passes as csrc/gl/painter.c. */

import { viewMatrix } from "./camera.js";
import { blendedFromFarToNear } from "./sorting.js";
import { linkProgram, uploadGeometry, uploadImage, uploadTable } from "./upload.js";

/** @import { View } from "./camera.js" */

/**
 * @typedef {object} Mesh A `GpuMesh` of _rendering/gpu.py.
 * @property {string[]} shaders
 * @property {Float32Array} vertices
 * @property {Int32Array} spans
 * @property {Float32Array} shapes
 * @property {Int32Array} triangles
 * @property {Int32Array} triangleMaterials
 * @property {number} solidCount
 * @property {Float32Array} materials
 * @property {Int32Array} materialTextures
 * @property {ImageFile[]} images
 * @property {Int32Array} samplers
 */

/** @typedef {{content: Uint8Array<ArrayBuffer>, width: number, height: number}} ImageFile A PNG or a JPEG. */

/**
 * @typedef {object} Picture
 * @property {Float32Array} pose Three rows of each bone's matrix, and then the morph weights.
 * @property {View} view
 * @property {string} shading
 * @property {number} highlight A node, or -1.
 */

/** @typedef {{material: number, first: number, count: number}} Run Triangles that share a material. */

export const SHADINGS = ["flat", "smooth", "cel", "unlit"];
const [IMAGE_UNIT, SHAPE_UNIT, POSE_UNIT, EMISSION_UNIT] = [0, 1, 2, 3];
const MATERIAL_FLOATS = 12;
const OUTLINE_COPIES = 8;

/**
 * @param {Int32Array} materials Of each triangle.
 * @param {number} first The number of the first.
 */
function runsOf(materials, first) {
  /** @type {Run[]} */
  const runs = [];
  materials.forEach((material, index) => {
    if (material === materials[index - 1]) runs[runs.length - 1].count++;
    else runs.push({ material, first: first + index, count: 1 });
  });
  return runs;
}

/** Has the context to itself, so whatever it binds stays bound. */
export class Painter {
  #gl;
  #mesh;
  #uniforms;
  #textures;
  #solidRuns;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Mesh} mesh
   * @param {ImageBitmap[]} images
   */
  constructor(gl, mesh, images) {
    this.#gl = gl;
    this.#mesh = mesh;
    this.#solidRuns = runsOf(mesh.triangleMaterials.subarray(0, mesh.solidCount), 0);

    const program = linkProgram(gl, mesh.shaders);
    const names = ["view", "slope", "picture", "shading", "highlight", "outlining", "material"];
    this.#uniforms = Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));
    gl.useProgram(program);
    const units = { shapeTable: SHAPE_UNIT, poseTable: POSE_UNIT, emissionImage: EMISSION_UNIT, image: IMAGE_UNIT };
    for (const [name, unit] of Object.entries(units)) {
      gl.uniform1i(gl.getUniformLocation(program, name), unit);
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      if (unit === SHAPE_UNIT) uploadTable(gl, mesh.shapes);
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
  draw({ pose, view, shading, highlight }) {
    const [gl, uniforms, matrix] = [this.#gl, this.#uniforms, viewMatrix(view)];
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.activeTexture(gl.TEXTURE0 + POSE_UNIT);
    uploadTable(gl, pose);
    gl.uniformMatrix4fv(uniforms.view, true, matrix);
    gl.uniform1f(uniforms.slope, view.slope);
    gl.uniform2f(uniforms.picture, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.uniform1i(uniforms.shading, SHADINGS.indexOf(shading));
    gl.uniform1i(uniforms.highlight, highlight);

    this.#drawRuns(this.#solidRuns, false);
    if (shading === "cel") this.#drawRuns(this.#solidRuns, true);
    if (this.#mesh.solidCount < this.#mesh.triangleMaterials.length) {
      this.#drawBlended(blendedFromFarToNear(this.#mesh, pose, matrix.slice(8, 11)));
    }
  }

  /** @param {Int32Array} order */
  #drawBlended(order) {
    const gl = this.#gl;
    const { triangles, triangleMaterials, solidCount } = this.#mesh;
    const sorted = new Int32Array(3 * order.length).map((_, i) => triangles[3 * order[Math.floor(i / 3)] + (i % 3)]);
    const materials = order.map((triangle) => triangleMaterials[triangle]);
    gl.bufferSubData(gl.ELEMENT_ARRAY_BUFFER, 12 * solidCount, sorted);
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.#drawRuns(runsOf(materials, solidCount), false);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /**
   * @param {Run[]} runs
   * @param {boolean} outlining
   */
  #drawRuns(runs, outlining) {
    const [gl, mesh] = [this.#gl, this.#mesh];
    gl.uniform1i(this.#uniforms.outlining, Number(outlining));
    for (const { material, first, count } of runs) {
      gl.uniform4fv(this.#uniforms.material, mesh.materials, MATERIAL_FLOATS * material, MATERIAL_FLOATS);
      [IMAGE_UNIT, EMISSION_UNIT].forEach((unit, slot) => {
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(gl.TEXTURE_2D, this.#textures[mesh.materialTextures[2 * material + slot] + 1]);
      });
      gl.drawElementsInstanced(gl.TRIANGLES, 3 * count, gl.UNSIGNED_INT, 12 * first, outlining ? OUTLINE_COPIES : 1);
    }
  }
}
