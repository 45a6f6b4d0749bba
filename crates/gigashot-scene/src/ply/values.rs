//! The numbers in a PLY body, from text or from bytes.

use super::header::{Element, Scalar};
use crate::{
    Error,
    error::Result as SceneResult,
    import::text::{Cursor, Fault, PIECE},
};

pub trait Values<'a> {
    /// Goes to the start of the next row, if there is one.
    fn next_row(&mut self) -> bool;
    fn end_row(&mut self);
    fn number(&mut self, scalar: Scalar) -> Result<f64, Fault<'a>>;
    fn whole(&mut self, scalar: Scalar) -> Result<i64, Fault<'a>>;
    fn rest(&self) -> &'a [u8];
}

impl<'a> Values<'a> for Cursor<'a> {
    #[inline(always)]
    fn next_row(&mut self) -> bool {
        self.next_line()
    }

    #[inline(always)]
    fn end_row(&mut self) {
        self.line();
    }

    #[inline(always)]
    fn number(&mut self, scalar: Scalar) -> Result<f64, Fault<'a>> {
        let whole = if scalar.is_float() { None } else { digits(self) };
        match whole {
            Some(whole) => Ok(whole as f64),
            None => Cursor::number(self),
        }
    }

    #[inline(always)]
    fn whole(&mut self, _: Scalar) -> Result<i64, Fault<'a>> {
        if let Some(whole) = digits(self) {
            return Ok(whole);
        }
        let fault = self.fault("a whole number");
        Cursor::number(self).ok().filter(|number| number.fract() == 0.0).map(|number| number as i64).ok_or(fault)
    }

    fn rest(&self) -> &'a [u8] {
        self.rest
    }
}

/// Reads the next word, if it is all digits.
#[inline(always)]
fn digits(cursor: &mut Cursor) -> Option<i64> {
    cursor.has_word();
    let mut after = *cursor;
    after.digits().filter(|_| after.at_word_end()).inspect(|_| *cursor = after)
}

/// Bytes that are big-endian if `BIG` is.
pub struct Binary<'a, const BIG: bool>(pub &'a [u8]);

impl<'a, const BIG: bool> Binary<'a, BIG> {
    /// Cuts the element at the start of `body` into runs of whole rows. They stop early if the body does.
    pub fn pieces(mut body: &'a [u8], element: &Element) -> SceneResult<impl Iterator<Item = &'a [u8]> + Send> {
        let sizes = element.properties.iter().map(|property| property.length.is_none().then(|| property.scalar.size()));
        let (stride, mut left) = (sizes.sum::<Option<usize>>(), element.count);
        if stride.is_some_and(|stride| left.saturating_mul(stride as u64) > body.len() as u64) {
            return Err::<_, Error>(super::too_few(element));
        }
        Ok(std::iter::from_fn(move || {
            let mut length = 0;
            if let Some(stride) = stride {
                let rows = left.min(PIECE.div_ceil(stride) as u64);
                (length, left) = (rows as usize * stride, left - rows);
            }
            while stride.is_none() && left > 0 && length < PIECE {
                (length, left) = (Self::row_end(body, length, element)?, left - 1);
            }
            body.split_off(..length).filter(|piece| !piece.is_empty())
        }))
    }

    #[inline(always)]
    fn row_end(body: &'a [u8], mut at: usize, element: &Element) -> Option<usize> {
        for property in &element.properties {
            let mut count = 1;
            if let Some(scalar) = property.length {
                count = usize::try_from(Self(body.get(at..)?).whole(scalar).ok()?).ok()?;
                at += scalar.size();
            }
            at = at.checked_add(count.checked_mul(property.scalar.size())?)?;
        }
        (at <= body.len()).then_some(at)
    }

    /// The next bytes, least significant first.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Fault<'a>> {
        let (&(mut bytes), rest) = self.0.split_first_chunk().ok_or(Fault { at: self.0, wanted: "a number" })?;
        self.0 = rest;
        if BIG {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<'a, const BIG: bool> Values<'a> for Binary<'a, BIG> {
    #[inline(always)]
    fn next_row(&mut self) -> bool {
        !self.0.is_empty()
    }

    fn end_row(&mut self) {}

    #[inline(always)]
    fn number(&mut self, scalar: Scalar) -> Result<f64, Fault<'a>> {
        Ok(match scalar {
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
            _ => self.whole(scalar)? as f64,
        })
    }

    #[inline(always)]
    fn whole(&mut self, scalar: Scalar) -> Result<i64, Fault<'a>> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::I64 | Scalar::U64 => i64::from_le_bytes(self.take()?),
            Scalar::F32 => f32::from_le_bytes(self.take()?) as i64,
            Scalar::F64 => f64::from_le_bytes(self.take()?) as i64,
        })
    }

    fn rest(&self) -> &'a [u8] {
        self.0
    }
}
