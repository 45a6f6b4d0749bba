import { viewer } from "../../gigashot-image/viewer/page.js";

// What a web map adds to a pyramid's page: world coordinates under the pointer, markers, and a floor switch.

/**
 * @typedef {{ position: number[], label: string | null, symbol: string, colour: string, floor: number }} Marker
 * @typedef {{ image: string, floor: number | null }} Floor
 * @typedef {{ axes: { name: string, from_pixel: number[] }[], resolution: number, world_to_pixel: number[][], floors: Floor[], markers: Marker[] }} MapJson
 * @typedef {import("../../gigashot-image/viewer/viewer.js").Pyramid} FloorPyramid
 */

const embedded = (/** @type {string} */ id) => JSON.parse(document.getElementById(id)?.textContent ?? "");
/** @type {{ map: MapJson, upper: FloorPyramid[] }} */
const { map, upper } = embedded("data");
/** @type {FloorPyramid[]} */
const pyramids = [embedded("pyramid"), ...upper];

/** @type {Record<string, string>} Outlines in a 20 px square, around its middle. */
const SYMBOLS = {
  circle: "M4 10a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
  square: "M4.5 4.5h11v11h-11z",
  diamond: "M10 2.5l7.5 7.5-7.5 7.5-7.5-7.5z",
  triangle: "M10 2.5l7.5 12.5h-15z",
  star: "M10 1.5l2.4 5.5 6 .6-4.5 4 1.3 5.9-5.2-3.1-5.2 3.1 1.3-5.9-4.5-4 6-.6z",
  cross: "M7.5 3h5v4.5h4.5v5h-4.5v4.5h-5v-4.5h-4.5v-5h4.5z",
  pin: "M10 10c-3-4-5.5-6.5-5.5-10a5.5 5.5 0 0 1 11 0c0 3.5-2.5 6-5.5 10z",
};

document.head.insertAdjacentHTML(
  "beforeend",
  `<style>
  body { font: 500 13px system-ui, sans-serif; font-variant-numeric: tabular-nums; }
  .panel { position: absolute; border-radius: 12px; background: #1d2027e6; box-shadow: 0 0 0 1px #ffffff1f, 0 4px 16px #0005; }
  #place { left: 16px; bottom: 16px; padding: 13px 14px; line-height: 16px; white-space: pre; pointer-events: none; }
  #floors { right: 16px; top: 16px; display: flex; flex-direction: column-reverse; gap: 2px; padding: 4px;
    max-height: calc(100% - 110px); overflow: auto; }
  #floors button { flex: none; min-width: 76px; height: 34px; border: 0; border-radius: 8px; background: none; color: inherit;
    font: inherit; cursor: pointer; }
  #floors button:hover { background: #ffffff1a; }
  #floors button[aria-pressed=true] { background: #e8eaee; color: #16181d; }
  .marker { position: absolute; left: -10px; top: -10px; display: flex; align-items: center; gap: 2px; pointer-events: none;
    white-space: pre; font-weight: 600; paint-order: stroke; -webkit-text-stroke: 3px #16181d; }
  .marker svg { width: 20px; height: 20px; overflow: visible; stroke: #16181d; stroke-width: 3; stroke-linejoin: round; }
  [hidden] { display: none !important; }
  @media (max-width: 520px) { #place { bottom: auto; top: 16px; } }
  </style>`,
);

/** @param {string} tag @param {object} properties */
const add = (tag, properties, parent = document.body) =>
  parent.appendChild(Object.assign(document.createElement(tag), properties));

const pins = map.markers.map((marker) => {
  const element = add("div", { className: "marker", innerHTML: `<svg viewBox="0 0 20 20"><path/></svg>` });
  element.querySelector("path")?.setAttribute("d", SYMBOLS[marker.symbol]);
  element.style.fill = marker.colour;
  const label = add("span", { textContent: marker.label }, element);
  const [x, y] = map.world_to_pixel.map((row) => marker.position.reduce((sum, at, axis) => sum + at * row[axis], row[3]));
  return { element, label, floor: marker.floor, at: { x, y }, width: label.offsetWidth };
});

let shownFloor = 0;
viewer.addEventListener("draw", () => {
  /** @type {{ x: number, y: number, width: number }[]} */
  const labelled = [];
  for (const { element, label, floor, at, width } of pins) {
    const { x, y } = viewer.toScreen(at);
    element.hidden = floor !== shownFloor || x < -width - 20 || y < -20 || x > innerWidth + 20 || y > innerHeight + 20;
    if (element.hidden) continue;
    element.style.transform = `translate(${x}px, ${y}px)`;
    // Where labels would overlap, the earlier one keeps its place.
    label.hidden = labelled.some((other) => Math.abs(other.y - y) < 16 && x < other.x + other.width + 20 && other.x < x + width + 20);
    if (!label.hidden) labelled.push({ x, y, width });
  }
});

const place = add("output", { id: "place", className: "panel", hidden: true });

/** @param {{ x: number, y: number }} pixel */
function showPlace({ x, y }) {
  const decimals = Math.min(9, Math.max(0, Math.ceil(-Math.log10(map.resolution / viewer.view.scale))));
  place.textContent = map.axes.map(({ name, from_pixel: [a, b, c] }) => `${name} ${(a * x + b * y + c).toFixed(decimals)}`).join("    ");
  place.hidden = false;
}

addEventListener("pointermove", (event) => showPlace(viewer.toImage({ x: event.clientX, y: event.clientY })));
viewer.addEventListener("tap", (event) => showPlace(/** @type {CustomEvent} */ (event).detail));

const floors = add("div", { id: "floors", className: "panel", role: "group", ariaLabel: "Floor", hidden: pyramids.length < 2 });
const buttons = map.floors.map(({ floor }, index) =>
  add("button", { textContent: `Floor ${index + 1}`, title: `At height ${floor} (Page Up, Page Down)`, onclick: () => showFloor(index) }, floors),
);

/** @param {number} index */
function showFloor(index) {
  if (!pyramids[index]) return;
  shownFloor = index;
  buttons.forEach((button, at) => (button.ariaPressed = String(at === index)));
  viewer.show(pyramids[index], (z, x, y) => `${map.floors[index].image}${z}/${x}/${y}.${pyramids[index].format}`);
}

addEventListener("keydown", ({ key }) => {
  if (key === "PageUp" || key === "PageDown") showFloor(shownFloor + (key === "PageUp" ? 1 : -1));
});
showFloor(0);
