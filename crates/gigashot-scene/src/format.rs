//! The kinds of scene file, and which importer reads each.

use std::path::Path;

use crate::{Error, error::Result};

/// The extensions of the files that [`Scene::open`](crate::Scene::open) reads, in lower case and without the dot.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "obj", "ply", "stl", "fbx", "las", "laz"];

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Gltf,
    Obj,
    Ply,
    Stl,
    Fbx,
    Las,
}

impl Format {
    /// Goes by the first bytes where they tell, because uploads lose their names.
    pub fn of(path: &Path, bytes: &[u8]) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        Ok(match (bytes, extension.as_str()) {
            ([], _) => return Err(Error::damaged("the file is empty")),
            ([b'g', b'l', b'T', b'F', ..], _) => Self::Gltf,
            _ if bytes.starts_with(b"Kaydara FBX") || bytes.starts_with(b"; FBX") => Self::Fbx,
            ([b'L', b'A', b'S', b'F', ..], _) => Self::Las,
            ([b'p', b'l', b'y', b'\n' | b'\r', ..], _) => Self::Ply,
            _ if bytes.starts_with(b"version https://git-lfs") => {
                return Err(Error("this is only a Git LFS pointer; fetch the file with `git lfs pull`".into()));
            }
            (_, "obj") => Self::Obj,
            (_, "ply") => Self::Ply,
            (_, "stl") => Self::Stl,
            (_, "las" | "laz") => Self::Las,
            (_, "fbx") => Self::Fbx,
            (_, "glb" | "gltf") | ([b'{', ..], _) => Self::Gltf,
            _ if bytes.starts_with(b"solid") || crate::stl::has_binary_length(bytes) => Self::Stl,
            _ => {
                let known = EXTENSIONS.join(", .");
                return Err(Error(format!("this kind of file cannot be opened; export the scene as one of .{known}")));
            }
        })
    }
}
