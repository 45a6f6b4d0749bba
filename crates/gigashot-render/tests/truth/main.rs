//! The renderer against geometry and physics, and against itself on other instruction sets.

mod aspects;
mod coverage;
mod environment;
mod filtering;
mod invariance;
mod lamps;
mod layers;
mod light;
mod lit_sheets;
mod marks;
mod occlusion;
mod outlines;
mod passes;
mod ray_caster;
mod scenes;
mod shadows;
mod sheets;
mod shot;
mod swatches;
mod texture_memory;
mod textures;
mod transparency;
mod washes;
