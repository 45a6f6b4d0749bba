//! Fits a plane or a quadric to sixteen colours.

use gigashot_lanes::{F, Simd, srgb};

use crate::{grid::Sixteen, vector::Triple};

/// 1, x, y, x², xy and y². A plane has the first three.
const TERMS: usize = 6;
const PLANE: usize = 3;
/// Red, green and blue in the sun, and in shadow.
const VALUES: usize = 6;
/// In codes a pixel. Half a pixel then makes an eighth of a code.
const GENTLE: f32 = 0.25;

/// sRGB codes, plus a half, over part of a bin.
pub struct Fit {
    origin: [f32; 2],
    coefficients: [[f32; VALUES]; TERMS],
    is_curved: bool,
    /// Whether it changes so slowly that a pixel's centre serves for any part of it.
    pub is_gentle: bool,
}

impl Fit {
    /// By least squares; `None` if some code is then off by more than `tolerance`.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        pixels: &[Sixteen<f32>; 2],
        colours: &[[Sixteen<f32>; 3]; 2],
        tolerance: f32,
    ) -> Option<Self> {
        let origin = each!(axis in 2 => pixels[axis][0]);
        let [x, y] = each!(axis in 2 => F::new(simd, pixels[axis]) - origin[axis]);
        let terms = [F::splat(simd, 1.0), x, y, x * x, x * y, y * y];
        let (mut columns, mut parts) = ([x; TERMS + VALUES], [[0.0; TERMS + VALUES]; TERMS]);
        columns[..TERMS].copy_from_slice(&terms);
        for (column, colour) in columns[TERMS..].iter_mut().zip(colours.as_flattened()) {
            *column = srgb::encode_8(F::new(simd, *colour));
        }
        // Gram and Schmidt's method, as modified for stability.
        for term in 0..TERMS {
            let (column, size) = (columns[term], (columns[term] * columns[term]).sum());
            // Along a sliver some terms tell nothing new.
            let scaled = column * if size > 1e-7 * (terms[term] * terms[term]).sum() { 1.0 / size } else { 0.0 };
            for (later, part) in columns.iter_mut().zip(&mut parts[term]).skip(term + 1) {
                *part = (scaled * *later).sum();
                *later = column.mul_add(-*part, *later);
            }
            if term + 1 == PLANE || term + 1 == TERMS {
                let mut fits = true;
                for left in &columns[TERMS..] {
                    fits &= left.abs().le(tolerance).all();
                }
                if fits {
                    return Some(Self::solved(origin, &parts[..=term]));
                }
            }
        }
        None
    }

    #[inline(always)]
    fn solved(origin: [f32; 2], parts: &[[f32; TERMS + VALUES]]) -> Self {
        let mut coefficients = [[0.0; VALUES]; TERMS];
        for (term, row) in parts.iter().enumerate().rev() {
            let mut rest = *row.last_chunk::<VALUES>().expect("the values come last");
            for later in term + 1..parts.len() {
                rest = std::array::from_fn(|value| rest[value] - row[later] * coefficients[later][value]);
            }
            coefficients[term] = rest;
        }
        let ([_, across, down, ..], is_curved) = (coefficients, parts.len() > PLANE);
        let is_gentle = (0..VALUES).fold(!is_curved, |is, at| is & (across[at].abs() + down[at].abs() <= GENTLE));
        Self { origin, coefficients, is_curved, is_gentle }
    }

    /// The codes at these places in the bin.
    #[inline(always)]
    pub fn codes<S: Simd>(&self, pixel: [F<S>; 2], is_dark: bool) -> Triple<S> {
        let [x, y] = each!(axis in 2 => pixel[axis] - self.origin[axis]);
        let term = |term: usize, channel: usize| self.coefficients[term][3 * usize::from(is_dark) + channel];
        if self.is_curved {
            each!(channel in 3 => {
                let [one, across, down, xx, xy, yy] = std::array::from_fn(|at| term(at, channel));
                x.mul_add(x.mul_add(xx, y.mul_add(xy, across)), y.mul_add(y.mul_add(yy, down), one))
            })
        } else {
            each!(channel in 3 => x.mul_add(term(1, channel), y.mul_add(term(2, channel), term(0, channel))))
        }
    }
}

/// The linear colour of those codes.
#[inline(always)]
pub fn decoded<S: Simd>(codes: Triple<S>) -> Triple<S> {
    each!(channel in 3 => srgb::decode(codes[channel].mul_add(1.0 / 255.0, -0.5 / 255.0)))
}
