//! The page that shows an XYZ pyramid.

/// A JavaScript module without dependencies that exports `TileViewer`, which pans and zooms an XYZ pyramid.
pub const VIEWER_SCRIPT: &str = include_str!("../../viewer/viewer.js");

/// One self-contained page, since from `file://` it could fetch neither a module nor the manifest. The manifest holds
/// only numbers and our own words, so it needs no escaping.
pub fn page(manifest_json: &str) -> String {
    let own = include_str!("../../viewer/page.js").lines().filter(|line| !line.starts_with("import "));
    let script = Vec::from_iter(VIEWER_SCRIPT.lines().chain(own)).join("\n");
    let html = Vec::from_iter(include_str!("../../viewer/index.html").lines()).join("\n");
    html.replace("{manifest}", manifest_json).replace("{script}", &script) + "\n"
}
