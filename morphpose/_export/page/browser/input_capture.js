/**
 * Decides whether the page captures wheel and touch input. In an iframe, these scroll the surrounding article
 * until the reader clicks or taps the figure.
 */

export class InputCapture {
  isCapturing = true;
  #stage;
  #onChange;

  /**
   * @param {HTMLElement} stage
   * @param {() => void} onChange
   */
  constructor(stage, onChange) {
    this.#stage = stage;
    this.#onChange = onChange;
    addEventListener("keyup", ({ key }) => key === "Tab" && this.#onFocus(true));
    addEventListener("pointerdown", () => this.#onFocus(false), { capture: true });
    if (window.parent === window) return;

    this.isCapturing = false;
    stage.classList.add("passive");
    stage.addEventListener("click", () => {
      stage.focus({ preventScroll: true });
      this.#set(true);
    });
    stage.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.#set(false));
    addEventListener("blur", () => this.#set(false));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#set(false));
    // Release the input once the figure is mostly out of view, or it would trap a reader who scrolls back past it.
    new IntersectionObserver(([{ intersectionRatio }]) => intersectionRatio < 0.5 && this.#set(false), {
      threshold: 0.5,
    }).observe(stage);
  }

  /** @param {boolean} byKeyboard Whether the focus came by Tab, which shows a focus ring. */
  #onFocus(byKeyboard) {
    this.#stage.classList.toggle("keyboard-focus", byKeyboard);
    if (byKeyboard && document.activeElement === this.#stage) document.body.scrollIntoView({ block: "nearest" });
    this.#onChange();
  }

  /** @param {boolean} isCapturing */
  #set(isCapturing) {
    this.isCapturing = isCapturing;
    this.#stage.classList.toggle("passive", !isCapturing);
    this.#onChange();
  }
}
