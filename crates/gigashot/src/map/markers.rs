//! Points of interest, from named nodes and from JSON files.

use std::path::Path;

use gigashot_draw::Symbol;
use gigashot_scene::Scene;
use serde::Deserialize;

use crate::{Error, options::Colour, pattern::Patterns};

/// Each pattern's nodes get a look of their own.
const LOOKS: [(Symbol, u32); 6] = [
    (Symbol::Circle, 0xffa514),
    (Symbol::Diamond, 0x3ec7ff),
    (Symbol::Star, 0xff5a6e),
    (Symbol::Square, 0x6fdd6a),
    (Symbol::Triangle, 0xc792ff),
    (Symbol::Cross, 0xffffff),
];

/// A marked point of the world.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Marker {
    pub position: [f64; 3],
    pub label: Option<String>,
    #[serde(default, alias = "shape")]
    pub symbol: Symbol,
    #[serde(default = "usual_colour", alias = "color")]
    pub colour: Colour,
}

fn usual_colour() -> Colour {
    Colour::hex(LOOKS[0].1)
}

/// Whether a `--markers` value names a file and not nodes.
pub(super) fn is_file(source: &str) -> bool {
    Path::new(source).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// The markers that `sources` name, files first, and the patterns that match nothing.
pub(super) fn gather(scene: &Scene, sources: &[String]) -> Result<(Vec<Marker>, Vec<String>), Error> {
    let (files, globs): (Vec<_>, Vec<_>) = sources.iter().partition(|source| is_file(source));
    let mut markers = Vec::new();
    for path in files {
        let fault = |fault: String| Error::File { path: path.into(), fault };
        let text = super::read_text(path.as_ref())?;
        let example = r#"expected a list such as [{"position": [1, 0, 2], "label": "Exit"}]"#;
        markers
            .extend(serde_json::from_str::<Vec<Marker>>(&text).map_err(|error| fault(format!("{error}; {example}")))?);
    }
    let mut patterns = Patterns::new(globs);
    for node in scene.nodes() {
        if let Some((symbol, colour)) = patterns.last_match(&node.name).map(|index| LOOKS[index % LOOKS.len()]) {
            let (position, label) = (node.world_from_node.translation.into(), Some(node.name.clone()));
            markers.push(Marker { position, label, symbol, colour: Colour::hex(colour) });
        }
    }
    Ok((markers, patterns.idle().map(String::from).collect()))
}
