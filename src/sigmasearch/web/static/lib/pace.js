// Keeps a double tap, a bouncing key or a run of presses from answering an item that nobody has seen.

// Nobody sees an item and answers it sooner than this.
const GLANCE_MS = 250;

export const afterPaint = (action) => requestAnimationFrame(() => setTimeout(action));

export class Pace {
  #opensAt = Infinity;
  #closings = 0;
  #timer;
  #onChange;

  /** `onChange(open)` is called whenever answers start or stop being accepted. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  close() {
    clearTimeout(this.#timer);
    this.#closings += 1;
    this.#opensAt = Infinity;
    this.#onChange(false);
  }

  /** Accept answers once what was just drawn has been on screen for a glance. */
  openAfterPaint() {
    this.close();
    const closings = this.#closings;
    afterPaint(() => closings === this.#closings && this.#openSoon());
  }

  /** Start the wait again, unless closed. */
  delay() {
    if (this.#opensAt < Infinity) this.#openSoon();
  }

  /** Whether to act on an input event. A refused one restarts the wait, so no run of presses gets through. */
  admits(event) {
    // The event's own time, since a busy page may handle a press long after it was made.
    if (event.timeStamp >= this.#opensAt) return true;
    this.delay();
    return false;
  }

  #openSoon() {
    this.close();
    this.#opensAt = performance.now() + GLANCE_MS;
    this.#timer = setTimeout(() => this.#onChange(true), GLANCE_MS + 5);
  }
}
