/** The texture that shadows are cast into. */

export class ShadowMap {
  #gl;
  #texture;
  #target;
  #size = "";

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    if (!gl.getExtension("EXT_color_buffer_float") && !gl.getExtension("EXT_color_buffer_half_float")) {
      throw new Error("this device can't draw shadows");
    }
    this.#gl = gl;
    this.#texture = gl.createTexture();
    this.#target = gl.createFramebuffer();
  }

  /**
   * Calls `draw` to fill the map, and leaves it bound to `unit` with a second mipmap level for the floor.
   * @param {number} unit
   * @param {number[]} size
   * @param {() => void} draw
   */
  fill(unit, size, draw) {
    const gl = this.#gl;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#target);
    if (this.#size !== String(size)) this.#resize(size);
    gl.bindTexture(gl.TEXTURE_2D, null); // a texture can't be sampled while it is the render target
    gl.clear(gl.COLOR_BUFFER_BIT);
    draw();
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, this.#texture);
    gl.generateMipmap(gl.TEXTURE_2D);
  }

  /** @param {number[]} size */
  #resize(size) {
    const gl = this.#gl;
    this.#size = String(size);
    gl.deleteTexture(this.#texture);
    this.#texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.#texture);
    gl.texStorage2D(gl.TEXTURE_2D, 2, gl.RGBA16F, size[0], size[1]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.#texture, 0);
  }
}
