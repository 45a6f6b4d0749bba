//! A map as files: its images, its JSON, its page, and the copy of the level that holds it.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use gigashot_image::{Format, MANIFEST_NAME, OnProgress, Output, OutputError, Page, Staging, is_stream};
use gigashot_scene::EmbeddedMap;
use serde_json::{Value, json};

use super::{Map, MapOptions};
use crate::{
    Error,
    options::{Up, require},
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
fn floor_folder(number: usize) -> String {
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
        files.extend(self.options.embed.clone());
        Ok(files)
    }

    /// Checks each floor's image against its output, and says what it will take. Draws and writes nothing.
    pub fn plan(&self, output: impl AsRef<Path>) -> Result<Vec<Output>, Error> {
        check_names(output.as_ref(), &self.options)?;
        if let Some(copy) = &self.options.embed {
            let is_one_file = matches!(self.world.paths(), [level] if level.is_file());
            require(is_one_file, "--embed copies one level file; it cannot copy a demo, or several files")?;
            self.world.protect_inputs(copy, &self.options.look)?;
        }
        let plan = |path: &PathBuf| {
            self.world.protect_inputs(path, &self.options.look)?;
            self.artwork.protect_inputs(path)?;
            Output::check(path, &self.options.output)?;
            self.plan_at(path)
        };
        self.paths(output)?.iter().map(plan).collect()
    }

    fn plan_at(&self, path: &Path) -> Result<Output, Error> {
        Ok(Output::plan(path, self.size(), self.options.background().has_alpha(), &self.options.output)?)
    }

    /// Writes the images, the JSON and any embedded copy, and returns the warnings. They appear together once all are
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

    /// Bakes the map aside, and returns those of its files that are missing or differ, and the warnings.
    pub fn stale_files(
        &self,
        output: impl AsRef<Path>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<(Vec<PathBuf>, Vec<String>), Error> {
        let output = output.as_ref();
        let aside = tempfile::tempdir().map_err(failed(&std::env::temp_dir()))?;
        let (maps, copy) = (aside.path().join("maps"), aside.path().join("copy.glb"));
        fs::create_dir(&maps).map_err(failed(&maps))?;
        let folder = output.parent().unwrap_or(Path::new(""));
        let mut place = |path: &Path| {
            let inner = path.strip_prefix(folder).ok().filter(|_| self.options.embed.as_deref() != Some(path));
            // Joining an empty part keeps the slash that tells a folder.
            let slash = path.as_os_str().as_encoded_bytes().ends_with(b"/");
            Ok(inner.map_or(copy.clone(), |inner| if slash { maps.join(inner).join("") } else { maps.join(inner) }))
        };
        let (warnings, mut stale) = (self.write(output, &mut place, on_progress)?, Vec::new());
        compare(&maps, folder, &mut stale).map_err(failed(&maps))?;
        if let Some(committed) = &self.options.embed {
            compare(&copy, committed, &mut stale).map_err(failed(&copy))?;
        }
        Ok((stale, warnings))
    }

    /// `place` says where to write what is meant for a path.
    fn write(
        &self,
        output: &Path,
        place: &mut dyn FnMut(&Path) -> Result<PathBuf, Error>,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Vec<String>, Error> {
        let (format, mut warnings) = (Format::of(output)?, self.warnings.clone());
        let names = image_names(output, format, self.storeys.len());
        let places = self.paths(output)?.iter().map(|path| place(path)).collect::<Result<Vec<_>, _>>()?;
        // The lowest floor comes last, since its page needs the manifests of the others.
        for (done, index) in (0..places.len()).rev().enumerate() {
            let mut plan = self.plan_at(&places[index])?;
            if format == Format::Xyz && index == 0 {
                plan = plan.with_page(self.page(&places)?);
            } else if format == Format::Shard {
                plan = plan.with_page(web_page(self.json(&[String::new()]), Vec::new()));
            }
            let sheet = self.prepare(index, format.is_float(), format != Format::Xyz)?;
            let mut fingerprint =
                self.subject.fingerprint(&plan, &self.frame.view(), &sheet.settings, &self.options.output)?;
            let MapOptions { head_height, grid, scale_bar, unit, north_arrow, .. } = &self.options;
            fingerprint.add(
                "what is drawn over the map",
                format!("{:?}", (head_height, grid, scale_bar, unit, north_arrow, &self.markers)),
            );
            self.artwork.add_to(&mut fingerprint);
            warnings.extend(plan.notes(&fingerprint));
            self.draw(sheet, &mut warnings, |source| {
                Ok(plan.save(source, &fingerprint, &mut self.as_part(done, on_progress))?)
            })?;
        }
        let json = format!("{:#}\n", self.json(&names));
        if let (Some(copy), [level]) = (&self.options.embed, self.world.paths()) {
            let read = |(name, path): (String, &PathBuf)| Ok((name, fs::read(path).map_err(failed(path))?));
            let images = names.into_iter().zip(&places).map(read).collect::<Result<_, Error>>()?;
            let mut file = BufWriter::new(fs::File::create(place(copy)?).map_err(failed(copy))?);
            EmbeddedMap { json: json.clone(), images }.embed(level, &mut file)?;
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
        json!({
            "version": gigashot_map::VERSION,
            "width": info.width,
            "height": info.height,
            "resolution": self.frame.resolution,
            "up": if self.options.up() == Up::Y { "y" } else { "z" },
            "world_to_pixel": info.world_to_pixel,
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

/// Lists each file at or under `fresh` whose twin at `committed` is missing or differs.
fn compare(fresh: &Path, committed: &Path, stale: &mut Vec<PathBuf>) -> io::Result<()> {
    if !fresh.is_dir() {
        stale.extend((!is_same(fresh, committed).unwrap_or(false)).then(|| committed.into()));
        return Ok(());
    }
    let mut names = fresh.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    names.iter().try_for_each(|name| compare(&fresh.join(name), &committed.join(name), stale))
}

fn is_same(fresh: &Path, committed: &Path) -> io::Result<bool> {
    if fresh.extension().is_some_and(|extension| extension == "json" || extension == "html" || extension == "dzi") {
        // Git may have changed the line ends.
        return Ok(fs::read_to_string(fresh)?.lines().eq(fs::read_to_string(committed)?.lines()));
    }
    let hash = |path| blake3::Hasher::new().update_reader(fs::File::open(path)?).map(|hasher| hasher.finalize());
    Ok(hash(fresh)? == hash(committed)?)
}
