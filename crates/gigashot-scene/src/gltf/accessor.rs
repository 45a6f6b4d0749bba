//! Accessors as arrays of `f32` or `u32`: borrowed from the file where it holds just that, converted otherwise.

use std::sync::Mutex;

use rayon::prelude::*;

use super::{
    schema::{Accessor, Document, Kind, Sparse, Start, Whole},
    views::Budget,
};
use crate::{
    Array, Error,
    error::{Result, intact},
    mesh::{CHUNK, all_finite},
};

const _: () = assert!(cfg!(target_endian = "little"), "glTF's bytes are read in place");

const BYTE: usize = 5120;
const UNSIGNED_BYTE: usize = 5121;
const SHORT: usize = 5122;
const UNSIGNED_SHORT: usize = 5123;
pub const UNSIGNED_INT: usize = 5125;
pub const FLOAT: usize = 5126;

/// What an accessor's numbers mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// Unsigned integers.
    Index,
    /// Coordinates, which must be finite.
    Position,
    /// Other numbers. Those that are not finite become zero.
    Number,
    /// Like `Number`, but integers span 0 to 1 (or -1 to 1) even if the exporter forgot to say so.
    Fraction,
}

/// Reads accessors from any thread, each one once.
pub struct Accessors<'a> {
    pub document: &'a Document,
    pub views: &'a [Result<Array<u8>>],
    pub budget: &'a Budget,
    /// For each accessor, so that threads seldom meet.
    made: Vec<Mutex<Vec<(Made, Words)>>>,
}

/// With the highest of them, if they are corners.
type Words = (Array<u32>, u32);

/// What is made of an accessor, for primitives to share.
#[derive(Clone, Copy, PartialEq)]
pub enum Made {
    Words { width: usize, meaning: Meaning },
    Corners { mode: usize },
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, views: &'a [Result<Array<u8>>], budget: &'a Budget) -> Self {
        Self { document, views, budget, made: document.accessors.iter().map(|_| Mutex::default()).collect() }
    }

    pub fn free(self) {
        super::free(self.made);
    }

    /// Two threads may both make the value: waiting for the other could deadlock, since `make` runs rayon tasks.
    pub fn once(&self, index: Whole, key: Made, make: impl FnOnce() -> Result<Words>) -> Result<Words> {
        let made = index.of("accessor", &self.made)?;
        let made = || made.lock().expect("nothing panics under the lock");
        if let Some((_, value)) = made().iter().find(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        let value = make()?;
        made().push((key, value.clone()));
        Ok(value)
    }

    pub fn indices(&self, index: Whole) -> Result<Array<u32>> {
        self.words(index, 1, Meaning::Index)
    }

    /// Items of `N` numbers. Three are accepted for four, and the fourth is then 1.
    pub fn floats<const N: usize>(&self, index: Whole, meaning: Meaning) -> Result<Array<[f32; N]>> {
        Ok(self.words(index, N, meaning)?.cast().expect("whole items of aligned words"))
    }

    /// All the numbers of an accessor of scalars or vectors.
    pub fn numbers(&self, index: Whole) -> Result<Array<f32>> {
        let width = index.of("accessor", &self.document.accessors)?.width();
        Ok(self.words(index, width, Meaning::Number)?.cast().expect("words are as large as floats"))
    }

    /// The bits of `width` numbers an item.
    fn words(&self, index: Whole, width: usize, meaning: Meaning) -> Result<Array<u32>> {
        let accessor = index.of("accessor", &self.document.accessors)?;
        let make = || {
            let words = self.read(accessor, width, meaning)?;
            if meaning == Meaning::Index || all_finite(bytemuck::cast_slice(&words)) {
                return Ok(words);
            }
            intact!(meaning != Meaning::Position, "accessor {} holds a NaN or an infinity", index.0);
            let finite = |&bits: &u32| if f32::from_bits(bits).is_finite() { bits } else { 0 };
            Ok(words.iter().map(finite).collect::<Vec<u32>>().into())
        };
        Ok(self.once(index, Made::Words { width, meaning }, || Ok((make()?, 0)))?.0)
    }

    fn read(&self, accessor: &Accessor, width: usize, meaning: Meaning) -> Result<Array<u32>> {
        let (kind, count) = (accessor.r#type, accessor.count.0);
        let components = match (kind, width) {
            (Kind::Scalar, 1) | (Kind::Vec2, 2) | (Kind::Vec3, 3) | (Kind::Vec4, 4) | (Kind::Mat4, 16) => width,
            (Kind::Vec3, 4) => 3,
            (Kind::Unknown, _) => return Err(Error::damaged("an accessor's type is missing, or not one of glTF's")),
            _ => {
                return Err(Error::damaged(format_args!("an accessor has type {kind:?} where {width} numbers belong")));
            }
        };
        let normalised = accessor.normalized || meaning == Meaning::Fraction;
        let format = Format::new(accessor.component_type, components, width, meaning == Meaning::Index, normalised)?;
        let items = accessor.buffer_view.map(|_| self.items(&accessor.start(), count, &format)).transpose()?;
        self.budget.spend(count, width * 4)?;
        if let Some((bytes, stride)) = &items
            && format.is_native
            && *stride == width * 4
            && accessor.sparse.is_none()
            && let Some(words) = bytes.cast()
        {
            return Ok(words);
        }
        let mut words = items.map_or_else(|| vec![0; count * width], |items| format.convert(items, count));
        if let Some(sparse) = &accessor.sparse {
            self.overlay(sparse, &format, &mut words)?;
        }
        Ok(words.into())
    }

    /// The bytes from the first of `count` items to the last, and the step between them.
    fn items(&self, start: &Start, count: usize, format: &Format) -> Result<(Array<u8>, usize)> {
        let index = start.buffer_view.ok_or_else(|| Error::damaged("a sparse accessor has no buffer view"))?;
        let view = index.of("buffer view", self.views)?.as_ref().map_err(Error::clone)?;
        let stride = match self.document.buffer_views[index.0].byte_stride {
            None | Some(Whole(0)) => format.item_size,
            Some(Whole(stride)) => stride,
        };
        intact!(stride >= format.item_size && stride <= 4096, "buffer view {} has a stride of {stride}", index.0);
        let length = count.checked_sub(1).map_or(0, |last| last * stride + format.item_size);
        let past_end = || Error::damaged(format_args!("{count} items do not fit in buffer view {}", index.0));
        Ok((view.slice(start.byte_offset.0, length).ok_or_else(past_end)?, stride))
    }

    fn overlay(&self, sparse: &Sparse, format: &Format, words: &mut [u32]) -> Result<()> {
        let (count, width) = (sparse.count.0, format.width);
        intact!(count <= words.len() / width, "a sparse accessor replaces more items than it has");
        let index_format = Format::new(sparse.indices.component_type, 1, 1, true, false)?;
        let indices = index_format.convert(self.items(&sparse.indices.start, count, &index_format)?, count);
        let values = format.convert(self.items(&sparse.values, count, format)?, count);
        for (&index, value) in indices.iter().zip(values.chunks_exact(width)) {
            let item = words.chunks_exact_mut(width).nth(index as usize);
            item.ok_or_else(|| Error::damaged("a sparse index is out of range"))?.copy_from_slice(value);
        }
        Ok(())
    }
}

/// How items lie in the file, and how they become words.
struct Format {
    item_size: usize,
    components: usize,
    width: usize,
    /// Whether an item's bytes are its words already.
    is_native: bool,
    /// Converts the items that start every so many bytes.
    run: fn(&Format, &[u8], usize, &mut [u32]),
}

impl Format {
    fn new(component: Whole, components: usize, width: usize, integer: bool, normalised: bool) -> Result<Self> {
        macro_rules! from {
            ($source:ty, $to_word:expr) => {
                Self {
                    item_size: size_of::<$source>() * components,
                    components,
                    width,
                    is_native: size_of::<$source>() == 4 && components == width,
                    run: |format, bytes, stride, words| {
                        format.each(bytes, stride, words, |bytes| $to_word(<$source>::from_le_bytes(bytes)))
                    },
                }
            };
            (float $source:ty) => {
                match normalised {
                    true => from!($source, |n| (f32::from(n) / f32::from(<$source>::MAX)).max(-1.0).to_bits()),
                    false => from!($source, |n| f32::from(n).to_bits()),
                }
            };
        }
        Ok(match (component.0, integer) {
            (UNSIGNED_BYTE, true) => from!(u8, u32::from),
            (UNSIGNED_SHORT, true) => from!(u16, u32::from),
            (UNSIGNED_INT, true) | (FLOAT, false) => from!(u32, u32::from),
            (BYTE, false) => from!(float i8),
            (UNSIGNED_BYTE, false) => from!(float u8),
            (SHORT, false) => from!(float i16),
            (UNSIGNED_SHORT, false) => from!(float u16),
            (code, _) => return Err(Error::damaged(format_args!("an accessor has the wrong component type, {code}"))),
        })
    }

    fn convert(&self, (bytes, stride): (Array<u8>, usize), count: usize) -> Vec<u32> {
        let mut words = vec![0; count * self.width];
        let tasks = words.par_chunks_mut(CHUNK * self.width).zip(bytes.par_chunks(CHUNK * stride));
        tasks.with_max_len(1).for_each(|(words, bytes)| (self.run)(self, bytes, stride, words));
        words
    }

    fn each<const SIZE: usize>(
        &self,
        bytes: &[u8],
        stride: usize,
        words: &mut [u32],
        word: impl Fn([u8; SIZE]) -> u32,
    ) {
        let run = |bytes: &[u8], words: &mut [u32]| {
            words.iter_mut().zip(bytes.as_chunks().0).for_each(|(to, from)| *to = word(*from));
        };
        if stride == SIZE * self.width && self.components == self.width {
            return run(bytes, words);
        }
        for (item, bytes) in words.chunks_exact_mut(self.width).zip(bytes.chunks(stride)) {
            item[self.width - 1] = 1.0_f32.to_bits();
            run(bytes, &mut item[..self.components]);
        }
    }
}
