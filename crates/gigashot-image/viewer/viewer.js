// Pans and zooms an XYZ pyramid on a canvas. Image coordinates are pixels of the full resolution, from its top-left
// corner; screen coordinates are CSS pixels from the viewer's.

/**
 * @typedef {object} Pyramid What `gigashot.json` holds.
 * @property {number} width
 * @property {number} height
 * @property {number} tile_size
 * @property {number} max_zoom
 * @property {string} format
 * @property {boolean} transparent
 * @property {number[][]} empty The `[z, x, y]` of tiles that do not exist, nor any under them.
 * @property {HTMLCanvasElement} [preview] The whole picture, small. Given where tiles are drawn on demand, and are dear.
 *
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ x: number, y: number, scale: number }} View The image point at the centre; screen pixels an image pixel.
 * @typedef {(z: number, x: number, y: number) => string} TileAddress
 * @typedef {{ image: HTMLImageElement, readyAt: number | null }} CachedTile
 */

const GREATEST_SCALE = 8;
const [LOADS_AT_ONCE, DEAR_LOADS_AT_ONCE] = [12, 3];
const CACHED_PIXELS = 48e6;
const [EASE_MS, GLIDE_MS, FADE_MS] = [70, 220, 140];

const icon = (/** @type {string} */ path) => `<svg viewBox="0 0 20 20" aria-hidden="true"><path d="${path}"/></svg>`;
const MARKUP = `<style>
  :host { display: block; position: relative; width: 100%; height: 100%; overflow: hidden; background: #16181d; }
  canvas { position: absolute; width: 100%; height: 100%; outline: none; cursor: grab; touch-action: none; }
  canvas:active { cursor: grabbing; }
  nav { position: absolute; right: max(16px, env(safe-area-inset-right)); bottom: max(16px, env(safe-area-inset-bottom));
    display: flex; padding: 4px; border-radius: 12px; background: #1d2027e6; user-select: none;
    box-shadow: 0 0 0 1px #ffffff1f, 0 4px 16px #0005; }
  button { display: grid; place-items: center; min-width: 34px; height: 34px; padding: 0; border: 0; border-radius: 8px;
    background: none; color: #e8eaee; font: 500 13px system-ui, sans-serif; font-variant-numeric: tabular-nums;
    cursor: pointer; touch-action: manipulation; }
  button[name=actual] { min-width: 58px; }
  button[hidden] { display: none; }
  button[aria-disabled=true] { color: #e8eaee55; cursor: default; }
  button:focus-visible { outline: 2px solid #8ab4ff; outline-offset: -2px; }
  hr { margin: 8px 4px; border: 0; border-left: 1px solid #ffffff26; }
  svg { width: 20px; fill: none; stroke: currentColor; stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round; }
  @media (hover: hover) { button:hover:not([aria-disabled=true]) { background: #ffffff1a; } }
  @media (pointer: coarse) { button { min-width: 44px; height: 44px; } }
</style>
<canvas tabindex="0" role="img" aria-label="Zoomable picture. Arrow keys pan, plus and minus zoom, 0 shows it all."></canvas>
<slot></slot>
<nav aria-label="View">
  <button name="out" title="Zoom out (-)">${icon("M5 10h10")}</button>
  <button name="actual" title="Actual pixels (1)"></button>
  <button name="in" title="Zoom in (+)">${icon("M5 10h10M10 5v10")}</button>
  <hr>
  <button name="fit" title="Whole picture (0)">${icon("M3.5 4.5h13v11h-13zM4 14l4-4.5 3 3 2-2 3 3")}</button>
  <button name="full" title="Full screen (F)">${icon("M4 8V4h4M12 4h4v4M16 12v4h-4M8 16H4v-4")}</button>
</nav>`;

const clamp = (/** @type {number} */ value, /** @type {number} */ low, /** @type {number} */ high) =>
  Math.max(low, Math.min(high, value));

/** Loads the tiles of one pyramid, and keeps those seen most recently. */
class Tiles {
  /** @type {Map<string, CachedTile>} Least recently used first. */
  #cache = new Map();
  /** @type {Set<string>} */
  #loading = new Set();
  #empty;
  #address;
  #capacity;
  #onLoad;
  #isDear;

  /** @param {Pyramid} pyramid @param {TileAddress} address @param {() => void} onLoad */
  constructor(pyramid, address, onLoad) {
    this.#empty = new Set(pyramid.empty.map(String));
    this.#address = address;
    this.#capacity = CACHED_PIXELS / pyramid.tile_size ** 2;
    this.#onLoad = onLoad;
    this.#isDear = Boolean(pyramid.preview);
  }

  /** Whether a tile within the image is stored. @param {number} z @param {number} x @param {number} y */
  exists(z, x, y) {
    for (let up = 0; up <= z; up++) if (this.#empty.has(`${z - up},${x >> up},${y >> up}`)) return false;
    return true;
  }

  /** A tile that is ready to draw. @param {number} z @param {number} x @param {number} y */
  get(z, x, y) {
    const key = `${z},${x},${y}`;
    const tile = this.#cache.get(key);
    if (!tile) return null;
    this.#cache.delete(key);
    this.#cache.set(key, tile);
    return tile.readyAt === null ? null : { image: tile.image, readyAt: tile.readyAt };
  }

  /** Starts on the first of these that are not loaded, and gives up on any others. @param {number[][]} wanted */
  want(wanted) {
    const keys = new Set(wanted.map(String));
    for (const [key, { image }] of this.#cache) {
      // Giving up on a dear tile would not stop its drawing, only let more queue up behind it.
      const unwanted = this.#loading.has(key) ? !this.#isDear : this.#cache.size > this.#capacity + keys.size;
      if (keys.has(key) || !unwanted) continue;
      image.removeAttribute("src");
      this.#cache.delete(key);
      this.#loading.delete(key);
    }
    for (const [z, x, y] of wanted) {
      const key = `${z},${x},${y}`;
      if (this.#loading.size >= (this.#isDear ? DEAR_LOADS_AT_ONCE : LOADS_AT_ONCE)) break;
      if (this.#cache.has(key)) continue;
      /** @type {CachedTile} */
      const tile = { image: new Image(), readyAt: null };
      // A tile that fails stays unready, so a coarser one goes on standing in for it.
      tile.image.onload = tile.image.onerror = (/** @type {Event | string} */ event) => {
        if (this.#cache.get(key) !== tile) return;
        if (event instanceof Event && event.type === "load") tile.readyAt = performance.now();
        this.#loading.delete(key);
        this.#onLoad();
      };
      tile.image.src = this.#address(z, x, y);
      this.#cache.set(key, tile);
      this.#loading.add(key);
    }
  }
}

/**
 * Fills `host`; its children lie over the picture, and can be placed with `toScreen` on each `draw` event. A `tap`
 * event, whose `detail` is an image point, follows each click or touch that did not move the picture.
 */
export class TileViewer extends EventTarget {
  #root;
  #canvas;
  #context;
  /** @type {Pyramid} */
  #pyramid;
  /** @type {Tiles} */
  #tiles;
  /** @type {View} */
  #view = { x: 0, y: 0, scale: 1 };
  /** @type {View} Where the view is easing to. */
  #goal = this.#view;
  #easeMs = EASE_MS;
  #size = { width: 1, height: 1 };
  /** @type {number | null} When the last frame was drawn, while another is on its way. */
  #frameAt = null;
  /** Whether the whole picture is shown, and will be after a resize. */
  isFitted = true;

  /** @param {HTMLElement} host @param {Pyramid} pyramid @param {TileAddress} [address] */
  constructor(host, pyramid, address) {
    super();
    this.#root = host.attachShadow({ mode: "open" });
    this.#root.innerHTML = MARKUP;
    this.#canvas = /** @type {HTMLCanvasElement} */ (this.#root.querySelector("canvas"));
    this.#context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    this.#pyramid = pyramid;
    this.#tiles = this.#tilesOf(pyramid, address);
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(this.#canvas);
    this.#followPointers();
    this.#followKeys(host);
  }

  /** Shows another pyramid, such as another floor, in the same view. @param {Pyramid} pyramid @param {TileAddress} [address] */
  show(pyramid, address) {
    this.#tiles.want([]);
    const [{ x, y, scale }, growth] = [this.#goal, pyramid.height / this.#pyramid.height];
    this.#goal = { x: (x - this.#pyramid.width / 2) * growth + pyramid.width / 2, y: y * growth, scale: scale / growth };
    this.#pyramid = pyramid;
    this.#tiles = this.#tilesOf(pyramid, address);
    this.#resize();
  }

  get view() {
    return { ...this.#view };
  }

  /** @param {Point} point @returns {Point} */
  toScreen({ x, y }, view = this.#view) {
    return { x: (x - view.x) * view.scale + this.#size.width / 2, y: (y - view.y) * view.scale + this.#size.height / 2 };
  }

  /** @param {Point} point @returns {Point} */
  toImage({ x, y }, view = this.#view) {
    return { x: (x - this.#size.width / 2) / view.scale + view.x, y: (y - this.#size.height / 2) / view.scale + view.y };
  }

  /** Eases to a view, or the nearest one allowed. @param {View} view */
  flyTo(view, easeMs = EASE_MS) {
    const scale = this.#allowed(view.scale);
    // An axis that fits is centred; otherwise an edge may come a quarter of the way into the window.
    const within = (/** @type {number} */ at, /** @type {number} */ length, /** @type {number} */ window) => {
      const spare = Math.max(0, length - window / scale);
      const reach = spare / 2 + Math.min(spare, window / scale / 4);
      return clamp(at, length / 2 - reach, length / 2 + reach);
    };
    const { width, height } = this.#pyramid;
    this.#goal = { x: within(view.x, width, this.#size.width), y: within(view.y, height, this.#size.height), scale };
    this.isFitted = scale === this.#allowed(0);
    this.#easeMs = easeMs;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.#view = this.#goal;
    this.#requestFrame();
  }

  /** @param {View} view */
  jumpTo(view) {
    this.flyTo(view);
    this.#view = this.#goal;
  }

  fit() {
    this.flyTo({ ...this.#goal, scale: 0 });
  }

  /** Zooms about a point on the screen. @param {number} factor @param {Point} [about] */
  zoomBy(factor, about = { x: this.#size.width / 2, y: this.#size.height / 2 }) {
    this.flyTo(this.#placing(this.toImage(about), about, this.#goal.scale * factor));
  }

  focus() {
    this.#canvas.focus();
  }

  /** @param {Pyramid} pyramid @param {TileAddress} [address] */
  #tilesOf(pyramid, address = (z, x, y) => `${z}/${x}/${y}.${pyramid.format}`) {
    return new Tiles(pyramid, address, () => this.#requestFrame());
  }

  /** The nearest scale between the whole picture and the greatest. @param {number} scale */
  #allowed(scale) {
    const { width, height } = this.#size;
    const margin = Math.min(width, height) < 600 ? 0 : 48;
    const whole = Math.min((width - margin) / this.#pyramid.width, (height - margin) / this.#pyramid.height, 1);
    return clamp(scale, whole, GREATEST_SCALE);
  }

  /** The view that puts an image point at a screen point. @param {Point} point @param {Point} at @param {number} wanted */
  #placing(point, at, wanted) {
    const scale = this.#allowed(wanted);
    const offset = this.toImage(at, { x: 0, y: 0, scale });
    return { x: point.x - offset.x, y: point.y - offset.y, scale };
  }

  #resize() {
    // A hidden viewer keeps its view.
    if (!this.#canvas.clientWidth) return;
    this.#size = { width: Math.max(1, this.#canvas.clientWidth), height: Math.max(1, this.#canvas.clientHeight) };
    this.jumpTo(this.isFitted ? { ...this.#goal, scale: 0 } : this.#goal);
  }

  #followPointers() {
    const canvas = this.#canvas;
    /** @type {Map<number, Point>} */
    const pointers = new Map();
    const at = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });
    const grip = () => {
      const [a, b = a] = pointers.values();
      return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
    };
    /** @type {(Point & { time: number })[]} The last tenth of a second of a drag. */
    let trail = [];
    let travel = 0;
    let lastTap = { x: 0, y: 0, time: -Infinity };

    canvas.addEventListener("pointerdown", (event) => {
      if (event.button > 1) return;
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, at(event));
      [trail, travel] = [[], pointers.size > 1 ? Infinity : 0];
      if (this.#easeMs === GLIDE_MS) this.jumpTo(this.#view);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!pointers.has(event.pointerId)) return;
      const before = grip();
      pointers.set(event.pointerId, at(event));
      const after = grip();
      const factor = before.spread && after.spread ? after.spread / before.spread : 1;
      this.jumpTo(this.#placing(this.toImage(before), after, this.#view.scale * factor));
      travel += Math.hypot(after.x - before.x, after.y - before.y);
      trail = [...trail.filter(({ time }) => time > event.timeStamp - 100), { ...after, time: event.timeStamp }];
    });
    canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    canvas.addEventListener("pointerup", (event) => {
      if (!pointers.delete(event.pointerId)) return;
      const end = { ...at(event), time: event.timeStamp };
      const start = trail.find(({ time }) => time > end.time - 100);
      trail = [];
      if (travel < 6) {
        // Touch screens send no `dblclick`.
        const isDouble = end.time - lastTap.time < 350 && Math.hypot(end.x - lastTap.x, end.y - lastTap.y) < 30;
        lastTap = isDouble ? { ...end, time: -Infinity } : end;
        if (isDouble) this.zoomBy(event.shiftKey ? 0.5 : 2, end);
        else this.dispatchEvent(new CustomEvent("tap", { detail: this.toImage(end) }));
      } else if (start && travel < Infinity && end.time > start.time + 10) {
        const { x, y, scale } = this.#view;
        const carry = GLIDE_MS / (end.time - start.time) / scale;
        this.flyTo({ x: x - (end.x - start.x) * carry, y: y - (end.y - start.y) * carry, scale }, GLIDE_MS);
      }
    });
    const onWheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      // A pinch on a trackpad comes as small turns of the wheel with Control held.
      const pixels = event.deltaY * (event.deltaMode ? 33 : 1) * (event.ctrlKey ? 4 : 1);
      this.zoomBy(2 ** -clamp(pixels / 240, -1, 1), at(event));
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
  }

  /** @param {HTMLElement} host */
  #followKeys(host) {
    const pan = (/** @type {number} */ right, /** @type {number} */ down) => () => {
      const { x, y, scale } = this.#goal;
      this.flyTo({ x: x + (100 * right) / scale, y: y + (100 * down) / scale, scale });
    };
    /** @type {Record<string, () => void>} */
    const actions = {
      in: () => this.zoomBy(2),
      out: () => this.zoomBy(0.5),
      fit: () => this.fit(),
      actual: () => this.flyTo({ ...this.#goal, scale: 1 }),
      full: () => void (document.fullscreenElement ? document.exitFullscreen() : host.requestFullscreen()),
    };
    /** @type {Record<string, () => void>} */
    const keys = {
      ...{ ArrowLeft: pan(-1, 0), ArrowRight: pan(1, 0), ArrowUp: pan(0, -1), ArrowDown: pan(0, 1) },
      ...{ "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.fit, Home: actions.fit },
      ...{ 1: actions.actual, f: actions.full, F: actions.full },
    };
    for (const [name, action] of Object.entries(actions)) this.#button(name).addEventListener("click", action);
    this.#button("full").hidden = !document.fullscreenEnabled;
    host.addEventListener("keydown", (event) => {
      if (event.target !== host || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key]();
    });
  }

  /** @param {string} name */
  #button(name) {
    return /** @type {HTMLButtonElement} */ (this.#root.querySelector(`[name=${name}]`));
  }

  #requestFrame() {
    if (this.#frameAt !== null) return;
    this.#frameAt = performance.now();
    requestAnimationFrame(() => {
      const now = performance.now();
      this.#ease(now - (this.#frameAt ?? now));
      this.#frameAt = null;
      if (this.#view !== this.#goal) this.#requestFrame();
      this.#draw(now);
      const { scale } = this.#view;
      this.#button("actual").textContent = `${scale < 0.1 ? (100 * scale).toPrecision(2) : Math.round(100 * scale)}%`;
      this.#button("out").ariaDisabled = String(this.isFitted);
      this.#button("in").ariaDisabled = String(this.#goal.scale === GREATEST_SCALE);
      this.dispatchEvent(new Event("draw"));
    });
  }

  /** @param {number} elapsed */
  #ease(elapsed) {
    const [view, goal] = [this.#view, this.#goal];
    const share = 1 - Math.exp(-elapsed / this.#easeMs);
    const zoom = Math.log(goal.scale / view.scale);
    const scale = view.scale * Math.exp(zoom * share);
    // Moving in step with the size of a pixel holds still the point that is zoomed about.
    const moved = Math.abs(zoom) < 1e-6 ? share : (1 / scale - 1 / view.scale) / (1 / goal.scale - 1 / view.scale);
    const hasArrived = Math.abs(zoom) < 1e-3 && Math.hypot(goal.x - view.x, goal.y - view.y) * scale < 0.5;
    this.#view = hasArrived ? goal : { x: view.x + (goal.x - view.x) * moved, y: view.y + (goal.y - view.y) * moved, scale };
  }

  /** The stored tiles that a view shows, nearest its centre first, `coarser` levels above its own. @param {View} view */
  #visible(view, coarser = 0) {
    const { width, height, tile_size, max_zoom } = this.#pyramid;
    // A tile is enlarged by a sixth at most, or it would look soft.
    const level = clamp(Math.floor(0.2 - Math.log2(view.scale * devicePixelRatio)), 0, max_zoom);
    const z = Math.max(0, max_zoom - level - coarser);
    const span = tile_size * 2 ** (max_zoom - z);
    const from = this.toImage({ x: 0, y: 0 }, view);
    const to = this.toImage({ x: this.#size.width, y: this.#size.height }, view);
    const tiles = [];
    for (let y = Math.max(0, Math.floor(from.y / span)); y * span < Math.min(to.y, height); y++) {
      for (let x = Math.max(0, Math.floor(from.x / span)); x * span < Math.min(to.x, width); x++) {
        if (this.#tiles.exists(z, x, y)) tiles.push([z, x, y]);
      }
    }
    const distance = (/** @type {number[]} */ [, x, y]) => Math.hypot((x + 0.5) * span - view.x, (y + 0.5) * span - view.y);
    return tiles.sort((a, b) => distance(a) - distance(b));
  }

  /** The canvas pixels that an image rectangle covers, whole so that tiles meet. @param {number[]} rectangle */
  #onCanvas([left, top, right, bottom]) {
    const origin = this.toScreen({ x: 0, y: 0 });
    const snap = (/** @type {number} */ start, /** @type {number} */ at) =>
      Math.round(start * devicePixelRatio) + Math.round(at * this.#view.scale * devicePixelRatio);
    const [x, y] = [snap(origin.x, left), snap(origin.y, top)];
    return /** @type {const} */ ([x, y, snap(origin.x, right) - x, snap(origin.y, bottom) - y]);
  }

  /** @param {number} now */
  #draw(now) {
    const [canvas, context, { width, height, transparent }] = [this.#canvas, this.#context, this.#pyramid];
    const size = [this.#size.width, this.#size.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.fillStyle = "#2b2f38";
    context.fillRect(...this.#onCanvas([0, 0, width, height]));
    context.imageSmoothingEnabled = this.#view.scale < 3;

    for (const [z, x, y] of this.#visible(this.#view)) {
      const own = this.#tiles.get(z, x, y);
      // A transparent tile cannot fade in over its stand-in, which would show through.
      const opacity = !own ? 0 : transparent ? 1 : clamp((now - own.readyAt) / FADE_MS, 0.01, 1);
      if (opacity < 1) this.#drawStandIn(z, x, y);
      if (own && opacity < 1) this.#requestFrame();
      context.globalAlpha = opacity;
      this.#drawTile(z, x, y);
      context.globalAlpha = 1;
    }
    // A coarse tile holds more of a scene, so it is the dearest to draw.
    const standIns = this.#pyramid.preview ? [] : [[0, 0, 0], ...this.#visible(this.#goal, 2)];
    this.#tiles.want([...standIns, ...this.#visible(this.#goal)]);
  }

  /** Fills a tile's place from the level below if that is loaded, or else from above. @param {number} z @param {number} x @param {number} y */
  #drawStandIn(z, x, y) {
    const children = [0, 1, 2, 3].map((corner) => [2 * x + (corner & 1), 2 * y + (corner >> 1)]);
    if (children.every(([x, y]) => this.#tiles.get(z + 1, x, y))) {
      for (const [x, y] of children) this.#drawTile(z + 1, x, y);
    } else {
      const { preview, width, max_zoom } = this.#pyramid;
      for (let up = 1; up <= z && width / 2 ** (max_zoom - z + up) > (preview?.width ?? 0); up++) {
        if (this.#drawTile(z, x, y, up)) return;
      }
      if (preview) this.#fill(z, x, y, preview, width / preview.width, Infinity);
    }
  }

  /** Fills a tile's place from the tile `up` levels above, if that is loaded. @param {number} z @param {number} x @param {number} y */
  #drawTile(z, x, y, up = 0) {
    const tile = this.#tiles.get(z - up, x >> up, y >> up);
    if (tile) this.#fill(z, x, y, tile.image, 2 ** (this.#pyramid.max_zoom - z + up), this.#pyramid.tile_size);
    return Boolean(tile);
  }

  /**
   * Fills a tile's place from one of a grid of images, `side` pixels apart, whose pixels each span `pixel` of ours.
   * @param {number} z @param {number} x @param {number} y @param {CanvasImageSource} image @param {number} pixel @param {number} side
   */
  #fill(z, x, y, image, pixel, side) {
    const { width, height, tile_size, max_zoom } = this.#pyramid;
    const span = tile_size * 2 ** (max_zoom - z);
    const [left, top, right, bottom] = [x * span, y * span, Math.min((x + 1) * span, width), Math.min((y + 1) * span, height)];
    const [cropLeft, cropTop] = [(left / pixel) % side, (top / pixel) % side];
    const place = this.#onCanvas([left, top, right, bottom]);
    this.#context.drawImage(image, cropLeft, cropTop, (right - left) / pixel, (bottom - top) / pixel, ...place);
  }
}
