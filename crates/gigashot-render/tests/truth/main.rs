//! The renderer against geometry and physics, and against itself on other instruction sets.

mod coverage;
mod filtering;
mod invariance;
mod light;
mod ray_caster;
mod scenes;
mod shadows;
mod shot;
mod texture_memory;
mod textures;
