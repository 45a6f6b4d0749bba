// Opens the 1100x700 pyramids in FOLDER at 1:1 and saves what each viewer shows; then works our page's controls.
/* global L, OpenSeadragon, pmtiles */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, folder] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--allow-file-access-from-files"] });
const plainBrowser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const problems = [];
const library = (path) => ({ path: fileURLToPath(new URL(`../../../../node_modules/${path}`, import.meta.url)) });

async function open(browser, path, hash = "") {
  const page = await browser.newPage({ viewport: { width: 1100, height: 700 }, hasTouch: true, offline: true });
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("requestfailed", (request) => {
    if (request.failure().errorText !== "net::ERR_ABORTED") problems.push(request.url());
  });
  await page.goto(pathToFileURL(`${folder}/${path}`) + hash);
  return page;
}

/** Saves a screenshot, once it has stopped changing. */
async function capture(page, name) {
  for (let last = Buffer.of(); ; ) {
    await page.waitForTimeout(500);
    const shot = await page.screenshot({ path: `${folder}/${name}.png` });
    if (shot.equals(last)) return page.close();
    last = shot;
  }
}

async function blank(...scripts) {
  const page = await open(browser, "a/gigashot.json");
  await page.setContent("<body style='margin: 0'><div id='map' style='height: 700px'></div>");
  await page.addStyleTag(library("leaflet/dist/leaflet.css"));
  for (const script of scripts) await page.addScriptTag(library(script));
  return page;
}

async function showInOthers() {
  let page = await blank("openseadragon/build/openseadragon/openseadragon.js");
  await page.evaluate(async () => {
    const viewer = OpenSeadragon({ id: "map", tileSources: "../a.dzi", showNavigationControl: false, drawer: "canvas" });
    await new Promise((loaded) => viewer.addOnceHandler("fully-loaded-change", loaded));
  });
  await capture(page, "openseadragon");

  for (const archive of [null, readFileSync(`${folder}/a.pmtiles`).toString("base64")]) {
    page = await blank("leaflet/dist/leaflet.js", "pmtiles/dist/pmtiles.js");
    await page.evaluate(async (archive) => {
      const map = L.map("map", { crs: L.CRS.Simple, zoomControl: false, attributionControl: false, fadeAnimation: false });
      map.setView(map.unproject([550, 350], 3), 3);
      const file = archive && new File([Uint8Array.from(atob(archive), (letter) => letter.charCodeAt(0))], "a");
      const layer = file
        ? pmtiles.leafletRasterLayer(new pmtiles.PMTiles(new pmtiles.FileSource(file)), {})
        : L.tileLayer("{z}/{x}/{y}.png");
      await new Promise((loaded) => layer.on("load", loaded).addTo(map));
    }, archive);
    await capture(page, archive ? "pmtiles" : "leaflet");
  }
}

async function showInOurs() {
  const page = await open(plainBrowser, "a/index.html", "#550,350,100");
  await page.locator("nav").evaluate((controls) => controls.style.setProperty("opacity", "0"));
  await capture(page, "ours");
}

async function workTheControls() {
  const page = await open(plainBrowser, "sparse/index.html", "#4500,2500,50");
  /** The x, y and zoom in the address, once it has followed an action. */
  async function after(action) {
    const before = await page.evaluate(() => location.hash);
    await action();
    await page.waitForFunction((before) => location.hash !== before, before);
    return page.evaluate(() => location.hash.slice(1).split(",").filter(Boolean).map(Number));
  }
  const touchscreen = await page.context().newCDPSession(page);
  const touch = (type, ...xs) =>
    touchscreen.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 350, id })) });

  assert.deepEqual(await after(() => page.keyboard.press("+")), [4500, 2500, 100]);
  assert.deepEqual(await after(() => page.keyboard.press("ArrowRight")), [4600, 2500, 100]);
  await page.mouse.move(750, 450);
  assert.deepEqual(await after(() => page.mouse.wheel(0, -240)), [4700, 2550, 200]);
  const drag = async () => {
    await page.mouse.down();
    await page.mouse.move(950, 250, { steps: 4 });
    await page.waitForTimeout(200);
    await page.mouse.up();
  };
  assert.deepEqual(await after(drag), [4600, 2650, 200]);
  const pinch = async () => {
    await touch("touchStart", 150, 950);
    await touch("touchMove", 500, 600);
    await touch("touchEnd");
  };
  assert.deepEqual(await after(pinch), [4600, 2650, 25]);
  assert.deepEqual(await after(() => page.mouse.dblclick(550, 350)), [4600, 2650, 50]);
  assert.deepEqual(await after(() => page.getByTitle("Whole picture").click()), []);
}

try {
  await showInOthers();
  await showInOurs();
  await workTheControls();
  assert.deepEqual(problems, []);
} finally {
  await Promise.all([browser.close(), plainBrowser.close()]);
}
