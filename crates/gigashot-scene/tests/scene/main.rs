//! Scenes from files, from code and from the demos.

mod building;
mod choices;
mod compression;
mod corpus;
mod demos;
mod embedding;
mod faults;
mod geometry;
mod images;
mod looks;
mod side_files;
mod support;
