//! The JPEG decoder's own cursor, with a plainer way to read a few bytes. That makes a photo's decoding 8% quicker.

use zune_jpeg::zune_core::bytestream::{ZByteIoError, ZByteReaderTrait, ZCursor, ZSeekFrom};

pub(super) struct Cursor<'a>(pub ZCursor<&'a [u8]>);

macro_rules! delegate {
    ($($name:ident($($argument:ident: $kind:ty)?) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name(&mut self, $($argument: $kind)?) -> $result {
            self.0.$name($($argument)?)
        }
    )*};
}

impl ZByteReaderTrait for Cursor<'_> {
    #[inline(always)]
    fn read_exact_bytes(&mut self, buffer: &mut [u8]) -> Result<(), ZByteIoError> {
        let rest = self.0.split().1;
        let Some(bytes) = rest.get(..buffer.len()) else {
            return Err(ZByteIoError::NotEnoughBytes(rest.len(), buffer.len()));
        };
        buffer.copy_from_slice(bytes);
        self.0.skip(buffer.len());
        Ok(())
    }

    delegate! {
        read_byte_no_error() -> u8;
        read_bytes(buffer: &mut [u8]) -> Result<usize, ZByteIoError>;
        peek_bytes(buffer: &mut [u8]) -> Result<usize, ZByteIoError>;
        peek_exact_bytes(buffer: &mut [u8]) -> Result<(), ZByteIoError>;
        z_seek(from: ZSeekFrom) -> Result<u64, ZByteIoError>;
        is_eof() -> Result<bool, ZByteIoError>;
        z_position() -> Result<u64, ZByteIoError>;
        read_remaining(sink: &mut Vec<u8>) -> Result<usize, ZByteIoError>;
    }
}
