//! SIMD lanes that give the same bits on every CPU.
//!
//! Only correctly rounded operations are offered, and each acts on every lane alone, so a result depends neither on
//! the instruction set nor on the register width (4, 8 or 16 lanes of 32 bits).
//!
//! Write a kernel as an `#[inline(always)]` function generic over [`Simd`], and start it with [`dispatch!`]. Every
//! function and closure between the two must be `#[inline(always)]`, or be entered through [`outlined!`]: a missed
//! one turns each instruction into a call.

mod isa;
mod memory;
pub mod srgb;
mod vector;

pub use fearless_simd::Simd;
pub use isa::{Isa, IsaError};
pub use vector::{D, DMask, F, I, Mask, lanes};

/// The widest register, in 32-bit lanes. Arrays of this length divide into whole vectors on every CPU.
pub const MAX_LANES: usize = 16;
