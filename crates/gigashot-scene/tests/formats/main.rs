//! OBJ, PLY, STL and FBX files, their textures and their side files.

mod fbx;
mod mutations;
mod obj;
mod ply;
mod precision;
mod side_files;
mod stl;
mod support;
mod textures;
