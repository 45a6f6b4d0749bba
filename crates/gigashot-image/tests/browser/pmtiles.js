// Checks FOLDER/a.pmtiles against the tiles in FOLDER/a/, and prints whether it has leaf directories.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { PMTiles } from "pmtiles";

const folder = process.argv[2];
const bytes = new Uint8Array(readFileSync(`${folder}/a.pmtiles`)).buffer;
const archive = new PMTiles({ getKey: () => "a", getBytes: async (at, length) => ({ data: bytes.slice(at, at + length) }) });
const header = await archive.getHeader();
const manifest = JSON.parse(readFileSync(`${folder}/a/gigashot.json`));
assert.equal(header.maxZoom, manifest.max_zoom);
assert.equal((await archive.getMetadata()).gigashot.width, manifest.width);

let count = 0;
for (let z = 0; z <= header.maxZoom; z++) {
  for (let at = 0; at < 4 ** z; at++) {
    const [x, y] = [at % 2 ** z, at >> z];
    const [tile, file] = [await archive.getZxy(z, x, y), `${folder}/a/${z}/${x}/${y}.png`];
    assert.equal(Boolean(tile), existsSync(file), file);
    if (tile) assert(readFileSync(file).equals(Buffer.from(tile.data)), file);
    if (tile) count++;
  }
}
assert.equal(count, header.numAddressedTiles);
console.log(String(header.leafDirectoryLength > 0));
