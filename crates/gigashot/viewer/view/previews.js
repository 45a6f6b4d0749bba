// Keeps a canvas showing the shot: quick previews while it changes, then the true picture.

import { byId, canvas, complain, contextOf } from "./dom.js";
import { Overtaken, ask } from "./server.js";

/**
 * @typedef {object} Caption What the server says of a shot.
 * @property {number[]} size
 * @property {import("./orbit.js").Camera} camera
 * @property {string} command
 * @property {string} output
 * @property {string | null} fault Why that output cannot be written.
 * @property {string[]} [warnings] Known only from a true picture.
 */

const QUICK_SIDE = 960;
const QUICK_AREA = 960 * 540;
/** The server's last step of haste. Further ones shrink the preview. */
const [ROUGHEST, MOST_HASTE] = [4, 7];
/** The last step that keeps shadows, which a change of light has to show. */
const WITH_SHADOWS = 1;
const [SLOW_MS, FAST_MS, REST_MS] = [66, 28, 140];

/** Sends `caption` for each preview of the shot as it now stands. */
export class Previews extends EventTarget {
  #order;
  /** Counts changes to the shot. */
  #version = 0;
  /** @type {number | null} Of the picture on the canvas. */
  #shown = null;
  #isMove = false;
  #isAsking = false;
  #haste = 1;
  /** Slow previews in a row, or fast ones as a negative number. */
  #streak = 0;
  #sharpMs = Infinity;
  #rest = 0;
  #size = [16, 9];

  /** @param {() => object} order Gives the flags and the format. */
  constructor(order) {
    super();
    this.#order = order;
    new ResizeObserver(() => {
      this.#layOut();
      if (this.#shown !== null) this.#sharpenSoon();
    }).observe(byId("room"));
  }

  /** @param {boolean} isMove Whether only the camera has changed. */
  async refresh(isMove) {
    [this.#version, this.#isMove] = [this.#version + 1, isMove];
    clearTimeout(this.#rest);
    byId("busy").classList.add("on");
    byId("frame").dataset.quality = "stale";
    if (this.#isAsking) return;
    this.#isAsking = true;
    try {
      let isSharp = false;
      // One at a time, and always the newest.
      for (let asked = -1; asked !== this.#version; ) {
        [asked, isSharp] = [this.#version, this.#sharpMs < SLOW_MS];
        await (isSharp ? this.#sharp() : this.#quick()).catch((error) => {
          if (asked === this.#version) throw error;
        });
      }
      if (!isSharp) this.#sharpenSoon();
    } catch (error) {
      this.#fail(error);
    }
    this.#isAsking = false;
  }

  /** Sends a fresh caption for the same picture. */
  async describe() {
    const order = structuredClone(this.#order());
    const reply = await ask("describe", order).catch(() => null);
    if (reply && this.#stands(order)) this.dispatchEvent(new CustomEvent("caption", { detail: reply.caption }));
  }

  /** Whether nothing has changed since an order was made. @param {object} order */
  #stands(order) {
    return JSON.stringify(order) === JSON.stringify(this.#order());
  }

  #sharpenSoon() {
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => {
      const version = this.#version;
      this.#sharp().catch((error) => version === this.#version && this.#fail(error));
    }, REST_MS);
  }

  /** @param {unknown} error */
  #fail(error) {
    if (error instanceof Overtaken) return this.#sharpenSoon();
    byId("busy").classList.remove("on");
    complain(error);
    this.dispatchEvent(new CustomEvent("caption", { detail: null }));
  }

  #room() {
    const { clientWidth, clientHeight } = byId("room");
    return [clientWidth, clientHeight].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  }

  async #sharp() {
    this.#sharpMs = (await this.#fetch({ within: this.#room() }, "sharp")).elapsed;
  }

  async #quick() {
    const [haste, isMove] = [this.#haste, this.#isMove];
    const [long, short] = [Math.max(...this.#size), Math.min(...this.#size)];
    const side = Math.min(QUICK_SIDE, Math.sqrt((QUICK_AREA * long) / short)) * 0.75 ** Math.max(0, haste - ROUGHEST);
    const within = this.#room().map((room) => Math.round(Math.min(room, side)));
    const { elapsed, drawing } = await this.#fetch({ within, haste: isMove ? haste : Math.min(haste, WITH_SHADOWS) }, "quick");
    if (!isMove) return;
    // The first preview at a new scale also pays for its draft, so one slow one proves nothing, unless its drawing was.
    this.#streak = elapsed > SLOW_MS ? Math.max(0, this.#streak) + 1 : elapsed < FAST_MS ? Math.min(0, this.#streak) - 1 : 0;
    const step = this.#streak >= 3 || drawing > 1.5 * SLOW_MS ? 1 : this.#streak <= -8 ? -1 : 0;
    if (step) [this.#haste, this.#streak] = [Math.max(0, Math.min(MOST_HASTE, haste + step)), 0];
  }

  /** Returns the milliseconds that the server took, in all and to draw. Decoding overlaps the next request. @param {object} wish @param {string} quality */
  async #fetch(wish, quality) {
    const [version, start, order] = [this.#version, performance.now(), structuredClone(this.#order())];
    const { caption, bytes } = await ask("preview", { ...order, ...wish });
    createImageBitmap(new Blob([bytes])).then((image) => {
      const rank = version + (quality === "sharp" ? 0.5 : 0);
      if (rank >= (this.#shown ?? 0)) {
        [this.#shown, this.#size] = [rank, caption.size];
        this.#draw(image);
        if (version === this.#version) this.#announce(caption, quality);
        // Another format changes the caption, though not the picture.
        if (version === this.#version && !this.#stands(order)) this.describe();
      }
      image.close();
    }, complain);
    return { elapsed: performance.now() - start, drawing: Number(caption.milliseconds) };
  }

  /** @param {ImageBitmap} image */
  #draw(image) {
    const preview = canvas("preview");
    [preview.width, preview.height] = [image.width, image.height];
    contextOf(preview).drawImage(image, 0, 0);
    this.#layOut();
  }

  /** @param {Caption} caption @param {string} quality */
  #announce(caption, quality) {
    complain(null);
    byId("frame").dataset.quality = quality;
    byId("busy").classList.toggle("on", quality !== "sharp");
    this.dispatchEvent(new CustomEvent("caption", { detail: caption }));
  }

  /** Gives the frame the picture's shape, in whole pixels of the screen. */
  #layOut() {
    const [room, frame] = [this.#room(), byId("frame")];
    const scale = Math.min(room[0] / this.#size[0], room[1] / this.#size[1]);
    const [width, height] = this.#size.map((side) => `${Math.max(1, Math.round(side * scale)) / devicePixelRatio}px`);
    Object.assign(frame.style, { width, height });
    frame.hidden = this.#shown === null;
  }
}
