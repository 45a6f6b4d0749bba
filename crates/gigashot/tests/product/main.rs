//! Tests of the real command and the public library.

mod batch;
mod cameras;
mod command;
mod corpus;
mod failures;
mod formats;
mod invariance;
mod library;
mod light;
mod loading;
mod manual;
mod map_files;
mod maps;
mod orthophotos;
mod overlays;
mod resume;
mod shards;
mod strokes;
mod support;
mod texture_memory;
mod view;
