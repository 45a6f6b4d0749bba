//! A map's transform, over many points at once. Each function takes the map's JSON.

use gigashot::map::MapInfo;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::arrays::{Array, rows};
use crate::errors::exception;

pub fn to_json(MapInfo { width, height, world_to_pixel, floors }: &MapInfo) -> String {
    let floors = floors.iter().map(|floor| json!({ "image": floor.image, "min": floor.min, "max": floor.max }));
    let floors = Value::from_iter(floors);
    json!({ "version": 1, "width": width, "height": height, "world_to_pixel": world_to_pixel, "floors": floors })
        .to_string()
}

fn each<T>(
    py: Python<'_>,
    json: &str,
    points: &PyBuffer<f64>,
    convert: fn(&MapInfo, [f64; 3]) -> T,
) -> PyResult<Vec<T>> {
    let map = json.parse::<MapInfo>().map_err(|error| exception(error.to_string()))?;
    Ok(rows(py, points)?.into_iter().map(|point| convert(&map, point)).collect())
}

#[pyfunction]
pub fn to_pixels(py: Python<'_>, json: &str, points: PyBuffer<f64>) -> PyResult<Array> {
    Ok(Array::of_floats(&each(py, json, &points, MapInfo::to_pixel)?))
}

/// From columns, rows and heights.
#[pyfunction]
pub fn to_world(py: Python<'_>, json: &str, places: PyBuffer<f64>) -> PyResult<Array> {
    Ok(Array::of_floats(&each(py, json, &places, |map, [column, row, height]| map.to_world([column, row], height))?))
}

#[pyfunction]
pub fn floors_at(py: Python<'_>, json: &str, points: PyBuffer<f64>) -> PyResult<Array> {
    Ok(Array::of_indices(&each(py, json, &points, |map, point| map.floor_at(point) as i64)?))
}
