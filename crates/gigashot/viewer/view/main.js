// The page of `gigashot view`: joins the flags, the camera, the previews, the zoom and the render.

import { TileViewer } from "../../../gigashot-image/viewer/viewer.js";
import { connectControls } from "./controls.js";
import { brief, byId, canvas, complain, input, make, onChoice, select } from "./dom.js";
import { Flags } from "./flags.js";
import { Orbit } from "./orbit.js";
import { Previews } from "./previews.js";
import { Render } from "./render.js";
import { ask } from "./server.js";

/** @type {{ names: string[], scene: import("./controls.js").Scene, flags: import("./flags.js").FlagList, options: import("./controls.js").Described, formats: string[] }} */
const { names, scene, flags: given, options, formats } = (await ask("about")).caption;
document.title = `${names.join(", ")} · gigashot`;
byId("name").textContent = names.join(", ");
byId("triangles").textContent = scene.triangles ? `${brief(scene.triangles)} triangles` : "";
select("format").append(...formats.map((format) => new Option(`.${format}`, format)));
select("format").hidden = !formats.length;

// A reload keeps the shot.
const flags = new Flags(JSON.parse(sessionStorage.getItem(location.pathname) ?? "null") ?? given);
if (!flags.get("size")) flags.set({ size: scene.cameras.length ? "3840" : "3840x2160" });
const order = () => ({ flags: flags.list, format: select("format").value });
const orbit = new Orbit(byId("stage"), byId("frame"), flags, scene.up);
const updateControls = connectControls(flags, orbit, scene, options);
const previews = new Previews(order);
// The next file needs another name.
const render = new Render(order, () => previews.describe());

/** @type {TileViewer | null} */
let viewer = null;
/** The flags that the viewer shows. */
let zoomed = "";

/** Shows the shot as it now stands in the viewer, if that is open. The preview stands in for tiles on their way. */
async function updateZoom() {
  const shot = JSON.stringify(flags.list);
  if (byId("zoom").hidden || shot === zoomed) return;
  zoomed = shot;
  const { number, pyramid } = (await ask("zoom", order())).caption;
  if (shot !== zoomed) return;
  const live = { ...pyramid, preview: canvas("preview") };
  const address = (/** @type {number} */ z, /** @type {number} */ x, /** @type {number} */ y) => `tiles/${number}/${z}/${x}/${y}`;
  if (viewer) viewer.show(live, address);
  else viewer = new TileViewer(byId("zoom"), live, address);
}

onChoice("mode", (mode) => {
  [byId("zoom").hidden, byId("stage").inert] = [mode !== "zoom", mode === "zoom"];
  updateZoom().catch(complain);
});

flags.addEventListener("change", (event) => {
  sessionStorage.setItem(location.pathname, JSON.stringify(flags.list));
  render.lookAway();
  updateControls();
  previews.refresh(/** @type {CustomEvent} */ (event).detail);
});

select("format").addEventListener("input", () => {
  render.tell("");
  previews.describe();
});

previews.addEventListener("caption", (event) => {
  /** @type {import("./previews.js").Caption | null} */
  const caption = /** @type {CustomEvent} */ (event).detail;
  input("render").disabled = !caption || caption.fault !== null;
  input("copy").disabled = !caption;
  if (!caption) return;
  const { size, camera, command, output, fault, warnings } = caption;
  // The server's copy of a camera by hand is only the rounded one.
  if (!orbit.camera || !flags.get("eye")) orbit.camera = camera;
  orbit.shape = size;
  updateControls();
  // A line breaks before a flag, not between it and its value.
  byId("command").replaceChildren(...command.split(/(?<= )(?=--)/).map((textContent) => make("span", { textContent })));
  byId("render").textContent = `Render ${output}`;
  byId("area").textContent = describeSize(size);
  if (fault) render.tell(fault, true);
  if (!warnings) return;
  byId("warning-list").replaceChildren(...warnings.map((textContent) => make("li", { textContent })));
  byId("warnings").hidden = !warnings.length;
  updateZoom().catch(complain);
});

/** @param {number[]} size */
function describeSize([width, height]) {
  const [count, unit] = width * height < 1e9 ? [(width * height) / 1e6, "MP"] : [(width * height) / 1e9, "GP"];
  return `${width.toLocaleString("en")} × ${height.toLocaleString("en")} · ${Number(count.toPrecision(count < 100 ? 2 : 3))} ${unit}`;
}

byId("copy").addEventListener("click", async () => {
  try {
    // The command on show may be a preview behind.
    await navigator.clipboard.writeText((await ask("describe", order())).caption.command);
    byId("copy").textContent = "Copied";
    setTimeout(() => (byId("copy").textContent = "Copy command"), 1500);
  } catch {
    getSelection()?.selectAllChildren(byId("command"));
  }
});

updateControls();
previews.refresh(false);
