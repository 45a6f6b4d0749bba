//! A map that was baked in shards. Each carries the map's JSON, which the merge writes beside the image.

use std::{
    fs,
    path::{Path, PathBuf},
};

use gigashot_image::{Format, Georeference, OutputOptions, Page, Staging};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    MapOptions,
    files::{check_names, failed, image_names, json_path, placed, web_page},
    world_file,
};
use crate::{Error, options::require};

pub(crate) struct MergedMap {
    json: Value,
    /// The JSON and any world file, with their text.
    files: Vec<(PathBuf, String)>,
    /// Those to merge with.
    pub options: OutputOptions,
}

impl MergedMap {
    /// `None` if the shards, which carry `data`, are not of a map.
    pub fn new(data: &Value, output: &Path, options: &OutputOptions) -> Result<Option<Self>, Error> {
        let (mut json, format) = (data["map"].clone(), Format::of(output)?);
        let Some(image) = json.pointer_mut("/floors/0/image") else { return Ok(None) };
        require(options.region.is_none(), "a merge cannot crop a map; give --region when baking the shards")?;
        check_names(output, &MapOptions::default())?;
        *image = image_names(output, format, 1).remove(0).into();
        let (place, mut files) =
            (Georeference::deserialize(&json).ok(), vec![(json_path(output, format), format!("{json:#}\n"))]);
        files.extend(place.iter().flat_map(|place| world_file::beside(output, place, data["world_file"] == true)));
        Ok(Some(Self { json, files, options: placed(options, format, place) }))
    }

    pub fn page(&self) -> Page {
        let mut map = self.json.clone();
        // The markers are in the pixels already.
        (map["floors"][0]["image"], map["markers"]) = (json!(""), json!([]));
        web_page(map, Vec::new())
    }

    /// Writes the files that go beside the image, and returns their paths.
    pub fn save(self) -> Result<Vec<PathBuf>, Error> {
        let mut staging = Staging::default();
        for (path, text) in &self.files {
            fs::write(staging.place_for(path)?, text).map_err(failed(path))?;
        }
        staging.commit()?;
        Ok(self.files.into_iter().map(|(path, _)| path).collect())
    }
}
