// The panel. Each control writes flags, and is set again from them.

import { brief, byId, input, make, onChoice, select, sentence } from "./dom.js";
import { withShape } from "./flags.js";

/**
 * @typedef {import("./flags.js").Flags} Flags
 * @typedef {import("./orbit.js").Orbit} Orbit
 * @typedef {{ name: string, pattern: string, triangles: number }} Part
 * @typedef {{ triangles: number, up: number[], heights: number[], cameras: { label: string, value: string }[], parts: Part[] }} Scene
 * @typedef {Record<string, { choices: string[], usual: string | null }>} Described
 */

const LISTED_PARTS = 200;

/** Returns what sets the controls from the flags and the camera. @param {Flags} flags @param {Orbit} orbit @param {Scene} scene @param {Described} options */
export function connectControls(flags, orbit, scene, options) {
  const updates = [picture(flags, orbit, options), camera(flags, orbit, scene, options), light(flags, options), cut(flags, scene), parts(flags, scene)];
  return () => updates.forEach((update) => update());
}

/** @param {string} id @param {(value: string) => void} act */
function onInput(id, act) {
  byId(id).addEventListener("input", () => act(input(id).value));
}

/** @param {string} id @param {string} value */
function choose(id, value) {
  for (const radio of byId(id).querySelectorAll("input")) radio.checked = radio.value === value;
}

/** A value from the command line may be one that the list lacks. @param {string} id @param {string} value */
function pick(id, value, label = value) {
  if (![...select(id).options].some((option) => option.value === value)) select(id).add(new Option(label, value));
  select(id).value = value;
}

/** Sets a slider and its reading, or hides its row. @param {string} id @param {number | undefined} value @param {string} reading */
function slide(id, value, reading) {
  const row = /** @type {HTMLElement} */ (byId(id).parentElement);
  row.hidden = value === undefined;
  if (value === undefined) return;
  Object.assign(input(id), { value, ariaValueText: reading });
  /** @type {HTMLElement} */ (row.lastElementChild).textContent = reading;
}

/** @param {Flags} flags @param {Orbit} orbit @param {Described} options */
function picture(flags, orbit, options) {
  input("size").addEventListener("change", () => flags.set({ size: withShape(input("size").value.trim() || "3840", orbit.shape) }));
  onInput("presets", (size) => {
    flags.set({ size });
    select("presets").value = "";
  });
  select("style").append(...options.style.choices.map((name) => new Option(sentence(name), name)));
  onInput("style", (style) => flags.set({ style: style !== options.style.usual && style }));
  onInput("background", (background) => flags.set({ background }));
  let size = "";
  return () => {
    // Only when it has changed, since somebody may be typing there.
    if (size !== flags.get("size")) input("size").value = size = flags.get("size") ?? "";
    pick("style", flags.get("style") ?? options.style.usual ?? "");
    pick("background", flags.get("background") ?? "");
  };
}

/** @param {Flags} flags @param {Orbit} orbit @param {Scene} scene @param {Described} options */
function camera(flags, orbit, scene, options) {
  const group = (/** @type {string} */ label, /** @type {HTMLOptionElement[]} */ list) => make("optgroup", { label, hidden: !list.length }, ...list);
  select("camera").append(
    new Option("Default", ""),
    make("option", { value: "hand", textContent: "By hand", hidden: true }),
    group("Fitted", options.view.choices.map((side) => new Option(sentence(side), `view ${side}`))),
    group("From the file", scene.cameras.map(({ label, value }) => new Option(label, `camera ${value}`))),
  );
  onInput("camera", (choice) => {
    const [, name, value] = choice.match(/^(\w+) (.*)$/s) ?? [];
    const cleared = { camera: false, view: false, orbit: false, eye: false, target: false, fov: false };
    flags.set({ ...cleared, ortho: Boolean(name) && name !== "camera" && orbit.camera?.ortho, ...(name && { [name]: value }) });
  });
  const isFitted = () => Boolean(flags.get("view") ?? flags.get("orbit"));
  onChoice("lens", (lens) => (isFitted() ? flags.set({ ortho: lens === "ortho", fov: false }) : orbit.place({ ortho: lens === "ortho" })));
  onInput("fov", (fov) => (isFitted() ? flags.set({ fov }, true) : orbit.place({ fov: Number(fov) })));
  return () => {
    const name = ["camera", "view", "orbit"].find((name) => flags.get(name));
    if (name) pick("camera", `${name} ${flags.get(name)}`, flags.get(name));
    else pick("camera", flags.get("eye") ? "hand" : "");
    if (!orbit.camera) return;
    const isOrtho = isFitted() ? flags.get("ortho") !== undefined : orbit.camera.ortho;
    const fov = Number(flags.get("fov") ?? orbit.camera.fov);
    choose("lens", isOrtho ? "ortho" : "perspective");
    slide("fov", isOrtho ? undefined : fov, `${Math.round(fov)}°`);
  };
}

/** @param {Flags} flags @param {Described} options */
function light(flags, options) {
  const clock = (/** @type {number} */ minutes) => [minutes / 60, minutes % 60].map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
  const setSun = (/** @type {string} */ kind) =>
    flags.set({
      sun: kind === "angle" ? `${input("bearing").value},${input("elevation").value}` : kind === "off" && "off",
      "time-of-day": kind === "time" && clock(input("time").valueAsNumber),
    });
  onChoice("sun", setSun);
  for (const [id, kind] of Object.entries({ bearing: "angle", elevation: "angle", time: "time" })) onInput(id, () => setSun(kind));
  onInput("exposure", (exposure) => flags.set({ exposure }));
  byId("exposure").addEventListener("dblclick", () => flags.set({ exposure: false }));
  const switches = ["shadows", "occlusion"];
  for (const name of switches) {
    onInput(name, () => flags.set({ [name]: [input(name).checked ? "on" : "off"].filter((value) => value !== options[name].usual) }));
  }
  return () => {
    const [sun = "", time] = [flags.get("sun"), flags.get("time-of-day")];
    const [bearing, elevation] = sun.includes(",") ? sun.split(",").map(Number) : [];
    choose("sun", time ? "time" : bearing !== undefined ? "angle" : sun === "off" ? "off" : "auto");
    slide("bearing", bearing < 0 ? bearing + 360 : bearing, `${bearing}°`);
    slide("elevation", elevation, `${elevation}°`);
    slide("time", time?.split(":").reduce((minutes, part) => 60 * minutes + Number(part), 0), time ?? "");
    const stops = Number(flags.get("exposure") ?? options.exposure.usual ?? NaN);
    slide("exposure", stops || 0, Number.isNaN(stops) ? "Auto" : `${stops > 0 ? "+" : ""}${stops.toFixed(1)}`);
    for (const name of switches) input(name).checked = (flags.get(name) ?? options[name].usual) !== "off";
  };
}

/** @param {Flags} flags @param {Scene} scene */
function cut(flags, { heights: [low, high] }) {
  const exponent = Math.floor(Math.log10((high - low || 1) / 100));
  const [step, round] = [Number(`1e${exponent}`), (/** @type {number} */ height) => height.toFixed(Math.min(20, Math.max(0, -exponent)))];
  Object.assign(input("cut"), { min: round(low + step), max: round(high + step), step });
  input("cut").value = round((low + high) / 2);
  for (const id of ["has-cut", "cut"]) onInput(id, () => flags.set({ cut: input("has-cut").checked && input("cut").value }));
  return () => {
    const height = flags.get("cut");
    input("has-cut").checked = height !== undefined;
    slide("cut", height === undefined ? undefined : Number(height), round(Number(height)));
  };
}

/** @param {Flags} flags @param {Scene} scene */
function parts(flags, scene) {
  const row = (/** @type {Part} */ { name, pattern, triangles }) => {
    const others = () => flags.all("exclude").filter((known) => known !== pattern);
    const box = /** @type {HTMLInputElement} */ (make("input", { type: "checkbox", checked: !flags.all("exclude").includes(pattern) }));
    box.addEventListener("change", () => flags.set({ exclude: box.checked ? others() : [...others(), pattern] }));
    const count = make("span", { className: "faint", textContent: triangles ? brief(triangles) : "", title: "Triangles" });
    return make("li", {}, make("label", {}, box, make("bdi", { textContent: name, title: name }), count));
  };
  const list = () => {
    const found = scene.parts.filter(({ name }) => name.toLowerCase().includes(input("filter").value.toLowerCase()));
    byId("part-list").replaceChildren(...found.slice(0, LISTED_PARTS).map(row));
    byId("more-parts").textContent = found.length > LISTED_PARTS ? "Filter to find the rest." : found.length ? "" : "No part has that name.";
  };
  byId("parts").hidden = scene.parts.length < 2;
  byId("parts").addEventListener("toggle", () => byId("parts").scrollIntoView({ block: "nearest" }));
  onInput("filter", list);
  list();
  return () => {
    const hidden = flags.all("exclude").length;
    byId("hidden-parts").textContent = hidden ? `${hidden} hidden` : "";
  };
}
