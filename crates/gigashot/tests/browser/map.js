// Works the web map in FOLDER/world: two floors of a level that spans -10..10 on X and Z.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, folder] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const page = await browser.newPage({ viewport: { width: 1000, height: 700 }, offline: true });
const [problems, requested] = [[], []];
page.on("pageerror", (error) => problems.push(String(error)));
page.on("request", (request) => requested.push(request.url()));
page.on("requestfailed", (request) => {
  if (request.failure().errorText !== "net::ERR_ABORTED") problems.push(request.url());
});
await page.goto(pathToFileURL(`${folder}/world/index.html`).href);

/** Points at the one marker that shows, and gives its label and the coordinates read there. */
async function pointAtMarker() {
  await page.waitForTimeout(400);
  const { x, y, width, height } = await page.locator(".marker:visible svg").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  const place = (await page.locator("#place").textContent()).match(/X (\S+) +Z (\S+)/).slice(1);
  return [await page.locator(".marker:visible").textContent(), ...place.map((text) => Math.round(10 * text) / 10)];
}

assert.deepEqual(await pointAtMarker(), ["</script><b>{script}", 3, -5]);
assert(!requested.some((url) => url.includes("floor-2")));
await page.getByRole("button", { name: "Floor 2" }).click();
assert.deepEqual(await pointAtMarker(), ["Upstairs", -6, 2]);
assert(requested.some((url) => url.includes("floor-2/0/0/0")));
assert.deepEqual(problems, []);
await browser.close();
