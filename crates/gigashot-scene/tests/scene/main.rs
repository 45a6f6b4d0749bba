//! Scenes from files, from code and from the demos.

mod animation;
mod building;
mod choices;
mod compression;
mod corpus;
mod demos;
mod draco;
mod embedding;
mod faults;
mod geometry;
mod images;
mod ktx;
mod las;
mod looks;
mod side_files;
mod support;
mod tangents;
