//! Memory that is used again and again, since a fresh page costs more than encoding it.

use std::io;
use std::ops::{Deref, DerefMut};

/// A growing list of bytes that hands out spare room without clearing it again.
#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    len: usize,
}

impl Buffer {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// `room` bytes past the end, with whatever they last held. [`Self::advance`] keeps some of them.
    pub fn spare(&mut self, room: usize) -> &mut [u8] {
        let end = self.len + room;
        if self.bytes.len() < end {
            // Zeroed pages are not touched until they are used.
            let mut larger = vec![0; end.max(2 * self.len)];
            larger[..self.len].copy_from_slice(self);
            self.bytes = larger;
        }
        &mut self.bytes[self.len..end]
    }

    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    /// Becomes `len` bytes long, for the caller to overwrite.
    pub fn reset(&mut self, len: usize) -> &mut [u8] {
        self.clear();
        self.grow(len)
    }

    /// Adds `count` bytes for the caller to overwrite.
    pub fn grow(&mut self, count: usize) -> &mut [u8] {
        self.spare(count);
        self.advance(count);
        &mut self.bytes[self.len - count..self.len]
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.grow(bytes.len()).copy_from_slice(bytes);
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.len]
    }
}

impl io::Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
