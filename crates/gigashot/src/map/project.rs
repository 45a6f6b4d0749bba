//! `gigashot.toml`: the maps of a whole project.

use std::path::{Path, PathBuf};

use clap::Args;
use toml::{Table, Value};

use super::{MapOptions, markers};
use crate::Error;

const VERSION: i64 = 1;

/// One map of a project. Its paths hold from the current folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    /// The scene files, which share one world.
    pub scenes: Vec<PathBuf>,
    /// Where the map goes.
    pub output: PathBuf,
    /// Its own options over the project's.
    pub options: MapOptions,
}

/// Reads a project file. Paths in it are from its own folder.
pub fn read_project(path: impl AsRef<Path>) -> Result<Vec<Level>, Error> {
    let path = path.as_ref();
    parse(&super::read_text(path)?, path.parent().unwrap_or(path))
        .map_err(|fault| Error::File { path: path.into(), fault })
}

fn parse(text: &str, folder: &Path) -> Result<Vec<Level>, String> {
    let mut root: Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error
            .span()
            .map_or(1, |span| 1 + text.as_bytes()[..span.start].iter().filter(|&&byte| byte == b'\n').count());
        format!("line {line}: {}", error.message())
    })?;
    check_keys(&root, &["version", "map", "level"].map(String::from))?;
    match root.remove("version") {
        None | Some(Value::Integer(VERSION)) => {}
        Some(_) => {
            return Err(format!(
                "this gigashot reads only `version = {VERSION}`; if the file is newer, update gigashot"
            ));
        }
    }
    let shared: Table = take(&mut root, "map")?.unwrap_or_default();
    check_keys(&shared, &option_keys().collect::<Vec<_>>()).map_err(|fault| format!("[map]: {fault}"))?;
    let tables: Vec<Table> = take(&mut root, "level")?.unwrap_or_default();
    let level =
        |(index, table)| level(table, &shared, folder).map_err(|fault| format!("[[level]] {}: {fault}", index + 1));
    let levels: Vec<Level> = tables.into_iter().enumerate().map(level).collect::<Result<_, _>>()?;
    let mut written = std::collections::HashSet::new();
    for level in &levels {
        // Maps that differ only in format would share their JSON.
        for path in
            [Some(level.output.with_extension("map.json")), level.options.embed.clone(), level.options.heights.clone()]
                .into_iter()
                .flatten()
        {
            if let Some(path) = written.replace(path) {
                return Err(format!("two levels would write {}; give each an output of its own", path.display()));
            }
        }
    }
    if levels.is_empty() {
        Err("it lists no map; add a [[level]] with a `scene` and an `output`".into())
    } else {
        Ok(levels)
    }
}

fn level(own: Table, shared: &Table, folder: &Path) -> Result<Level, String> {
    check_keys(&own, &option_keys().chain(["scene".into(), "output".into()]).collect::<Vec<_>>())?;
    let mut table = shared.clone();
    // Of options that exclude each other, the level's own wins.
    for pair in [&["size", "resolution", "scale"][..], &["cut", "floors"], &["view", "plane"], &["sun", "time-of-day"]]
    {
        if pair.iter().any(|key| own.contains_key(*key)) {
            table.retain(|key, _| !pair.contains(&key));
        }
    }
    table.extend(own);
    for key in ["scene", "include", "exclude", "colour", "markers"] {
        if let Some(value @ Value::String(_)) = table.get_mut(key) {
            *value = Value::Array(vec![value.clone()]);
        }
    }
    let scenes: Vec<String> = take(&mut table, "scene")?.ok_or("`scene` is missing")?;
    let output: PathBuf = take(&mut table, "output")?.ok_or("`output` is missing")?;
    // One at a time first, so that a fault can name its key.
    for (key, value) in &table {
        read::<MapOptions>(Table::from_iter([(key.clone(), value.clone())]).into(), key)?;
    }
    let mut options: MapOptions = read(table.into(), "level")?;
    options.overlay.overlay = options.overlay.overlay.map(|file| folder.join(file));
    options.check().map_err(|error| error.to_string())?;
    if let Some(crate::options::Environment::File(file)) = &mut options.look.environment {
        *file = folder.join(&file);
    }
    options.heights = options.heights.map(|file| folder.join(file));
    options.loading.allow.iter_mut().for_each(|allowed| *allowed = folder.join(&allowed));
    options.embed = options.embed.map(|copy| folder.join(copy));
    for file in options.markers.iter_mut().filter(|source| markers::is_file(source)) {
        *file = folder.join(&file).to_string_lossy().into();
    }
    let scenes =
        scenes.into_iter().map(|scene| if scene.starts_with("demo:") { scene.into() } else { folder.join(scene) });
    Ok(Level { scenes: scenes.collect(), output: folder.join(output), options })
}

fn read<T: serde::de::DeserializeOwned>(value: Value, key: &str) -> Result<T, String> {
    value.try_into().map_err(|error: toml::de::Error| format!("`{key}`: {}", error.message()))
}

fn take<T: serde::de::DeserializeOwned>(table: &mut Table, key: &str) -> Result<Option<T>, String> {
    table.remove(key).map(|value| read(value, key)).transpose()
}

/// The keys are the flags of the command line.
fn option_keys() -> impl Iterator<Item = String> {
    let command = MapOptions::augment_args(clap::Command::new("map"));
    command.get_arguments().filter_map(|argument| argument.get_long().map(String::from)).collect::<Vec<_>>().into_iter()
}

fn check_keys(table: &Table, known: &[String]) -> Result<(), String> {
    let Some(unknown) = table.keys().find(|key| !known.contains(key)) else { return Ok(()) };
    let nearest =
        known.iter().max_by(|a, b| strsim::jaro_winkler(unknown, a).total_cmp(&strsim::jaro_winkler(unknown, b)));
    Err(match nearest {
        _ if option_keys().any(|key| key == *unknown) => format!("`{unknown}` belongs under [map] or a [[level]]"),
        Some(nearest) => format!("unknown key `{unknown}`; did you mean `{nearest}`?"),
        None => format!("unknown key `{unknown}`"),
    })
}
