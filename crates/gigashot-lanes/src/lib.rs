//! SIMD lanes that give the same bits on every CPU.
//!
//! Only correctly rounded operations are offered, and a vector has 16 lanes everywhere: one AVX-512 register, two of
//! AVX2, four of NEON or SSE2. So neither a result nor a branch on lanes depends on the instruction set.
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
pub use memory::{Entries, Places, prefetch};
pub use vector::{D, DMask, F, I, LANES, Mask, Operand};
