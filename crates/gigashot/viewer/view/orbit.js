// Moves the camera by pointer, wheel and keys, and writes it down as `--eye`, `--target` and `--fov`.

import { withShape } from "./flags.js";
import { ask } from "./server.js";

/**
 * @typedef {number[]} Vector
 * @typedef {{ eye: Vector, target: Vector, fov: number, ortho: boolean }} Camera
 */

/** Any closer to the vertical, rounding the coordinates would spin the picture. */
const STEEPEST = (89 * Math.PI) / 180;
const RADIANS_A_PIXEL = 0.005;

const plus = (/** @type {Vector} */ a, /** @type {Vector} */ b, times = 1) => a.map((value, axis) => value + times * b[axis]);
const dot = (/** @type {Vector} */ a, /** @type {Vector} */ b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (/** @type {Vector} */ [a, b, c], /** @type {Vector} */ [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const scaled = (/** @type {Vector} */ a, /** @type {number} */ times) => a.map((value) => value * times);

export class Orbit {
  /** @type {Camera | null} Unknown until the first preview. */
  camera = null;
  /** The picture's width and height. */
  shape = [16, 9];
  #flags;
  #up;
  #frame;

  /** @param {HTMLElement} stage @param {HTMLElement} frame @param {import("./flags.js").Flags} flags @param {Vector} up */
  constructor(stage, frame, flags, up) {
    this.#flags = flags;
    this.#up = up;
    this.#frame = frame;
    this.#followPointers(stage);
    this.#followWheel(stage);
    this.#followKeys(stage);
  }

  /** Takes over from whatever camera the flags name. @param {Partial<Camera>} change */
  place(change) {
    if (!this.camera) return;
    const camera = { ...this.camera, ...change };
    const { distance, span } = this.#axes(camera);
    // Past these, doubles no longer tell the eye from the target.
    if (!(distance > 1e-10 * Math.hypot(...camera.target) && distance > 1e-12 && distance < 1e24)) return;
    this.camera = camera;
    const decimals = Math.min(20, Math.max(0, Math.ceil(-Math.log10(Math.min(distance, span) * 2e-4))));
    const [eye, target] = [camera.eye, camera.target].map((point) => point.map((at) => Number(at.toFixed(decimals))).join(","));
    const size = withShape(this.#flags.get("size") ?? "", this.shape);
    const fov = String(Number(camera.fov.toPrecision(4)));
    this.#flags.set({ size, camera: false, view: false, orbit: false, eye, target, fov, ortho: camera.ortho }, true);
  }

  /** `span` is the height that the picture covers at the target. @param {Camera} camera */
  #axes({ eye, target, fov }) {
    const distance = Math.hypot(...plus(eye, target, -1));
    const back = scaled(plus(eye, target, -1), 1 / distance);
    const level = cross(this.#up, back);
    const right = Math.hypot(...level) > 1e-9 ? scaled(level, 1 / Math.hypot(...level)) : [1, 0, 0];
    return { distance, back, right, upward: cross(back, right), span: 2 * distance * Math.tan((fov * Math.PI) / 360) };
  }

  /** @param {number} across @param {number} down In pixels of dragging. */
  #turn(across, down) {
    if (!this.camera) return;
    const { distance, back, right } = this.#axes(this.camera);
    const height = Math.asin(Math.max(-1, Math.min(1, dot(back, this.#up)))) + down * RADIANS_A_PIXEL;
    const [elevation, turn] = [Math.max(-STEEPEST, Math.min(STEEPEST, height)), -across * RADIANS_A_PIXEL];
    const level = plus(scaled(cross(right, this.#up), Math.cos(turn)), right, Math.sin(turn));
    this.place({ eye: plus(this.camera.target, plus(scaled(level, Math.cos(elevation)), this.#up, Math.sin(elevation)), distance) });
  }

  /** @param {Vector} step */
  #shift(step) {
    if (this.camera) this.place({ eye: plus(this.camera.eye, step), target: plus(this.camera.target, step) });
  }

  /** The step in the world for one on the screen, at the target's distance. @param {Camera} camera @param {number} across @param {number} down */
  #step(camera, across, down) {
    const { right, upward, span } = this.#axes(camera);
    return scaled(plus(scaled(right, across), upward, -down), span / this.#frame.clientHeight);
  }

  /** @param {number} across @param {number} down */
  #pan(across, down) {
    if (this.camera) this.#shift(this.#step(this.camera, -across, -down));
  }

  /** Scales the distance to a point, which stays where it is in the picture. @param {number} factor @param {Vector} [about] */
  #dolly(factor, about = this.camera?.target) {
    if (!this.camera || !about) return;
    const [eye, target] = [this.camera.eye, this.camera.target].map((point) => plus(about, plus(point, about, -1), factor));
    this.place({ eye, target });
  }

  /** The point of the scene under the pointer, or else one as far away as the target. @param {MouseEvent} event */
  async #pick({ clientX, clientY }) {
    const { left, top, width, height } = this.#frame.getBoundingClientRect();
    const at = [(clientX - left) / width, (clientY - top) / height];
    if (!this.camera || at.some((share) => share < 0 || share > 1)) return undefined;
    const beside = plus(this.camera.target, this.#step(this.camera, (at[0] - 0.5) * width, (at[1] - 0.5) * height));
    const reply = await ask("pick", { flags: this.#flags.list, at }).catch(() => null);
    return /** @type {Vector} */ (reply?.caption.point ?? beside);
  }

  /** @param {HTMLElement} stage */
  #followPointers(stage) {
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    const grip = () => {
      const [a, b = a] = pointers.values();
      return [(a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY)];
    };
    stage.addEventListener("pointerdown", (event) => {
      stage.setPointerCapture(event.pointerId);
      stage.classList.remove("by-keys");
      pointers.set(event.pointerId, event);
    });
    stage.addEventListener("pointermove", (event) => {
      if (!pointers.has(event.pointerId)) return;
      const before = grip();
      pointers.set(event.pointerId, event);
      const after = grip();
      const [across, down] = plus(after, before, -1);
      if (!across && !down) return;
      if (pointers.size > 1 || event.shiftKey || event.buttons > 1) this.#pan(across, down);
      else this.#turn(across, down);
      if (before[2] && after[2]) this.#dolly(before[2] / after[2]);
    });
    stage.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
    stage.addEventListener("dblclick", async (event) => {
      const point = await this.#pick(event);
      if (!point || !this.camera) return;
      // The point comes to the middle at the distance that it has, and becomes the pivot.
      const { back, distance } = this.#axes(this.camera);
      const depth = this.camera.ortho ? distance : dot(back, plus(this.camera.eye, point, -1));
      this.place({ eye: plus(point, back, depth), target: point });
    });
  }

  /** @param {HTMLElement} stage */
  #followWheel(stage) {
    /** @type {{ event: WheelEvent, point: Promise<Vector | undefined> } | null} */
    let last = null;
    const onWheel = async (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const isSame = last && event.timeStamp - last.event.timeStamp < 400 && Math.hypot(event.x - last.event.x, event.y - last.event.y) < 4;
      last = { event, point: last && isSame ? last.point : this.#pick(event) };
      // A pinch on a trackpad comes as small turns of the wheel with Control held.
      const pixels = event.deltaY * (event.deltaMode ? 33 : 1) * (event.ctrlKey ? 4 : 1);
      this.#dolly(2 ** Math.max(-0.5, Math.min(0.5, pixels / 500)), await last.point);
    };
    stage.addEventListener("wheel", onWheel, { passive: false });
  }

  /** @param {HTMLElement} stage */
  #followKeys(stage) {
    /** @type {Record<string, number[]>} */
    const arrows = { arrowleft: [20, 0], arrowright: [-20, 0], arrowup: [0, 20], arrowdown: [0, -20] };
    stage.addEventListener("keyup", ({ key }) => key === "Tab" && stage.classList.add("by-keys"));
    stage.addEventListener("keydown", (event) => {
      if (!this.camera || event.ctrlKey || event.metaKey || event.altKey) return;
      const [key, { back, right, distance }] = [event.key.toLowerCase(), this.#axes(this.camera)];
      const fly = (/** @type {Vector} */ along, /** @type {number} */ sign) => () => this.#shift(scaled(along, (sign * distance) / 25));
      /** @type {Record<string, () => void>} */
      const actions = {
        ...{ w: fly(back, -1), s: fly(back, 1), a: fly(right, -1), d: fly(right, 1) },
        ...{ "+": () => this.#dolly(0.85), "=": () => this.#dolly(0.85), "-": () => this.#dolly(1 / 0.85) },
      };
      if (arrows[key] && event.shiftKey) this.#pan(arrows[key][0], arrows[key][1]);
      else if (arrows[key]) this.#turn(arrows[key][0], arrows[key][1]);
      else if (actions[key]) actions[key]();
      else return;
      event.preventDefault();
    });
  }
}
