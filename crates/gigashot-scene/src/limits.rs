//! The most that a scene may hold. Each limit is set above real work, so that a hostile file is refused quickly.

/// Placed meshes in one scene.
pub const INSTANCES: usize = 1 << 24;

/// Vertices, and triangles, in one OBJ, PLY or STL file or in one FBX mesh.
pub const SHAPES: usize = 1_000_000_000;

/// Corners of one concave polygon.
pub const POLYGON_CORNERS: usize = 1 << 16;

/// Kinds of element in a PLY header.
pub const PLY_ELEMENTS: usize = 256;

/// How deep FBX nodes may nest.
pub const FBX_DEPTH: u32 = 10_000;

/// Files and folders that are looked through for a side file that is not where the scene says.
pub const SEARCHED_FILES: usize = 100_000;

/// An image's width or height.
pub const IMAGE_SIDE: u32 = 1 << 16;

/// An image's width times its height.
pub const IMAGE_PIXELS: u64 = 1 << 30;

/// Pixels that any scene's images may have together, before [`PIXELS_PER_BYTE`] is added.
pub const SCENE_PIXELS: u64 = 1 << 33;

/// Further pixels for each byte of the scene's files.
pub const PIXELS_PER_BYTE: u64 = 1024;

/// Bytes of geometry that any file may unpack to, before [`UNPACKED_PER_BYTE`] is added.
pub const UNPACKED_BYTES: u64 = 1 << 30;

/// Further bytes of geometry that a file may unpack to for each byte that it and its buffers hold.
pub const UNPACKED_PER_BYTE: u64 = 64;
