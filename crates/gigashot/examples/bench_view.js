// Times `gigashot view` from a client's side: node bench_view.js ADDRESS [CHROMIUM]
/* global process */
import { chromium } from "playwright-core";

const [url, executablePath] = process.argv.slice(2);
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1].toFixed(1);

/** The milliseconds that a request takes, and its reply's JSON if it is a POST. */
async function timed(path, order) {
  const start = performance.now();
  const response = await fetch(url + path, order && { method: "POST", body: JSON.stringify({ format: "png", ...order }) });
  const bytes = new Uint8Array(await response.arrayBuffer());
  const [elapsed, line] = [performance.now() - start, new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(10) + 1 || undefined))];
  if (!response.ok) throw new Error(line);
  return [elapsed, order && JSON.parse(line)];
}

// Previews while the scene's own camera goes once round a vertical Y axis.
const [, { camera }] = await timed("describe", { flags: [["size", "1920x1080"]] });
for (const haste of [0, 1, 2, 3, 4, undefined]) {
  const [times, steps] = [[], haste >= 3 ? 24 : 4];
  for (let step = 0; step <= steps; step++) {
    const [x, y, z] = camera.eye.map((at, axis) => at - camera.target[axis]);
    const [sin, cos] = [Math.sin, Math.cos].map((part) => part((2 * Math.PI * step) / steps));
    const eye = [x * cos + z * sin, y, z * cos - x * sin].map((at, axis) => at + camera.target[axis]);
    const flags = Object.entries({ size: "1920x1080", eye, target: camera.target, fov: camera.fov }).map((flag) => flag.map(String));
    times.push((await timed("preview", { flags, within: [960, 540], haste }))[0]);
  }
  const [first, ...rest] = times;
  const rate = ((1000 * rest.length) / rest.reduce((a, b) => a + b)).toFixed(1);
  console.log(`960x540, ${haste === undefined ? "sharp" : `haste ${haste}`}: ${rate} a second; the first took ${first.toFixed(0)} ms`);
}

// Tiles spread over the middle half of each level.
const [, { number, pyramid }] = await timed("zoom", { flags: [["size", "1000000x562500"]] });
for (let z = 2; z <= pyramid.max_zoom; z++) {
  const [sides, times] = [[pyramid.width, pyramid.height].map((side) => side / 2 ** (pyramid.max_zoom - z)), []];
  for (let tile = 0; tile < 15; tile++) {
    const [x, y] = [0.618, 0.755].map((step, axis) => Math.floor(((0.25 + ((tile * step) % 1) / 2) * sides[axis]) / pyramid.tile_size));
    times.push((await timed(`tiles/${number}/${z}/${x}/${y}`))[0]);
  }
  console.log(`a tile at ${Math.ceil(sides[0])} px wide: ${median(times)} ms, at most ${Math.max(...times).toFixed(1)}`);
}

// What a person gets: pictures drawn while dragging, with the browser on the same cores.
if (executablePath) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  const page = await browser.newPage({ viewport: { width: 1336, height: 800 } });
  await page.goto(url);
  await page.locator("#frame[data-quality=sharp]").waitFor();
  await page.evaluate(() => {
    const [canvas, drawn] = [document.getElementById("preview"), (globalThis.drawn = [])];
    new MutationObserver(() => drawn.push([performance.now(), `${canvas.width}x${canvas.height}`])).observe(canvas, { attributes: true });
  });
  await page.mouse.move(100, 400);
  await page.mouse.down();
  for (const start = performance.now(); performance.now() < start + 6000; ) {
    await page.mouse.move(100 + (performance.now() - start) / 8, 400);
    await page.waitForTimeout(16);
  }
  const sizes = await page.evaluate(() => globalThis.drawn.filter(([at]) => at > performance.now() - 3000).map(([, size]) => size));
  console.log(`dragging in the page: ${(sizes.length / 3).toFixed(1)} a second at ${[...new Set(sizes)].join(" and ")}`);
  await browser.close();
}
