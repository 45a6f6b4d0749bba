//! The things that stand in the city, each about its own origin. Fronts face +Z, and vehicles head along +X.

pub mod boats;
pub mod cathedral;
mod facade;
pub mod fair;
pub mod flats;
pub mod furniture;
pub mod houses;
pub mod palace;
pub mod towers;

pub mod vehicles;

/// Colours that recur, so that the city holds together.
pub mod palette {
    pub const WHITE: u32 = 0xf6f1e6;
    pub const LIMESTONE: u32 = 0xe9dabd;
    pub const IRON: u32 = 0x2f3a3e;
    pub const SLATE: u32 = 0x7c8696;
    pub const VERDIGRIS: u32 = 0x6fb5a0;
    pub const GOLD: u32 = 0xf2c14e;
    pub const TIMBER: u32 = 0xb98d5f;
    pub const WINDOW: u32 = 0x3b566b;
    pub const ACCENTS: [u32; 7] = [0xcf4436, 0x2f6f8f, 0xeab23e, 0x2f7d63, 0xe07b3c, 0x8c2f3f, 0x3a9aa5];
    pub const FLOWERS: [u32; 5] = [0xe0483e, 0xf08aa8, 0xf5c842, 0x9a7ad0, 0xf7f0e6];
}
