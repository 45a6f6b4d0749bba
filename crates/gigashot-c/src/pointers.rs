//! C's pointers as Rust's values. Each function needs a pointer that is null, or valid for as long as it is used.

use std::ffi::{CStr, c_char, c_void};

use gigashot_image::OutputError;

use crate::status::usage;

pub fn given<T>(name: &str, value: Option<T>) -> Result<T, OutputError> {
    value.ok_or_else(|| usage(format!("`{name}` is null")))
}

fn checked<T>(name: &str, pointer: *const T, length: usize) -> Result<*mut T, OutputError> {
    isize::try_from(length).map_err(|_| usage(format!("the length of `{name}` is impossible")))?;
    given(name, (!pointer.is_null()).then_some(pointer.cast_mut()))
}

pub unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str, OutputError> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let text = unsafe { CStr::from_ptr(checked(name, pointer, 0)?) };
    text.to_str().map_err(|_| usage(format!("`{name}` is not UTF-8")))
}

/// A list that ends with a null. A null list is empty.
pub unsafe fn texts<'a>(name: &str, list: *const *const c_char) -> Result<Vec<&'a str>, OutputError> {
    // SAFETY: no item past the first null is read.
    let items =
        (0..).map_while(|at| (!list.is_null()).then(|| unsafe { *list.add(at) }).filter(|item| !item.is_null()));
    // SAFETY: the caller vouches for each item.
    items.map(|item| unsafe { text(name, item) }).collect()
}

pub unsafe fn bytes<'a>(name: &str, pointer: *const c_void, length: usize) -> Result<&'a [u8], OutputError> {
    // SAFETY: it is not null, and the caller vouches for the length.
    Ok(unsafe { std::slice::from_raw_parts(checked(name, pointer, length)?.cast(), length) })
}

pub unsafe fn bytes_mut<'a>(name: &str, pointer: *mut c_void, length: usize) -> Result<&'a mut [u8], OutputError> {
    // SAFETY: it is not null, and the caller vouches for the length, and that nothing else uses the bytes.
    Ok(unsafe { std::slice::from_raw_parts_mut(checked(name, pointer, length)?.cast(), length) })
}

/// Reads an array of doubles. It is copied, so a result may be written over it.
pub unsafe fn read<T>(name: &str, numbers: *const f64) -> Result<T, OutputError> {
    // SAFETY: it is not null, and the caller vouches that it has as many doubles as `T`.
    Ok(unsafe { checked(name, numbers, 0)?.cast::<T>().read_unaligned() })
}

pub unsafe fn write<T>(name: &str, numbers: *mut f64, value: T) -> Result<(), OutputError> {
    let place = checked(name, numbers, 0)?.cast::<T>();
    // SAFETY: as for `read`.
    unsafe { place.write_unaligned(value) };
    Ok(())
}
