//! `gigashot.json` in a folder of tiles: what viewers need to know, and thereby which files there are ours.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::pyramid::grid::{Grid, Tile};
use crate::{MAX_SIDE, Size, TileSize};

/// The file in a folder of tiles that describes them.
pub const NAME: &str = "gigashot.json";
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    pub width: u32,
    pub height: u32,
    pub tile_size: u32,
    /// The zoom of the full resolution.
    pub max_zoom: u32,
    /// The tiles' extension.
    pub format: String,
    pub transparent: bool,
    /// `[z, x, y]` of the tiles that are left out, each with all the tiles under it.
    pub empty: BTreeSet<[u32; 3]>,
    /// The CRC-32 of `index.html` as we wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page_crc: Option<u32>,
}

impl Manifest {
    pub fn parse(json: &[u8]) -> Option<Self> {
        let known = |manifest: &Self| manifest.version == VERSION && manifest.max_zoom <= MAX_SIDE.ilog2();
        serde_json::from_slice(json)
            .ok()
            .filter(|manifest| known(manifest) && TileSize::new(manifest.tile_size).is_some())
    }

    pub fn grid(&self) -> Grid {
        Grid { size: Size { width: self.width, height: self.height }, side: self.tile_size, top: self.max_zoom }
    }

    /// Whether the pyramid has this tile.
    pub fn has(&self, [z, x, y]: [u32; 3], extension: &str) -> bool {
        extension == self.format
            && self.max_zoom.checked_sub(z).is_some_and(|level| self.grid().contains(Tile { level, x, y }))
            && !(0..=z).any(|up| self.empty.contains(&[z - up, x >> up, y >> up]))
    }
}
