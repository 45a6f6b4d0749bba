//! Arrays to and from NumPy, by Python's own protocols.

use bytemuck::Pod;
use gigashot::{Image, PixelFormat};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Memory that `numpy.asarray` takes over without a copy.
#[pyclass(module = "gigashot._native")]
pub struct Array {
    bytes: Vec<u8>,
    shape: Vec<usize>,
    /// As NumPy names it.
    kind: &'static str,
}

impl Array {
    pub fn of_floats<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self { bytes: bytemuck::cast_slice(rows.as_flattened()).to_vec(), shape: vec![rows.len(), N], kind: "<f8" }
    }

    pub fn of_indices(indices: &[i64]) -> Self {
        Self { bytes: bytemuck::cast_slice(indices).to_vec(), shape: vec![indices.len()], kind: "<i8" }
    }
}

impl From<Image> for Array {
    fn from(image: Image) -> Self {
        let (size, format) = (image.size(), image.format());
        let kind = ["|u1", "<u2", "<f4"][format.depth().ilog2() as usize];
        Self {
            bytes: image.into_bytes(),
            shape: vec![size.height as usize, size.width as usize, format.channels()],
            kind,
        }
    }
}

#[pymethods]
impl Array {
    #[getter]
    fn __array_interface__<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", pyo3::types::PyTuple::new(py, &self.shape)?)?;
        interface.set_item("typestr", self.kind)?;
        // NumPy keeps this object alive, and nothing here touches the bytes again.
        interface.set_item("data", (self.bytes.as_mut_ptr().expose_provenance(), false))?;
        Ok(interface)
    }
}

/// For channels of so many bytes.
pub fn pixel_format(depth: usize, has_alpha: bool) -> PixelFormat {
    match (depth, has_alpha) {
        (1, false) => PixelFormat::Rgb8,
        (1, true) => PixelFormat::Rgba8,
        (2, false) => PixelFormat::Rgb16,
        (2, true) => PixelFormat::Rgba16,
        _ => PixelFormat::LinearRgbaF32,
    }
}

/// A copy of an array, as rows of `N`.
pub fn rows<T: Element + Pod, const N: usize>(py: Python<'_>, buffer: &PyBuffer<T>) -> PyResult<Vec<[T; N]>> {
    let fault = |()| pyo3::exceptions::PyMemoryError::new_err("there is no room for a copy of the array");
    let mut rows = bytemuck::try_zeroed_vec::<[T; N]>(buffer.item_count() / N).map_err(fault)?;
    buffer.copy_to_slice(py, rows.as_flattened_mut())?;
    Ok(rows)
}
