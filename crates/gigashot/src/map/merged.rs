//! A map that was baked in shards. Each carries the map's JSON, which the merge writes beside the image.

use std::{
    fs,
    path::{Path, PathBuf},
};

use gigashot_image::{Format, OutputOptions, Page, Staging};
use serde_json::{Value, json};

use super::{
    MapOptions,
    files::{check_names, failed, image_names, json_path, web_page},
};
use crate::{Error, options::require};

pub(crate) struct MergedMap {
    json: Value,
    path: PathBuf,
}

impl MergedMap {
    /// `None` if the shards, which carry `data`, are not of a map.
    pub fn new(data: &Value, output: &Path, options: &OutputOptions) -> Result<Option<Self>, Error> {
        let (mut json, format) = (data["map"].clone(), Format::of(output)?);
        let Some(image) = json.pointer_mut("/floors/0/image") else { return Ok(None) };
        require(options.region.is_none(), "a merge cannot crop a map; give --region when baking the shards")?;
        check_names(output, &MapOptions::default())?;
        *image = image_names(output, format, 1).remove(0).into();
        Ok(Some(Self { json, path: json_path(output, format) }))
    }

    pub fn page(&self) -> Page {
        let mut map = self.json.clone();
        // The markers are in the pixels already.
        (map["floors"][0]["image"], map["markers"]) = (json!(""), json!([]));
        web_page(map, Vec::new())
    }

    /// Writes the JSON, and returns its path.
    pub fn save(self) -> Result<PathBuf, Error> {
        let mut staging = Staging::default();
        fs::write(staging.place_for(&self.path)?, format!("{:#}\n", self.json)).map_err(failed(&self.path))?;
        staging.commit()?;
        Ok(self.path)
    }
}
