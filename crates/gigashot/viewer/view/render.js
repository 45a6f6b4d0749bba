// Starts a render, shows its tiles as they arrive, and cancels it.

import { byId, canvas, contextOf, sentence } from "./dom.js";
import { ask } from "./server.js";

const POLL_MS = 200;

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export class Render {
  #onEnd;
  /** Whether the frame still shows the shot that is being rendered. */
  #isWatched = false;
  #isRunning = false;

  /** @param {() => object} order Gives the flags and the format. @param {() => void} onEnd */
  constructor(order, onEnd) {
    this.#onEnd = onEnd;
    byId("render").addEventListener("click", () => {
      this.#isWatched = true;
      this.#follow(ask("render", order()));
    });
    byId("cancel").addEventListener("click", () => ask("cancel", {}).catch((error) => this.tell(error.message, true)));
    // The page may have been reloaded during a render.
    ask("progress").then((reply) => (reply.caption.state === "running" ? this.#follow(Promise.resolve(reply)) : undefined));
  }

  /** The shot has changed. A render goes on, but its tiles no longer fit the frame. */
  lookAway() {
    this.#isWatched = false;
    canvas("tiles").hidden = true;
    this.tell("");
  }

  /** Sets the line above the button, unless a render needs it. @param {string} text */
  tell(text, isFailure = false) {
    if (!this.#isRunning) Object.assign(byId("outcome"), { textContent: sentence(text), className: isFailure ? "failed" : "" });
  }

  /** @param {ReturnType<typeof ask>} first */
  async #follow(first) {
    if (this.#isRunning) return;
    this.#setRunning(true);
    let reply = await first.catch(failure);
    for (; reply.caption.state === "running"; reply = await ask("progress").catch(failure)) {
      this.#show(reply.caption, reply.bytes);
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
    this.#setRunning(false);
    canvas("tiles").hidden = true;
    const { state, file, length, seconds, error } = reply.caption;
    if (state === "done") this.tell(`Wrote ${file}${length ? ` (${length})` : ""} in ${duration(seconds)}.`);
    else this.tell(error ?? "The render was cancelled.", Boolean(error));
    this.#onEnd();
  }

  /** @param {boolean} isRunning */
  #setRunning(isRunning) {
    const hadFocus = document.activeElement === byId(isRunning ? "render" : "cancel");
    [this.#isRunning, byId("idle").hidden, byId("running").hidden] = [isRunning, isRunning, !isRunning];
    // A screen reader would otherwise read out every step.
    byId("outcome").ariaBusy = String(isRunning);
    if (hadFocus) byId(isRunning ? "cancel" : "render").focus();
  }

  /** @param {{ done: number, seconds: number, size: number[] }} caption @param {Uint8Array} bytes */
  #show({ done, seconds, size: [width, height] }, bytes) {
    const left = seconds > 1 && done > 0 ? `, about ${duration((seconds * (1 - done)) / done)} left` : "";
    Object.assign(byId("outcome"), { textContent: `Rendering: ${Math.floor(100 * done)}%${left}`, className: "" });
    Object.assign(byId("progress"), { value: done });
    const tiles = Object.assign(canvas("tiles"), { width, height, hidden: !this.#isWatched });
    contextOf(tiles).putImageData(new ImageData(new Uint8ClampedArray(bytes), width, height), 0, 0);
  }
}

/** @param {Error} error @returns {Awaited<ReturnType<typeof ask>>} */
function failure(error) {
  return { caption: { state: "failed", error: error.message }, bytes: new Uint8Array() };
}
