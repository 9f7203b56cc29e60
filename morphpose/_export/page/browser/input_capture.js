/**
 * Decides whether the page captures the wheel, touch and the keyboard. In an iframe, these scroll the surrounding
 * article until the reader clicks or taps the figure, or tabs to it.
 */

export class InputCapture {
  isCapturing = true;
  takesKeys = true;
  isInSight = true;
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

    this.isCapturing = this.takesKeys = false;
    stage.classList.add("passive");
    stage.addEventListener("click", () => {
      stage.focus({ preventScroll: true });
      this.#set(true);
    });
    document.documentElement.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType !== "touch" && this.isCapturing) this.#release();
    });
    addEventListener("blur", () => this.#set(false));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#release());
    // Let go once the figure is mostly out of view, or it would trap a reader who scrolls back past it.
    let before = 0;
    new IntersectionObserver(
      (entries) => {
        const { intersectionRatio, isIntersecting } = entries[entries.length - 1];
        if (intersectionRatio < Math.min(before, 0.5)) this.#release();
        [before, this.isInSight] = [intersectionRatio, isIntersecting];
        onChange();
      },
      { threshold: [0, 0.25, 0.5] },
    ).observe(stage);
  }

  /** @param {boolean} byKeyboard Whether the focus came by Tab, which shows a focus ring. */
  #onFocus(byKeyboard) {
    this.takesKeys ||= byKeyboard;
    this.#stage.classList.toggle("keyboard-focus", byKeyboard);
    if (byKeyboard && document.activeElement === this.#stage) document.body.scrollIntoView({ block: "nearest" });
    this.#onChange();
  }

  /** Gives the focus back too, since a menu would go on taking the arrows, and Space never scrolls out of a frame. */
  #release() {
    this.#set(false);
    if (!document.hasFocus()) return;
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    window.parent.focus();
  }

  /** @param {boolean} isCapturing */
  #set(isCapturing) {
    this.isCapturing = this.takesKeys = isCapturing;
    this.#stage.classList.toggle("passive", !isCapturing);
    this.#onChange();
  }
}
