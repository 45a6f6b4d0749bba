//! A map as files: its images, its JSON, its page, and the copy of the level that holds it.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use clap::ValueEnum;
use gigashot_image::{
    Format, Georeference, MANIFEST_NAME, OnProgress, Output, OutputError, OutputOptions, Page, Staging, is_stream,
};
use gigashot_scene::EmbeddedMap;
use serde_json::{Value, json};

use super::{Map, MapOptions, as_part, world_file};
use crate::{
    Error,
    options::{Side, Up, require},
};

/// Finds what is wrong with the names of the outputs.
pub(super) fn check_names(output: &Path, options: &MapOptions) -> Result<(), Error> {
    require(
        !is_stream(output) && output.file_name().is_some(),
        "a map is more than one file; give -o the name of a file or folder",
    )?;
    let format = Format::of(output)?;
    Staging::check(&json_path(output, format))?;
    require(
        format != Format::Shard || (options.floors.is_none() && options.embed.is_none()),
        "shards hold one image; leave out --embed, and bake each floor with --cut in place of --floors",
    )?;
    let takes_crs = matches!(format, Format::Tiff | Format::Shard) || world_file::takes_one(format);
    require(
        options.crs.is_none() || takes_crs || options.heights.is_some(),
        &format!("{format} cannot be given a --crs; write .tif, .png or .jpg"),
    )?;
    if let Some(heights) = &options.heights {
        require(Format::of(heights).is_ok_and(|format| format == Format::Tiff), "--heights writes a .tif file")?;
        require(format != Format::Shard, "shards hold no heights; write those in a run of their own")?;
        let whole = |path: &Path| {
            let path = std::path::absolute(path).ok()?;
            path.canonicalize()
                .ok()
                .or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
                .or(Some(path))
        };
        require(whole(heights) != whole(output), "--heights and -o are the same file; give each its own name")?;
        Output::check(heights, &OutputOptions::default())?;
    }
    if let Some(copy) = &options.embed {
        require(!format.is_pyramid(), "--embed stores single images, not pyramids; give -o a name such as level.png")?;
        require(copy.extension().is_some_and(|name| name.eq_ignore_ascii_case("glb")), "--embed writes a .glb file")?;
        Staging::check(copy)?;
    }
    Ok(())
}

pub(super) fn json_path(output: &Path, format: Format) -> PathBuf {
    let mut name =
        if format == Format::Xyz { output.file_name() } else { output.file_stem() }.unwrap_or_default().to_owned();
    name.push(".map.json");
    output.with_file_name(name)
}

/// A floor's place within a web map. The lowest floor's folder has the page, and holds the others.
pub(crate) fn floor_folder(number: usize) -> String {
    if number == 1 { String::new() } else { format!("floor-{number}/") }
}

pub(super) fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| OutputError::Write { path: path.into(), cause }.into()
}

/// Each floor's path from the output's folder.
pub(super) fn image_names(output: &Path, format: Format, floors: usize) -> Vec<String> {
    let [name, stem, extension] = [output.file_name(), output.file_stem(), output.extension()]
        .map(|part| part.unwrap_or_default().to_string_lossy());
    let name_of = |number: usize| match format {
        Format::Xyz => format!("{name}/{}", floor_folder(number)),
        _ if floors == 1 => name.to_string(),
        _ => format!("{stem}-{number}.{extension}"),
    };
    (1..=floors).map(name_of).collect()
}

/// The options for one of a map's images: a TIFF says where it lies.
pub(super) fn placed(options: &OutputOptions, format: Format, place: Option<Georeference>) -> OutputOptions {
    OutputOptions { georeference: place.filter(|_| format == Format::Tiff), ..options.clone() }
}

/// The page of a web map, given its JSON and the manifests of its upper floors.
pub(super) fn web_page(map: Value, upper: Vec<Value>) -> Page {
    Page { script: include_str!("../../viewer/map.js"), data: json!({ "map": map, "upper": upper }) }
}

impl Map<'_> {
    /// Where each floor's image goes.
    pub fn paths(&self, output: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        let output = output.as_ref();
        let names = image_names(output, Format::of(output)?, self.storeys.len());
        Ok(names.into_iter().map(|name| output.with_file_name(name)).collect())
    }

    /// All that [`Self::save`] writes: the images, the JSON, and any others that the options name.
    pub fn files(&self, output: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        let (mut files, format) = (self.paths(&output)?, Format::of(output.as_ref())?);
        files.extend((format != Format::Shard).then(|| json_path(output.as_ref(), format)));
        files.extend(self.world_files(output.as_ref())?.into_iter().map(|(path, _)| path));
        files.extend(self.named_files());
        Ok(files)
    }

    /// Those that the options name, which may lie anywhere.
    pub(super) fn named_files(&self) -> Vec<PathBuf> {
        self.height_paths().into_iter().chain(self.options.embed.clone()).collect()
    }

    fn world_files(&self, output: &Path) -> Result<Vec<(PathBuf, String)>, Error> {
        let (place, is_wanted) = (self.georeference(), self.options.wants_world_file());
        Ok(self.paths(output)?.iter().flat_map(|image| world_file::beside(image, &place, is_wanted)).collect())
    }

    /// Checks each floor's image, and then any heights, against its output, and says what it will take.
    /// Draws and writes nothing.
    pub fn plan(&self, output: impl AsRef<Path>) -> Result<Vec<Output>, Error> {
        check_names(output.as_ref(), &self.options)?;
        if self.options.embed.is_some() {
            let is_one_file = matches!(self.world.paths(), [level] if level.is_file());
            require(is_one_file, "--embed copies one level file; it cannot copy a demo, or several files")?;
            let mut others = gigashot_scene::EXTENSIONS.iter().filter(|extension| !extension.starts_with("gl"));
            let extension = self.world.paths()[0].extension().unwrap_or_default();
            let is_gltf = others.all(|other| !extension.eq_ignore_ascii_case(other));
            require(is_gltf, "--embed copies a .glb or .gltf level; export the level as one, or leave out --embed")?;
        }
        for path in self.files(&output)? {
            self.world.protect_inputs(&path, &self.options.look)?;
            self.artwork.protect_inputs(&path)?;
        }
        let plan = |path: &PathBuf| {
            Output::check(path, &self.options.output)?;
            self.plan_at(path)
        };
        self.paths(output)?
            .iter()
            .map(plan)
            .chain(self.height_paths().iter().map(|path| self.plan_heights(path)))
            .collect()
    }

    fn plan_at(&self, path: &Path) -> Result<Output, Error> {
        let options = placed(&self.options.output, Format::of(path)?, Some(self.georeference()));
        Ok(Output::plan(path, self.size(), self.has_alpha(), &options)?)
    }

    /// Writes all of [`Self::files`], and returns the warnings. They appear together once all are
    /// whole, but for TIFF and pyramids, which appear floor by floor so that they can be resumed.
    pub fn save(&self, output: impl AsRef<Path>, on_progress: &mut OnProgress<'_>) -> Result<Vec<String>, Error> {
        let (output, mut staging) = (output.as_ref(), Staging::default());
        self.plan(output)?;
        let mut place = |path: &Path| match Format::of(path) {
            Ok(format) if format.is_tiled() => Ok(path.into()),
            _ => Ok(staging.place_for(path)?),
        };
        let warnings = self.write(output, &mut place, on_progress).map_err(|error| match error {
            // The temporary folder means nothing to the user.
            Error::Output(OutputError::Write { path, cause }) => failed(staging.target_of(&path))(cause),
            other => other,
        })?;
        staging.commit()?;
        Ok(warnings)
    }

    /// `place` says where to write what is meant for a path.
    pub(super) fn write(
        &self,
        output: &Path,
        place: &mut dyn FnMut(&Path) -> Result<PathBuf, Error>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Vec<String>, Error> {
        let (format, mut warnings) = (Format::of(output)?, self.warnings.clone());
        let names = image_names(output, format, self.storeys.len());
        let places = self.paths(output)?.iter().map(|path| place(path)).collect::<Result<Vec<_>, _>>()?;
        let heights = self.height_paths();
        let count = places.len() + heights.len();
        // The lowest floor comes last, since its page needs the manifests of the others.
        for (done, index) in (0..places.len()).rev().enumerate() {
            let mut plan = self.plan_at(&places[index])?;
            if format == Format::Xyz && index == 0 {
                plan = plan.with_page(self.page(&places)?);
            } else if format == Format::Shard {
                let mut page = web_page(self.json(&[String::new()]), Vec::new());
                page.data["world_file"] = self.options.wants_world_file().into();
                plan = plan.with_page(page);
            }
            let sheet = self.prepare(index, format.is_float(), format != Format::Xyz)?;
            let mut fingerprint =
                self.subject.fingerprint(&plan, &self.frame.view(), &sheet.settings, &self.options.output)?;
            let MapOptions { head_height, grid, scale_bar, unit, north_arrow, cut_line, .. } = &self.options;
            fingerprint.add(
                "what is drawn over the map",
                format!(
                    "{:?}",
                    (
                        head_height,
                        grid,
                        scale_bar,
                        unit,
                        north_arrow,
                        cut_line,
                        self.options.slab,
                        self.pen_width(),
                        &self.markers
                    )
                ),
            );
            self.artwork.add_to(&mut fingerprint);
            warnings.extend(plan.notes(&fingerprint));
            self.draw(sheet, &mut warnings, |source| {
                Ok(plan.save(source, &fingerprint, &mut as_part(done, count, on_progress))?)
            })?;
        }
        for (index, path) in heights.iter().enumerate() {
            warnings.extend(self.save_heights(
                index,
                &place(path)?,
                &mut as_part(places.len() + index, count, on_progress),
            )?);
        }
        for (path, text) in self.world_files(output)? {
            fs::write(place(&path)?, text).map_err(failed(&path))?;
        }
        let json = format!("{:#}\n", self.json(&names));
        if let (Some(copy), [level]) = (&self.options.embed, self.world.paths()) {
            let read = |(name, path): (String, &PathBuf)| Ok((name, fs::read(path).map_err(failed(path))?));
            let images = names.into_iter().zip(&places).map(read).collect::<Result<_, Error>>()?;
            let mut file = BufWriter::new(fs::File::create(place(copy)?).map_err(failed(copy))?);
            EmbeddedMap { json: json.clone(), images }.embed(level, &self.world.loading, &mut file)?;
            file.flush().map_err(failed(copy))?;
        }
        let json_path = json_path(output, format);
        if format != Format::Shard {
            fs::write(place(&json_path)?, json).map_err(failed(&json_path))?;
        }
        Ok(warnings)
    }

    fn json(&self, names: &[String]) -> Value {
        let info = self.written_info();
        let floors = self.storeys.iter().zip(names).map(|(storey, name)| {
            json!({ "image": name, "min": storey.min, "max": storey.max, "floor": storey.floor, "cut": storey.cut })
        });
        let markers = self.markers.iter().map(|marker| {
            let (position, colour) = (marker.position, format!("#{:08x}", u32::from_be_bytes(marker.colour.0)));
            json!({ "position": position, "label": marker.label, "symbol": marker.symbol, "colour": colour, "floor": info.floor_at(position) })
        });
        let (vantage, side) = (&self.frame.vantage, self.options.view.unwrap_or(Side::Top).to_possible_value());
        let axes = [0, 1].map(|axis| {
            let from_pixel =
                self.written_along(vantage.coordinates.matrix3.row(axis), vantage.coordinates.translation[axis]);
            json!({ "name": vantage.names[axis], "from_pixel": from_pixel })
        });
        json!({
            "version": gigashot_map::VERSION,
            "width": info.width,
            "height": info.height,
            "resolution": self.frame.resolution,
            "up": if self.options.up() == Up::Y { "y" } else { "z" },
            "world_to_pixel": info.world_to_pixel,
            "view": side.as_ref().filter(|_| self.options.plane.is_none()).map_or("plane", |side| side.get_name()),
            "axes": axes,
            "pixel_to_ground": self.georeference().pixel_to_ground,
            "crs": self.options.crs,
            "offset": self.options.offset.map(|offset| offset.0),
            "floors": Vec::from_iter(floors),
            "markers": Vec::from_iter(markers),
        })
    }

    /// What the web map adds to the lowest floor's page.
    fn page(&self, places: &[PathBuf]) -> Result<Page, Error> {
        let manifest = |folder: &PathBuf| {
            let path = folder.join(MANIFEST_NAME);
            fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(failed(&path))
        };
        let upper: Vec<Value> = places[1..].iter().map(manifest).collect::<Result<_, _>>()?;
        let folders: Vec<_> = (1..=places.len()).map(floor_folder).collect();
        Ok(web_page(self.json(&folders), upper))
    }
}
