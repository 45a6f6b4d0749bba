//! `gigashot map`.

use std::{
    io::{self, Write},
    path::Path,
};

use super::{Failure, arguments::Map, progress, results::Results, terminal};
use crate::{
    Error, MapOptions, Region, World,
    map::{Floors, Level, read_project},
    options::OutputOptions,
};

pub fn run(arguments: &Map) -> Result<(), Failure> {
    let (mut stale, mut results) = (0, Results::start(arguments.json, Path::new(""))?);
    for level in levels(arguments)? {
        stale += usize::from(!bake(&level, arguments, &mut results)?);
    }
    results.print()?;
    if stale > 0 { Err(Failure::Stale(stale)) } else { Ok(()) }
}

/// The map that the command line describes, or those of the project file.
fn levels(Map { scenes, output, config, options, .. }: &Map) -> Result<Vec<Level>, Error> {
    match (scenes.is_empty(), output, config) {
        (false, Some(output), None) => {
            return Ok(vec![Level { scenes: scenes.clone(), output: output.clone(), options: options.clone() }]);
        }
        (true, None, _) if config.is_some() || Path::new("gigashot.toml").exists() => {}
        _ => {
            return Err(Error::Usage(
                "give either a SCENE and -o OUT, or neither and a gigashot.toml (see --config)".into(),
            ));
        }
    }
    let OutputOptions { threads, tile, memory, resume, .. } = options.output;
    let output = OutputOptions { threads, tile, memory, resume, ..OutputOptions::default() };
    if *options != (MapOptions { output, strict: options.strict, ..MapOptions::default() }) {
        return Err(Error::Usage("options that change a project's maps belong in its gigashot.toml".into()));
    }
    let mut levels = read_project(config.as_deref().unwrap_or(Path::new("gigashot.toml")))?;
    for MapOptions { output, strict, .. } in levels.iter_mut().map(|level| &mut level.options) {
        (output.threads, output.tile, output.memory) =
            (threads.or(output.threads), tile.or(output.tile), memory.or(output.memory));
        (output.resume, *strict) = (resume || output.resume, options.strict || *strict);
    }
    Ok(levels)
}

/// Returns whether the files are up to date.
fn bake(Level { scenes, output, options }: &Level, arguments: &Map, results: &mut Results) -> Result<bool, Failure> {
    // A check writes nothing there, so it must work in a checkout that is read-only.
    let world = if arguments.check {
        World::open_with(scenes, &options.loading, &options.output)
    } else {
        World::open_for_map(scenes, output, options)
    }?;
    let map = world.map_for(output, options)?;
    map.warnings().iter().for_each(|warning| terminal::tell("warning", warning));
    if options.floors == Some(Floors::Auto) && !arguments.json {
        let heights: Vec<_> = map.storeys().iter().filter_map(|storey| Some(storey.floor?.to_string())).collect();
        let found = format!("{}: found {} floors: --floors {}", output.display(), heights.len(), heights.join(","));
        writeln!(io::stdout(), "{}", terminal::escaped(&found))?;
    }
    if arguments.dry_run {
        map.plan(output)?.iter().try_for_each(|plan| terminal::print(&plan.to_string()))?;
        return Ok(true);
    }
    let (stale, warnings) = progress::watched(false, |on_progress| match arguments.check {
        true => map.stale_files(output, on_progress),
        false => Ok((Vec::new(), map.save(output, on_progress)?)),
    })?;
    warnings[map.warnings().len()..].iter().for_each(|warning| terminal::tell("warning", warning));
    if let Some(first) = stale.first() {
        let others =
            if stale.len() > 1 { format!(", and {} more of its map's files", stale.len() - 1) } else { String::new() };
        terminal::tell("stale", &format!("{}{others}", first.display()));
    }
    let size = options.output.region.map_or(map.size(), Region::size);
    let record = results.add(&map.files(output)?, size, &warnings);
    if arguments.check {
        record["stale"] = stale.iter().map(|path| path.to_string_lossy()).collect();
    }
    Ok(stale.is_empty())
}
