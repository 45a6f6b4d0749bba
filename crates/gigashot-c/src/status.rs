//! How a call went. Every function runs inside `guard`, so no panic reaches C.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gigashot_image::OutputError;

/// Below zero for a failure, of which `gigashot_message` tells.
pub type GigashotStatus = i32;

/// The call did its work.
pub const GIGASHOT_OK: GigashotStatus = 0;
/// There is no tile to draw for now.
pub const GIGASHOT_WAIT: GigashotStatus = 1;
/// There are no more tiles to draw.
pub const GIGASHOT_DONE: GigashotStatus = 2;
/// The call did its work, but show the user `gigashot_message`.
pub const GIGASHOT_WARNING: GigashotStatus = 3;
/// An argument is null, out of range, or contradicts another or the format.
pub const GIGASHOT_ERROR_USAGE: GigashotStatus = -1;
/// The image is too large for its format, or for memory.
pub const GIGASHOT_ERROR_LIMIT: GigashotStatus = -2;
/// The file system refused.
pub const GIGASHOT_ERROR_WRITE: GigashotStatus = -3;
/// A callback asked to stop.
pub const GIGASHOT_ERROR_CANCELLED: GigashotStatus = -4;
/// A fault in gigashot. The object that was in use can only be cancelled or freed.
pub const GIGASHOT_ERROR_INTERNAL: GigashotStatus = -5;

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// This thread's latest failure or warning, valid until its next. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn tell(status: GigashotStatus, message: &str) -> GigashotStatus {
    // Fails only while the thread is ending.
    let _ = MESSAGE.try_with(|kept| kept.replace(c_text(message)));
    status
}

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub(crate) fn usage(message: impl ToString) -> OutputError {
    OutputError::Usage(message.to_string())
}

pub(crate) fn guard(call: impl FnOnce() -> Result<GigashotStatus, OutputError>) -> GigashotStatus {
    let error = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(status)) => return status,
        Ok(Err(error)) => error,
        Err(_) => return tell(GIGASHOT_ERROR_INTERNAL, "a fault in gigashot: it panicked"),
    };
    let status = match error {
        OutputError::Usage(_) => GIGASHOT_ERROR_USAGE,
        OutputError::Limit(_) => GIGASHOT_ERROR_LIMIT,
        OutputError::Write { .. } => GIGASHOT_ERROR_WRITE,
        OutputError::Cancelled => GIGASHOT_ERROR_CANCELLED,
        _ => GIGASHOT_ERROR_INTERNAL,
    };
    tell(status, &error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("lost")), GIGASHOT_ERROR_INTERNAL);
        assert!(MESSAGE.with_borrow(|message| message.to_str().unwrap().contains("panicked")));
    }
}
