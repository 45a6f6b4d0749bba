//! The CPU renderer.
//!
//! A [`Stage`] holds what a scene needs for any picture; a [`Renderer`] is one picture of it, as a source of pixels.
//!
//! The image is a grid of 64x64 px bins, and a bin's pixels are a pure function of scene, view, settings and bin
//! index. Nothing passes from one bin to the next, and every decision is taken over fixed groups of 16 lanes whatever
//! the register width, so no batching of bins and no instruction set can change a bit.

/// `[expression; N]` with the index bound, unrolled. A closure here might not be inlined into its kernel.
macro_rules! each {
    ($index:ident in 2 => $value:expr) => { each!(@ $index, $value, 0, 1) };
    ($index:ident in 3 => $value:expr) => { each!(@ $index, $value, 0, 1, 2) };
    ($index:ident in 4 => $value:expr) => { each!(@ $index, $value, 0, 1, 2, 3) };
    (@ $index:ident, $value:expr, $($at:literal),*) => { [$({ let $index: usize = $at; $value }),*] };
}

/// Compiles an expression twice: for the usual four samples, with `$count` a constant so that loops unroll, and for any.
macro_rules! with_samples {
    ($count:ident = $samples:expr => $value:expr) => {
        match $samples {
            4 => {
                let $count: usize = 4;
                $value
            }
            $count => $value,
        }
    };
}

mod aspect;
mod backdrop;
mod blend;
mod curves;
mod environment;
mod fragments;
mod geometry;
mod grid;
mod ground;
mod job;
mod light;
mod material;
mod meter;
mod pages;
mod painter;
mod pool;
mod projection;
mod renderer;
mod resolve;
mod settings;
mod shade;
mod shadow;
mod stage;
mod strokes;
mod surface;
mod texture;
mod trace;
mod uses;
mod vector;
mod visibility;
mod wash;

pub use environment::Panorama;
pub use renderer::{Error, Renderer};
pub use settings::{
    Background, Environment, HalfSpace, Metered, Occlusion, Pass, Relief, Samples, Settings, Style, ToneMap, View,
};
pub use stage::Stage;
pub use strokes::{Outline, Strokes};
pub use texture::ScratchError;
