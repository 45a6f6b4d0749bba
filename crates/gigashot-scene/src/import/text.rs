//! Words and numbers in lines of text. Lines may end in LF, CRLF or CR.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::{Array, Error};

/// Bytes in one task of parsing: its results stay in the cache.
pub(crate) const PIECE: usize = 256 << 10;

/// A file's text, in an encoding that agrees with ASCII and without a byte-order mark.
pub(crate) fn of(file: &Array<u8>) -> Array<u8> {
    match Encoding::for_bom(file) {
        Some((encoding, _)) if encoding != UTF_8 => encoding.decode(file).0.as_bytes().into(),
        mark => file.view(|bytes| bytes.get(mark.map_or(0, |(_, length)| length)..)).expect("the mark is in the file"),
    }
}

/// A name. These formats have no encoding, so exporters write in their system's.
pub(crate) fn name(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into()
}

/// Whether `text` holds these ASCII words, in any letter case.
pub(crate) fn mentions(text: &[u8], words: &str) -> bool {
    text.windows(words.len()).any(|window| window.eq_ignore_ascii_case(words.as_bytes()))
}

/// Cuts text into runs of whole lines. A line that ends in a backslash stays with the next.
pub(crate) fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let start = PIECE.min(text.len());
        let mut ends = memchr::memchr2_iter(b'\n', b'\r', &text[start..]).map(|end| start + end);
        let end = ends.find(|&end| !matches!(text[..=end], [.., b'\\', _] | [.., b'\\', b'\r', b'\n']));
        text.split_off(..end.unwrap_or(text.len())).filter(|piece| !piece.is_empty())
    })
}

/// What is wrong, and the text from there on.
pub(crate) struct Fault<'a> {
    pub at: &'a [u8],
    pub wanted: &'static str,
}

impl Fault<'_> {
    /// Names the line. `text` is all of the file's.
    pub fn within(&self, text: &[u8]) -> Error {
        let before = &text[..self.at.as_ptr().addr() - text.as_ptr().addr()];
        let [feeds, returns] = [b'\n', b'\r'].map(|end| memchr::memchr_iter(end, before).count());
        let found = match Cursor::new(self.at).word() {
            [] => "nothing".into(),
            word => format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(40)])),
        };
        Error::damaged(format_args!("line {} has {found} where {} should be", feeds.max(returns) + 1, self.wanted))
    }
}

/// A place in some text. Only [`Self::next_line`] leaves a line.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text }
    }

    /// Goes past blank lines to the next word, if there is one. The line before must have been read to its end.
    #[inline(always)]
    pub fn next_line(&mut self) -> bool {
        while let [..=b' ', rest @ ..] = self.rest {
            self.rest = rest;
        }
        !self.rest.is_empty()
    }

    /// Reads the rest of the line, without the blanks around it.
    #[inline(always)]
    pub fn line(&mut self) -> &'a [u8] {
        if let [b'\n' | b'\r', ..] = self.rest {
            return &[];
        }
        let end = memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len());
        let line;
        (line, self.rest) = self.rest.split_at(end);
        line.trim_ascii()
    }

    /// Goes to the line's next word, if it has one before any comment.
    #[inline(always)]
    pub fn has_word(&mut self) -> bool {
        loop {
            self.rest = match self.rest {
                [b' ', rest @ ..] => rest,
                [] | [b'\n' | b'\r' | b'#', ..] => return false,
                [b'\\', b'\r', b'\n', rest @ ..] | [b'\\', b'\n' | b'\r', rest @ ..] | [..b' ', rest @ ..] => rest,
                _ => return true,
            };
        }
    }

    /// Reads a word, which is empty at the end of the line.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        self.has_word();
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.iter().take_while(|&&byte| byte > b' ').count());
        word
    }

    /// Reads this byte, if it is next.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    pub fn at_word_end(&self) -> bool {
        matches!(self.rest, [] | [..=b' ' | b'#' | b'\\', ..]) && !matches!(self.rest, [b'#', b'I' | b'Q' | b'S', ..])
    }

    /// Reads a word that is a number.
    #[inline(always)]
    pub fn number(&mut self) -> Result<f64, Fault<'a>> {
        self.has_word();
        if let Ok((number, length)) = fast_float2::parse_partial(self.rest) {
            let after = Self::new(&self.rest[length..]);
            if after.at_word_end() {
                *self = after;
                return Ok(number);
            }
        }
        self.odd_number()
    }

    /// What C's `printf` writes in other languages' locales, and for NaN on Windows.
    #[cold]
    fn odd_number(&mut self) -> Result<f64, Fault<'a>> {
        let (fault, mut after) = (self.fault("a number"), *self);
        let word = after.word();
        let is_nan = ["nan(", ".#IN", ".#QNAN", ".#SNAN"].iter().any(|spelling| mentions(word, spelling));
        let pointed: Vec<u8> = word.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
        let number = if is_nan { f64::NAN } else { fast_float2::parse(pointed).map_err(|_| fault)? };
        *self = after;
        Ok(number)
    }

    #[inline(always)]
    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N], Fault<'a>> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    /// Reads a sign and up to 18 digits, right here.
    #[inline(always)]
    pub fn digits(&mut self) -> Option<i64> {
        // Up to eight digits at once (Lemire 2021): the indices of faces are most of a scan's bytes.
        if let Some(&[ref eight @ .., ninth]) = self.rest.first_chunk::<9>() {
            let values = u64::from_le_bytes(*eight) ^ 0x3030_3030_3030_3030;
            let others = (values | values.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080;
            let length = others.trailing_zeros() / 8;
            if length > 0 && (length < 8 || !ninth.is_ascii_digit()) {
                let pairs = (values << (64 - 8 * length)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
                let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
                self.rest = &self.rest[length as usize..];
                return Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64);
            }
        }
        let (sign, mut rest) = match self.rest {
            [b'-', rest @ ..] => (-1, rest),
            [b'+', rest @ ..] | rest => (1, rest),
        };
        let (length, mut value) = (rest.len(), 0_i64);
        while let [digit @ b'0'..=b'9', after @ ..] = rest {
            (value, rest) = (value.wrapping_mul(10).wrapping_add(i64::from(digit & 15)), after);
        }
        (1..=18).contains(&(length - rest.len())).then(|| {
            self.rest = rest;
            value.wrapping_mul(sign)
        })
    }

    #[cold]
    pub fn fault(&self, wanted: &'static str) -> Fault<'a> {
        Fault { at: self.rest, wanted }
    }
}
