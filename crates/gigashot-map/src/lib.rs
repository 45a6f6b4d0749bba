//! Reads the `.map.json` that `gigashot map` writes, and converts between world points and pixels.
//!
//! ```
//! let map: gigashot_map::MapInfo = r#"{ "version": 1, "width": 512, "height": 384,
//!     "world_to_pixel": [[4, 0, 0, 256], [0, 0, 4, 192]],
//!     "floors": [{ "image": "level.png", "min": null, "max": null }] }"#
//!     .parse()?;
//! assert_eq!(map.to_pixel([10.0, 1.8, -2.0]), [296.0, 184.0]);
//! assert_eq!(map.to_world([296.0, 184.0], 1.8), [10.0, 1.8, -2.0]);
//! assert_eq!(map.floors[map.floor_at([10.0, 1.8, -2.0])].image, "level.png");
//! # Ok::<(), gigashot_map::Error>(())
//! ```

mod json;

use std::{fmt, str::FromStr};

use json::Value;

/// The version of the JSON that this crate reads.
pub const VERSION: u32 = 1;

/// A map's size, its place in the world, and its floors.
#[derive(Clone, Debug, PartialEq)]
pub struct MapInfo {
    /// Of each image, in pixels.
    pub width: u32,
    /// Of each image, in pixels.
    pub height: u32,
    /// Column and row are each `a x + b y + c z + d`. (0, 0) is the top-left corner of the top-left pixel.
    pub world_to_pixel: [[f64; 4]; 2],
    /// At least one, sorted upward.
    pub floors: Vec<Floor>,
}

/// One image of a map.
#[derive(Clone, Debug, PartialEq)]
pub struct Floor {
    /// Its path from the JSON's folder.
    pub image: String,
    /// The least height that it serves; `None` for the lowest floor.
    pub min: Option<f64>,
    /// The height at which the next floor takes over; `None` for the highest.
    pub max: Option<f64>,
}

impl MapInfo {
    /// The column and row where a world point lands.
    pub fn to_pixel(&self, point: [f64; 3]) -> [f64; 2] {
        self.world_to_pixel.map(|[a, b, c, d]| dot([a, b, c], point) + d)
    }

    /// The world point at a column and row, and at a height. On a wall or section, that is the distance along
    /// [`Self::up`] from the world's origin.
    pub fn to_world(&self, pixel: [f64; 2], height: f64) -> [f64; 3] {
        let mut point = self.up().map(|up| up * height);
        for ([a, b, c, d], place) in self.world_to_pixel.into_iter().zip(pixel) {
            let along = (place - d) / dot([a, b, c], [a, b, c]);
            point = [point[0] + a * along, point[1] + b * along, point[2] + c * along];
        }
        point
    }

    /// The index of the floor that serves a world point.
    pub fn floor_at(&self, point: [f64; 3]) -> usize {
        let height = dot(self.up(), point);
        self.floors.iter().filter(|floor| floor.max.is_some_and(|max| height >= max)).count()
    }

    /// World units a pixel.
    pub fn resolution(&self) -> f64 {
        let [a, b, c, _] = self.world_to_pixel[0];
        1.0 / dot([a, b, c], [a, b, c]).sqrt()
    }

    /// The unit direction from the map to the eye.
    pub fn up(&self) -> [f64; 3] {
        let [right, down] = self.world_to_pixel;
        let up = [0, 1, 2]
            .map(|axis| down[(axis + 1) % 3] * right[(axis + 2) % 3] - down[(axis + 2) % 3] * right[(axis + 1) % 3]);
        up.map(|component| component / dot(up, up).sqrt())
    }
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Why a text is not a map's JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl FromStr for MapInfo {
    type Err = Error;

    /// Keys that it does not know are passed over.
    fn from_str(text: &str) -> Result<Self, Error> {
        let root = json::parse(text).map_err(|at| Error(format!("the map is not valid JSON, at byte {at}")))?;
        let version = field(&root, "version", Value::number)?;
        if version != f64::from(VERSION) {
            return Err(Error(format!("the map is of version {version}, not {VERSION}; update gigashot-map")));
        }
        let side =
            |value: &Value| value.number().filter(|side| *side >= 1.0 && side.fract() == 0.0).map(|side| side as u32);
        let row = |value: &Value| value.list(Value::number)?.try_into().ok();
        let floor = |value: &Value| {
            let [min, max] = ["min", "max"].map(|key| value.get(key).and_then(Value::number));
            Some(Floor { image: value.get("image")?.text()?.into(), min, max })
        };
        Ok(Self {
            width: field(&root, "width", side)?,
            height: field(&root, "height", side)?,
            world_to_pixel: field(&root, "world_to_pixel", |value| value.list(row)?.try_into().ok())?,
            floors: field(&root, "floors", |value| {
                value.list(floor).filter(|floors| floors.last().is_some_and(|top| top.max.is_none()))
            })?,
        })
    }
}

fn field<T>(root: &Value, key: &str, read: impl Fn(&Value) -> Option<T>) -> Result<T, Error> {
    root.get(key)
        .and_then(read)
        .ok_or_else(|| Error(format!("the map's `{key}` is missing or malformed; bake it again")))
}

#[cfg(test)]
mod tests {
    use super::MapInfo;

    const MAP: &str = r#"{"version":1,"width":8,"height":4,"later":{"a":[true,false,null]},
        "world_to_pixel":[[1.2e1,-5,0,1],[-5,-12,0,2]],
        "floors":[{"image":"\u00e9\ud83d\ude00 \"\\\/.png","min":null,"max":3},{"image":"b","min":3,"max":null}]}"#;

    #[test]
    fn a_turned_z_up_map_converts_both_ways() {
        let map: MapInfo = format!("\u{feff}{}", MAP.replace('\n', "\r\n")).parse().unwrap();
        assert_eq!((map.floors[0].image.as_str(), map.resolution()), ("é😀 \"\\/.png", 1.0 / 13.0));
        let point = map.to_world(map.to_pixel([3.0, -7.0, 5.0]), 5.0);
        assert!(point.iter().zip([3.0, -7.0, 5.0]).all(|(found, expected)| (found - expected).abs() < 1e-12));
        assert_eq!([2.9, 3.0].map(|height| map.floor_at([0.0, 0.0, height])), [0, 1]);
    }

    #[test]
    fn damaged_text_is_an_error() {
        assert!((0..MAP.len()).all(|length| MAP[..length].parse::<MapInfo>().is_err()));
        assert!("[".repeat(100_000).parse::<MapInfo>().is_err());
        assert!(
            MAP.replace("\"version\":1", "\"version\":2")
                .parse::<MapInfo>()
                .unwrap_err()
                .to_string()
                .contains("version 2")
        );
    }
}
