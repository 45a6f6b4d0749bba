//! The most that a scene may hold. Each limit is set above real work, so that a hostile file is refused quickly.

/// Placed meshes in one scene.
pub const INSTANCES: usize = 1 << 24;

/// An image's width or height.
pub const IMAGE_SIDE: u32 = 1 << 16;

/// An image's width times its height.
pub const IMAGE_PIXELS: u64 = 1 << 30;

/// Bytes of geometry that any file may unpack to, before [`UNPACKED_PER_BYTE`] is added.
pub const UNPACKED_BYTES: u64 = 1 << 30;

/// Further bytes of geometry that a file may unpack to for each byte that it and its buffers hold.
pub const UNPACKED_PER_BYTE: u64 = 64;
