//! `gigashot info`.

use std::{
    io::{self, BufWriter, Write},
    mem::ManuallyDrop,
};

use gigashot_scene::Choice;
use indicatif::HumanCount;

use super::{
    Failure, arguments,
    terminal::{escaped, escaped_json},
};
use crate::{
    Info, World,
    info::{NodeInfo, Projection},
};

/// The most nodes or lamps in the text listing.
const MOST_LISTED: usize = 60;

pub fn run(arguments: &arguments::Info) -> Result<(), Failure> {
    let world = World::open_with(&arguments.scenes.paths, &arguments.loading, &Default::default())?;
    let info = ManuallyDrop::new(world).info();
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.json {
        let json = serde_json::to_string_pretty(&info).map_err(io::Error::from)?;
        writeln!(out, "{}", escaped_json(json))?;
    } else {
        write_text(&info, &mut out)?;
    }
    Ok(out.flush()?)
}

fn write_text(info: &Info, out: &mut impl Write) -> io::Result<()> {
    let mut section = |title: &str, lines: Vec<String>| {
        let titles = [title].into_iter().chain(std::iter::repeat(""));
        lines.iter().zip(titles).try_for_each(|(line, title)| writeln!(out, "{title:13}{}", escaped(line)))
    };
    let or_none = |lines: Vec<String>| if lines.is_empty() { vec!["none".into()] } else { lines };
    let counts = &info.counts;
    let (triangles, stored) = (HumanCount(counts.triangles), HumanCount(counts.stored_triangles));
    section("triangles", vec![format!("{triangles} placed, {stored} stored")])?;
    for (title, count) in [("lines", counts.lines), ("points", counts.points)] {
        section(title, Vec::from_iter((count > 0).then(|| format!("{} placed", HumanCount(count)))))?;
    }
    section("meshes", vec![format!("{} placed, {} stored", HumanCount(counts.instances as u64), counts.meshes)])?;
    section("materials", vec![info.materials.len().to_string()])?;
    section("images", vec![format!("{} ({:.1} megapixels)", counts.images, counts.texels as f64 / 1e6)])?;
    let bounds = info.bounds.iter().flat_map(|bounds| {
        let size = [0, 1, 2].map(|axis| bounds.max[axis] - bounds.min[axis]);
        [format!("{} to {}", point(bounds.min), point(bounds.max)), format!("size {}", point(size))]
    });
    section("bounds", or_none(bounds.collect()))?;
    section("up", vec![info.up.map_or("not given: Y unless --up says Z".into(), |up| format!("{up:?}"))])?;
    section("unit", vec![info.unit.map_or("not given".into(), |metres| format!("{} m", brief(metres)))])?;
    let cameras = info.cameras.iter().enumerate().map(|(number, camera)| {
        let lens = match camera.projection {
            Projection::Perspective { fov } => format!("perspective, {} degrees", brief(fov)),
            Projection::Orthographic { height } => format!("orthographic, {} high", brief(height)),
        };
        let names = match (camera.node.as_str(), camera.name.as_str()) {
            (node, name) if !node.is_empty() && !name.is_empty() && node != name => format!("{node} ({name})"),
            ("", name) | (name, _) => shown(name).into(),
        };
        format!("{number} {names}: {lens}, at {} toward {}", point(camera.eye), point(camera.forward))
    });
    section("cameras", or_none(cameras.collect()))?;
    let lights = info.lights.iter().map(|light| {
        format!(
            "{}: sun of {} from {}",
            shown(&light.name),
            point(light.irradiance.map(f64::from)),
            point(light.toward)
        )
    });
    let lamps = info.lamps.iter().take(MOST_LISTED).map(|lamp| {
        let (name, intensity, position) =
            (shown(&lamp.name), point(lamp.intensity.map(f64::from)), point(lamp.position));
        match lamp.forward {
            Some(forward) => format!("{name}: spot of {intensity} at {position} toward {}", point(forward)),
            None => format!("{name}: lamp of {intensity} at {position}"),
        }
    });
    section("lights", or_none(lights.chain(lamps).chain(rest(info.lamps.len())).collect()))?;
    section("animations", offered(&info.choices.animations))?;
    section("variants", offered(&info.choices.variants))?;
    if info.choices.scenes.iter().any(|scene| scene.number > 0) {
        section("scenes", offered(&info.choices.scenes))?;
    }
    section("nodes", or_none(outline(&info.nodes)))?;
    section("unsupported", info.unsupported.clone())?;
    section("warnings", info.warnings.clone())
}

/// The hierarchy as an indented list. Of a large one, only the nodes nearest to the roots.
fn outline(nodes: &[NodeInfo]) -> Vec<String> {
    let mut depths = Vec::with_capacity(nodes.len());
    for node in nodes {
        depths.push(node.parent.map_or(0, |parent| depths[parent] + 1));
    }
    let mut listed: Vec<usize> = (0..nodes.len()).collect();
    listed.sort_by_key(|&node| depths[node]);
    listed.truncate(MOST_LISTED);
    listed.sort_by_cached_key(|&node| {
        let mut path: Vec<_> = std::iter::successors(Some(node), |&node| nodes[node].parent).collect();
        path.reverse();
        path
    });
    let lines = listed.iter().map(|&node| {
        let name = "  ".repeat(depths[node]) + shown(&nodes[node].name);
        match nodes[node].triangles {
            0 => name,
            triangles => format!("{name} ({} triangles)", HumanCount(triangles)),
        }
    });
    lines.chain(rest(nodes.len())).collect()
}

/// The line that ends a list which is cut short.
fn rest(count: usize) -> Option<String> {
    (count > MOST_LISTED)
        .then(|| format!("and {} more; --json lists them all", HumanCount((count - MOST_LISTED) as u64)))
}

fn offered(choices: &[Choice]) -> Vec<String> {
    let line = |choice: &Choice| {
        let length = choice.seconds.map(|seconds| format!(": {} s", brief(seconds.into()))).unwrap_or_default();
        format!("{} {}{length}{}", choice.number, shown(&choice.name), if choice.chosen { " (shown)" } else { "" })
    };
    choices.iter().map(line).collect()
}

fn shown(name: &str) -> &str {
    if name.is_empty() { "(no name)" } else { name }
}

/// As `--eye` takes it.
fn point(point: [f64; 3]) -> String {
    point.map(brief).join(",")
}

/// To three decimals or four digits, whichever says more.
fn brief(number: f64) -> String {
    let text = if number.abs() < 1.0 { format!("{number:.3e}") } else { format!("{number:.3}") };
    let rounded = text.parse::<f64>().unwrap_or(number) + 0.0;
    if rounded != 0.0 && rounded.abs() < 1e-5 { format!("{rounded:e}") } else { rounded.to_string() }
}
