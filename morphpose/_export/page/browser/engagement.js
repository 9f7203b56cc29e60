/** In an iframe, the wheel and the fingers are the article's until the reader turns to the figure. */

export class Engagement {
  isEngaged = true;
  #stage;
  #onChange;

  /**
   * @param {HTMLElement} stage
   * @param {() => void} onChange
   */
  constructor(stage, onChange) {
    this.#stage = stage;
    this.#onChange = onChange;
    addEventListener("keyup", ({ key }) => key === "Tab" && this.#note(true));
    addEventListener("pointerdown", () => this.#note(false), { capture: true });
    if (window.parent === window) return;

    this.isEngaged = false;
    stage.classList.add("passive");
    stage.addEventListener("click", () => {
      stage.focus({ preventScroll: true });
      this.#set(true);
    });
    stage.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.#set(false));
    addEventListener("blur", () => this.#set(false));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#set(false));
    // It lets go once it is mostly scrolled away, or a reader who came back to it would be caught.
    new IntersectionObserver(([{ intersectionRatio }]) => intersectionRatio < 0.5 && this.#set(false), {
      threshold: 0.5,
    }).observe(stage);
  }

  /** @param {boolean} isTyped Whether the keyboard brought the focus here. */
  #note(isTyped) {
    this.#stage.classList.toggle("typed", isTyped);
    if (isTyped && document.activeElement === this.#stage) document.body.scrollIntoView({ block: "nearest" });
    this.#onChange();
  }

  /** @param {boolean} isEngaged */
  #set(isEngaged) {
    this.isEngaged = isEngaged;
    this.#stage.classList.toggle("passive", !isEngaged);
    this.#onChange();
  }
}
