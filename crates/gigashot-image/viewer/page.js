import { TileViewer } from "./viewer.js";

// The page in an XYZ folder: the viewer over the whole window, with the view kept in the address.
export const viewer = new TileViewer(document.body, JSON.parse(document.getElementById("pyramid")?.textContent ?? ""));
document.title = decodeURIComponent(location.pathname.split("/").at(-2) ?? "") || document.title;

function followAddress() {
  const [x, y, percent] = location.hash.slice(1).split(",").map(Number);
  if ([x, y, percent].every(Number.isFinite) && percent > 0) viewer.jumpTo({ x, y, scale: percent / 100 });
}

followAddress();
addEventListener("hashchange", followAddress);

// Browsers limit how often the address may change.
let pause = 0;
viewer.addEventListener("draw", () => {
  clearTimeout(pause);
  pause = setTimeout(() => {
    const { x, y, scale } = viewer.view;
    const hash = `#${Math.round(x)},${Math.round(y)},${Number((100 * scale).toPrecision(4))}`;
    history.replaceState(null, "", viewer.isFitted ? location.href.split("#")[0] : hash);
  }, 400);
});
viewer.focus();
