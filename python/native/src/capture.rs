//! The steps of a capture. The loop over them is Python's, so that its exceptions need no carrying.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use gigashot_capture::{Alpha, CaptureOptions, ImageSize, Matrix, Pixels, Region, Size, Step, TargetFormat, Tile};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::arrays::{Array, pixel_format};
use crate::errors::exception;
use crate::options::{Flags, parse};

/// The fields of Python's `Tile`, with the matrix in columns.
#[derive(IntoPyObject)]
struct Drawing {
    index: u64,
    count: u64,
    size: (u32, u32),
    image: (u32, u32),
    view: (u32, u32, u32, u32),
    region: (u32, u32, u32, u32),
    supersample: u32,
    frame: u32,
    is_final: bool,
    matrix: Matrix,
}

#[pyclass(module = "gigashot._native")]
pub struct Capture {
    /// The mutex is never contended; it only makes the class `Sync`.
    running: Mutex<Option<gigashot_capture::Capture>>,
    tile: Option<Tile>,
    bytes: Vec<u8>,
}

impl Capture {
    fn running(&mut self) -> &mut Option<gigashot_capture::Capture> {
        self.running.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

fn ended() -> PyErr {
    exception("the capture has ended".to_owned())
}

#[pymethods]
impl Capture {
    /// `depth` is the bytes of a channel, for a picture in memory.
    #[new]
    fn new(output: Option<PathBuf>, size: &str, depth: usize, flags: Flags) -> PyResult<Self> {
        let mut options: CaptureOptions = parse(flags)?;
        let size =
            size.parse::<ImageSize>().map_err(exception)?.resolve(1.0, &mut options.output).map_err(exception)?;
        let format = pixel_format(depth, options.alpha != Alpha::Opaque);
        let capture = match output {
            Some(path) => gigashot_capture::Capture::start(path, size, &options),
            None => gigashot_capture::Capture::in_memory(size, format, &options),
        };
        Ok(Self { running: Mutex::new(Some(capture.map_err(exception)?)), tile: None, bytes: Vec::new() })
    }

    /// `None` once there is nothing more to draw.
    fn next_tile(&mut self, py: Python<'_>) -> PyResult<Option<Drawing>> {
        let capture = self.running().as_mut().ok_or_else(ended)?;
        let count = capture.tile_count();
        let Step::Draw(tile) = py.detach(|| capture.wait_for_tile()) else { return Ok(None) };
        self.tile = Some(tile);
        let [size, image] = [tile.size, tile.image].map(|Size { width, height }| (width, height));
        let [view, region] = [tile.view, tile.region].map(|Region { x, y, width, height }| (x, y, width, height));
        let (Tile { index, supersample, frame, is_final, .. }, matrix) = (tile, tile.tile_from_clip());
        Ok(Some(Drawing { index, count, size, image, view, region, supersample, frame, is_final, matrix }))
    }

    /// Takes the latest tile's pixels, as rows of bytes.
    fn submit(&mut self, py: Python<'_>, pixels: PyBuffer<u8>) -> PyResult<()> {
        let (tile, mut bytes) = (self.tile.ok_or_else(ended)?, std::mem::take(&mut self.bytes));
        bytes.resize(pixels.item_count(), 0);
        pixels.copy_to_slice(py, &mut bytes)?;
        let format = match bytes.len() as u64 / tile.size.area() {
            3 => TargetFormat::Rgb8,
            4 => TargetFormat::Rgba8,
            _ => TargetFormat::Rgba32Float,
        };
        let (capture, stride) = (self.running().as_mut().ok_or_else(ended)?, tile.size.width as usize * format.bytes());
        py.detach(|| capture.submit(&tile, Pixels::new(&bytes, stride, format))).map_err(exception)?;
        self.bytes = bytes;
        Ok(())
    }

    /// Returns the picture, if it was made in memory, and any warning of seams.
    fn finish(&mut self, py: Python<'_>) -> PyResult<(Option<Array>, Vec<String>)> {
        let capture = self.running().take().ok_or_else(ended)?;
        let report = py.detach(|| capture.finish()).map_err(exception)?;
        Ok((report.image.map(Array::from), Vec::from_iter(report.seams.and_then(|seams| seams.warning()))))
    }

    /// Removes what was written, unless it has finished.
    fn cancel(&mut self, py: Python<'_>) {
        let capture = self.running().take();
        py.detach(|| drop(capture));
    }
}
