//! Vectors of 512 bits, and their arithmetic.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use fearless_simd::{f32x16, f64x8, i32x16, mask32x16, mask64x8, prelude::*, u32x16};

/// How many lanes [`F`] and [`I`] have.
pub const LANES: usize = 16;

/// Lanes of `f32`.
#[derive(Clone, Copy, Debug)]
pub struct F<S: Simd>(pub f32x16<S>);

/// Lanes of `i32`. Arithmetic wraps.
#[derive(Clone, Copy, Debug)]
pub struct I<S: Simd>(pub i32x16<S>);

/// Lanes of `f64`, half as many as [`F`] has.
#[derive(Clone, Copy, Debug)]
pub struct D<S: Simd>(pub f64x8<S>);

/// A truth value for each lane of [`F`] or [`I`].
#[derive(Clone, Copy)]
pub struct Mask<S: Simd>(pub mask32x16<S>);

/// A truth value for each lane of [`D`].
#[derive(Clone, Copy)]
pub struct DMask<S: Simd>(pub mask64x8<S>);

/// A vector, or a scalar that stands for the same value in every lane.
pub trait Operand<S: Simd, V>: Copy {
    /// As a vector.
    fn widen(self, simd: S) -> V;
}

macro_rules! operators {
    ($vector:ident: $($op:ident $method:ident),*) => {$(
        impl<S: Simd, R: Operand<S, $vector<S>>> $op<R> for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: R) -> Self {
                Self(self.0.$method(other.widen(self.simd()).0))
            }
        }
    )*};
}

macro_rules! comparisons {
    ($mask:ident: $($name:ident $method:ident $doc:literal),*) => {$(
        #[doc = $doc]
        #[inline(always)]
        pub fn $name(self, other: impl Operand<S, Self>) -> $mask<S> {
            $mask(self.0.$method(other.widen(self.simd()).0))
        }
    )*};
}

macro_rules! vector {
    ($vector:ident, $raw:ident, $scalar:ty, $lanes:literal, $mask:ident) => {
        impl<S: Simd> Operand<S, $vector<S>> for $vector<S> {
            #[inline(always)]
            fn widen(self, _: S) -> Self {
                self
            }
        }

        impl<S: Simd> Operand<S, $vector<S>> for $scalar {
            #[inline(always)]
            fn widen(self, simd: S) -> $vector<S> {
                $vector::splat(simd, self)
            }
        }

        impl<S: Simd> Neg for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        operators!($vector: Add add, Sub sub, Mul mul);

        impl<S: Simd> $vector<S> {
            /// A value for each lane.
            #[inline(always)]
            pub fn new(simd: S, values: [$scalar; $lanes]) -> Self {
                Self($raw::load_array(simd, values))
            }

            /// The same value in every lane.
            #[inline(always)]
            pub fn splat(simd: S, value: $scalar) -> Self {
                Self($raw::splat(simd, value))
            }

            /// The values from index `at` on.
            #[inline(always)]
            pub fn load(simd: S, values: &[$scalar], at: usize) -> Self {
                Self($raw::from_slice(simd, &values[at..at + $lanes]))
            }

            /// Overwrites the values from index `at` on.
            #[inline(always)]
            pub fn store(self, values: &mut [$scalar], at: usize) {
                self.0.store_slice(&mut values[at..at + $lanes]);
            }

            /// The lanes, in order.
            #[inline(always)]
            pub fn array(self) -> [$scalar; $lanes] {
                self.0.to_array()
            }

            /// The token of the instruction set.
            #[inline(always)]
            pub fn simd(self) -> S {
                self.0.token()
            }

            /// The magnitude.
            #[inline(always)]
            pub fn abs(self) -> Self {
                Self(self.0.abs())
            }

            /// `self` if it is less, else `other`: so `other` where either is NaN.
            #[inline(always)]
            pub fn min(self, other: impl Operand<S, Self>) -> Self {
                let other = other.widen(self.simd());
                // x86 defines its instruction just so; Arm's differs on NaN and signed zero.
                if cfg!(target_arch = "x86_64") { Self(self.0.min(other.0)) } else { self.lt(other).select(self, other) }
            }

            /// `self` if it is greater, else `other`: so `other` where either is NaN.
            #[inline(always)]
            pub fn max(self, other: impl Operand<S, Self>) -> Self {
                let other = other.widen(self.simd());
                if cfg!(target_arch = "x86_64") { Self(self.0.max(other.0)) } else { self.gt(other).select(self, other) }
            }

            /// Within `low` and `high`; NaN becomes `low`.
            #[inline(always)]
            pub fn clamp(self, low: impl Operand<S, Self>, high: impl Operand<S, Self>) -> Self {
                self.max(low).min(high)
            }

            /// The least lane. No lane may be NaN, and the sign of a zero is unspecified.
            #[inline(always)]
            pub fn least(self) -> $scalar {
                self.0.reduce_min()
            }

            /// The greatest lane. No lane may be NaN, and the sign of a zero is unspecified.
            #[inline(always)]
            pub fn greatest(self) -> $scalar {
                self.0.reduce_max()
            }

            comparisons!($mask: eq simd_eq "Equal.", lt simd_lt "Less.", gt simd_gt "Greater.",
                le simd_le "Less or equal.", ge simd_ge "Greater or equal.");
        }

        impl<S: Simd> Choose<$mask<S>> for $vector<S> {
            #[inline(always)]
            fn choose(mask: $mask<S>, yes: Self, no: Self) -> Self {
                Self(mask.0.select(yes.0, no.0))
            }
        }
    };
}

/// A vector whose lanes a mask can pick.
pub trait Choose<M> {
    fn choose(mask: M, yes: Self, no: Self) -> Self;
}

macro_rules! mask {
    ($mask:ident, $raw:ident) => {
        mask!(@operators $mask: BitAnd bitand, BitOr bitor, BitXor bitxor);

        impl<S: Simd> Not for $mask<S> {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }

        impl<S: Simd> $mask<S> {
            /// Lane `i` is bit `i`; higher bits are ignored.
            #[inline(always)]
            pub fn from_bits(simd: S, bits: u32) -> Self {
                Self($raw::from_bitmask(simd, bits.into()))
            }

            /// Bit `i` is lane `i`.
            #[inline(always)]
            pub fn bits(self) -> u32 {
                self.0.to_bitmask() as u32
            }

            /// Whether some lane is true.
            #[inline(always)]
            pub fn any(self) -> bool {
                self.0.any_true()
            }

            /// Whether every lane is true.
            #[inline(always)]
            pub fn all(self) -> bool {
                self.0.all_true()
            }

            /// `yes` in the true lanes and `no` in the rest.
            #[inline(always)]
            pub fn select<V: Choose<Self>>(self, yes: V, no: V) -> V {
                V::choose(self, yes, no)
            }
        }
    };
    (@operators $mask:ident: $($op:ident $method:ident),*) => {$(
        impl<S: Simd> $op for $mask<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

macro_rules! float {
    ($vector:ident) => {
        operators!($vector: Div div);

        impl<S: Simd> $vector<S> {
            /// One over each lane.
            #[inline(always)]
            pub fn recip(self) -> Self {
                Self::splat(self.simd(), 1.0) / self
            }

            /// The square root.
            #[inline(always)]
            pub fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }

            /// Rounded down.
            #[inline(always)]
            pub fn floor(self) -> Self {
                Self(self.0.floor())
            }

            /// Rounded to the nearest whole number, ties to even.
            #[inline(always)]
            pub fn round(self) -> Self {
                Self(self.0.round_ties_even())
            }
        }
    };
}

vector!(F, f32x16, f32, 16, Mask);
vector!(I, i32x16, i32, 16, Mask);
vector!(D, f64x8, f64, 8, DMask);
mask!(Mask, mask32x16);
mask!(DMask, mask64x8);
float!(F);
float!(D);
operators!(I: BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<S: Simd> F<S> {
    /// `self * factor + term`, rounded once.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Operand<S, Self>, term: impl Operand<S, Self>) -> Self {
        #[inline(never)]
        fn emulated<S: Simd>(a: f32x16<S>, b: f32x16<S>, c: f32x16<S>) -> f32x16<S> {
            a.mul_add_precise(b, c)
        }
        let (factor, term) = (factor.widen(self.simd()).0, term.widen(self.simd()).0);
        // Without the instruction this is hundreds of others, which would swamp the build if copied to each use.
        let is_emulated = cfg!(target_arch = "x86_64") && <S::f32s as SimdBase<S>>::LEN == 4;
        Self(if is_emulated { emulated(self.0, factor, term) } else { self.0.mul_add_precise(factor, term) })
    }

    /// `self` at 0, `to` at 1.
    #[inline(always)]
    pub fn lerp(self, to: impl Operand<S, Self>, amount: impl Operand<S, Self>) -> Self {
        (to.widen(self.simd()) - self).mul_add(amount, self)
    }

    /// The polynomial with these coefficients, the constant first.
    #[inline(always)]
    pub fn polynomial<const N: usize>(self, coefficients: [f32; N]) -> Self {
        let mut sum = Self::splat(self.simd(), coefficients[N - 1]);
        for power in (0..N - 1).rev() {
            sum = sum.mul_add(self, coefficients[power]);
        }
        sum
    }

    /// The sum of the lanes, in one order on every CPU.
    #[inline(always)]
    pub fn sum(self) -> f32 {
        let (low, high) = self.0.split();
        let (low, high) = (low + high).split();
        let [a, b, c, d] = (low + high).to_array();
        (a + c) + (b + d)
    }

    /// Rounded towards zero. CPUs disagree outside the range of `i32` and on NaN: clamp first.
    #[inline(always)]
    pub fn to_int(self) -> I<S> {
        I(self.0.to_int())
    }

    /// The same bits as integers.
    #[inline(always)]
    pub fn to_bits(self) -> I<S> {
        I(self.0.bitcast())
    }

    /// The first and second half of the lanes, exactly.
    #[inline(always)]
    pub fn to_doubles(self) -> [D<S>; 2] {
        let (low, high) = self.0.widen();
        [D(low), D(high)]
    }

    /// The lanes of both, rounded to `f32`.
    #[inline(always)]
    pub fn from_doubles([low, high]: [D<S>; 2]) -> Self {
        Self(low.0.narrow(high.0))
    }
}

impl<S: Simd> I<S> {
    /// The nearest `f32`.
    #[inline(always)]
    pub fn to_float(self) -> F<S> {
        F(self.0.to_float())
    }

    /// The same bits as floats.
    #[inline(always)]
    pub fn as_float(self) -> F<S> {
        F(self.0.bitcast())
    }

    /// The lesser, with both taken as unsigned.
    #[inline(always)]
    pub fn min_unsigned(self, other: Self) -> Self {
        Self(self.0.bitcast::<u32x16<S>>().min(other.0.bitcast::<u32x16<S>>()).bitcast())
    }

    /// Shifted right, with zeros coming in.
    #[inline(always)]
    pub fn shr_unsigned(self, bits: u32) -> Self {
        Self((self.0.bitcast::<u32x16<S>>() >> bits).bitcast())
    }

    /// The lanes of both, which must be whole numbers in the range of `i32`.
    #[inline(always)]
    pub fn from_doubles([low, high]: [D<S>; 2]) -> Self {
        // Adding 1.5 * 2^52 leaves the integer in the low half of the bits.
        const MAGIC: f64 = 6_755_399_441_055_744.0;
        Self((low + MAGIC).0.bitcast::<i32x16<S>>().unzip_low((high + MAGIC).0.bitcast::<i32x16<S>>()))
    }

    /// The even lanes of both, and the odd ones.
    #[inline(always)]
    pub fn deinterleave(self, next: Self) -> [Self; 2] {
        let (even, odd) = self.0.deinterleave(next.0);
        [Self(even), Self(odd)]
    }

    /// How many bits are set.
    #[inline(always)]
    pub fn count_ones(self) -> Self {
        Self(self.0.count_ones())
    }
}

impl<S: Simd> Shl<u32> for I<S> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(self.0 << bits)
    }
}

impl<S: Simd> Shr<u32> for I<S> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(self.0 >> bits)
    }
}

impl<S: Simd> Shr for I<S> {
    type Output = Self;

    /// Each lane by its own count, from 0 to 31.
    #[inline(always)]
    fn shr(self, bits: Self) -> Self {
        Self(self.0 >> bits.0)
    }
}

impl<S: Simd> Mask<S> {
    /// `value` in the true lanes and zero in the rest.
    #[inline(always)]
    pub fn keep(self, value: I<S>) -> I<S> {
        I(self.0.to_vector()) & value
    }
}
