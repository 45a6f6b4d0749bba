// Works the page of the yard as a person would, and prints the command that it copied for its render.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, url, mapUrl] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const page = await browser.newPage({ viewport: { width: 1000, height: 800 }, permissions: ["clipboard-read", "clipboard-write"] });
page.setDefaultTimeout(120_000);
const [problems, requested] = [[], []];
page.on("pageerror", (error) => problems.push(String(error)));
page.on("dialog", () => problems.push("a name ran as a script"));
page.on("console", (message) => message.text().includes("Content Security Policy") && problems.push(message.text()));
page.on("request", (request) => requested.push(request.url()));
await page.goto(url);

/** The flags of the command, once the preview has sharpened. */
async function settled() {
  await page.locator("#frame[data-quality=sharp]").waitFor();
  const flags = [...(await page.locator("#command").textContent()).matchAll(/--([\w-]+)[ =]?('[^']*'|(?!--)\S*)/g)];
  return Object.fromEntries(flags.map(([, name, value]) => [name, value.replaceAll("'", "")]));
}
const point = (text) => text.split(",").map(Number);
const offset = ({ eye, target }) => point(eye).map((at, axis) => at - point(target)[axis]);
const near = (a, b) => Math.abs(a - b) < 0.02;
const picture = () => page.locator("#preview").evaluate((canvas) => canvas.toDataURL());

async function drag(across, down, button) {
  await page.mouse.move(330, 380);
  await page.mouse.down({ button });
  await page.mouse.move(330 + across, 380 + down, { steps: 5 });
  await page.mouse.up({ button });
  return settled();
}

// The file's camera stands at 0,2,12 and looks north. Dragging to the left takes it to the right.
assert.deepEqual(await settled(), { size: "3840" });
const orbited = await drag(-100, 60, "left");
assert(offset(orbited)[0] > 3 && offset(orbited)[1] > 2 && near(Math.hypot(...offset(orbited)), 12) && orbited.size === "3840x1920");
const panned = await drag(40, 0, "right");
assert(point(panned.target)[0] < -0.3 && offset(panned).every((value, axis) => near(value, offset(orbited)[axis])));
await page.mouse.wheel(0, -200);
await page.locator("#command").filter({ hasNotText: panned.eye }).waitFor();
assert(Math.hypot(...offset(await settled())) < 10);

// Names stay text, and still find what they name.
const before = await picture();
await page.getByText("Parts").click();
await page.getByLabel("<img src=x onerror=alert(1)>").uncheck();
assert.equal((await settled()).exclude, "<img src=x onerror=alert(1)>");
assert.notEqual(await picture(), before);
await page.getByLabel("<img src=x onerror=alert(1)>").check();
await page.locator("#camera").selectOption({ label: "</option><b>eye" });
assert.equal((await settled()).camera, "</option><b>eye");
assert.equal(await page.locator("img, aside b").count(), 0);

// A mistake is named, and the page carries on.
const setSize = (size) => page.locator("#size").fill(size).then(() => page.keyboard.press("Enter"));
await setSize("huge");
await page.getByRole("alert").filter({ hasText: "--size" }).waitFor();
assert(await page.locator("#render").isDisabled());

// The zoom asks for only the tiles on the screen.
await page.getByLabel("Common sizes").selectOption("1000000x562500");
await settled();
await page.getByLabel("Zoom in", { exact: true }).check();
const middle = page.waitForResponse((response) => /tiles\/\d+\/12\/1953\/1098$/.test(response.url()) && response.ok());
await page.getByTitle("Actual pixels").click();
await middle;
assert(requested.filter((address) => address.includes("/tiles/")).length < 60);
await page.getByLabel("Frame", { exact: true }).check();

// A format that is chosen while a preview is on its way still holds once that arrives.
await setSize("60000x30000");
await settled();
const held = new Promise((hold) => page.route("**/preview", hold, { times: 1 }));
await page.setViewportSize({ width: 990, height: 790 });
const late = await held;
await page.getByLabel("Format").selectOption("tif");
await page.getByRole("button", { name: "Render yard.tif" }).waitFor();
const described = page.waitForResponse("**/describe");
await late.continue();
await described;

// Tiles arrive, until the render is cancelled.
await page.getByRole("button", { name: "Render yard.tif" }).click();
const shows = () => page.locator("#tiles").evaluate((canvas) => canvas.toDataURL());
await page.locator("#tiles").waitFor();
for (const first = await shows(); (await shows()) === first; ) await page.waitForTimeout(100);
await page.getByRole("button", { name: "Cancel" }).click();
await page.getByText("The render was cancelled").waitFor();

await setSize("400x300");
await page.getByLabel("Format").selectOption("png");
await page.locator("#camera").selectOption("view iso");
await page.getByLabel("Style").selectOption("clay");
await page.getByLabel("Angle").check();
await page.getByLabel("Bearing").fill("250");
await page.getByLabel("Floor cut").check();
await page.getByLabel("Cut at").fill("1.2");
assert.deepEqual(await settled(), { size: "400x300", view: "iso", style: "clay", sun: "250,35", cut: "1.2" });
const last = await drag(90, 10, "left");
await page.reload();
assert.deepEqual(await settled(), last);
await page.getByRole("button", { name: "Copy command" }).click();
await page.getByText("Copied").waitFor();
console.log(await page.evaluate(() => navigator.clipboard.readText()));
await page.getByRole("button", { name: "Render yard.png" }).click();
await page.getByText("Wrote yard.png").waitFor();
await page.getByRole("button", { name: "Render yard-2.png" }).waitFor();

// A baked web map keeps its floors.
await page.goto(mapUrl);
const upstairs = page.waitForResponse((response) => response.url().includes("floor-2/0/0/0") && response.ok());
await page.getByRole("button", { name: "Floor 2" }).click();
assert.notEqual((await upstairs).headers()["content-type"], "image/svg+xml");

assert.deepEqual(requested.filter((address) => !address.startsWith(url) && !address.startsWith(mapUrl) && !address.startsWith("data:")), []);
assert.deepEqual(problems, []);
await browser.close();
