//! gigashot's C ABI. `include/gigashot.h` is made from this source, comments included.
//!
//! Within one ABI version, functions and constants are only added, and no struct changes. Options are text, so that
//! more of them need no new struct.
#![allow(rustdoc::broken_intra_doc_links, reason = "cbindgen's annotations have brackets")]
#![allow(unsafe_code, reason = "C passes raw pointers")]
#![allow(clippy::missing_safety_doc, reason = "the header states one contract for all pointers")]

mod capture;
mod map;
mod pointers;
mod status;
mod surface;

pub use capture::*;
pub use map::*;
pub use status::*;
pub use surface::*;

/// The version of the ABI that this header describes.
pub const GIGASHOT_ABI_VERSION: u32 = 1;

/// The version of the ABI that the library has. It must equal `GIGASHOT_ABI_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn gigashot_abi_version() -> u32 {
    GIGASHOT_ABI_VERSION
}
