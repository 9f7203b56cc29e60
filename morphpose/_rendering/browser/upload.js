/** Uploads the shaders, the geometry, the tables and the images to a WebGL context. */

import { VERTEX_FLOATS } from "./sorting.js";

/** @import { ImageFile, Mesh } from "./painter.js" */

const TABLE_WIDTH = 2048;
const ATTRIBUTE_WIDTHS = [3, 3, 2, 4]; // position, normal, UV, colour

/**
 * @param {WebGL2RenderingContext} gl
 * @param {string[]} sources The vertex shader and the fragment shader.
 */
export function linkProgram(gl, sources) {
  const program = gl.createProgram();
  const logs = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, index) => {
    const shader = gl.createShader(type);
    if (!shader) return "";
    gl.shaderSource(shader, `#version 300 es\n${sources[index]}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return gl.getShaderInfoLog(shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(`the shaders were refused: ${logs.join("")}${gl.getProgramInfoLog(program)}`);
  }
  return program;
}

/**
 * Uploads the vertices and the triangles, and leaves their buffers bound.
 * @param {WebGL2RenderingContext} gl
 * @param {Mesh} mesh
 */
export function uploadGeometry(gl, mesh) {
  /** @type {(target: GLenum, numbers: ArrayBufferView) => void} */
  const upload = (target, numbers) => {
    gl.bindBuffer(target, gl.createBuffer());
    gl.bufferData(target, numbers, gl.STATIC_DRAW);
  };
  upload(gl.ARRAY_BUFFER, mesh.spans);
  gl.enableVertexAttribArray(ATTRIBUTE_WIDTHS.length);
  gl.vertexAttribIPointer(ATTRIBUTE_WIDTHS.length, 4, gl.INT, 0, 0);
  upload(gl.ARRAY_BUFFER, mesh.vertices);
  let offset = 0;
  ATTRIBUTE_WIDTHS.forEach((width, location) => {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, width, gl.FLOAT, false, 4 * VERTEX_FLOATS, 4 * offset);
    offset += width;
  });
  upload(gl.ELEMENT_ARRAY_BUFFER, mesh.triangles);
}

/**
 * Fills the bound texture, as `as_table` in _rendering/gpu.py lays it out.
 * @param {WebGL2RenderingContext} gl
 * @param {Float32Array} numbers
 */
export function uploadTable(gl, numbers) {
  const texels = Math.max(1, Math.ceil(numbers.length / 4));
  const [width, height] = [Math.min(texels, TABLE_WIDTH), Math.ceil(texels / TABLE_WIDTH)];
  if (height > TABLE_WIDTH && height > gl.getParameter(gl.MAX_TEXTURE_SIZE)) {
    throw new Error("its morphs and skin are too large for this device");
  }
  const table = new Float32Array(4 * width * height);
  table.set(numbers);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, table);
}

/**
 * Decodes an image with no colour conversion, and shrinks it if it is larger than the device allows.
 * @param {ImageFile} image
 * @param {number} longestSide
 */
export function decodeImage({ content, width, height }, longestSide) {
  // Firefox corrupts a translucent image that it resizes, even to the same size, so resize only when necessary.
  const [resizeWidth, resizeHeight] = [width, height].map((side) => Math.min(side, longestSide));
  return createImageBitmap(new Blob([content]), {
    premultiplyAlpha: "none",
    colorSpaceConversion: "none",
    ...(Math.max(width, height) > longestSide && { resizeWidth, resizeHeight, resizeQuality: "high" }),
  });
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {TexImageSource} image
 * @param {Iterable<number>} sampler A row of `GpuMesh.samplers`.
 */
export function uploadImage(gl, image, [wrapU, wrapV, nearest]) {
  const wraps = [gl.REPEAT, gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT];
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wraps[wrapU]);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wraps[wrapV]);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, nearest ? gl.NEAREST : gl.LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
  gl.generateMipmap(gl.TEXTURE_2D);
  return texture;
}
