//! The page that shows an XYZ pyramid.

/// A JavaScript module without dependencies that exports `TileViewer`, which pans and zooms an XYZ pyramid.
pub const VIEWER_SCRIPT: &str = include_str!("../../viewer/viewer.js");

/// What a caller adds to the page of an XYZ pyramid.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// A module that runs after the page's own, whose `viewer` it may use. Its `import` lines are dropped.
    pub script: &'static str,
    /// Becomes the text of the element `#data`, whatever strings it holds.
    pub data: serde_json::Value,
}

impl Page {
    /// One self-contained page, since from `file://` it could fetch neither a module nor the manifest.
    pub(super) fn html(&self, manifest_json: &str) -> String {
        let modules = [VIEWER_SCRIPT, include_str!("../../viewer/page.js"), self.script];
        let script = Vec::from_iter(
            modules.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import ")),
        );
        let html = Vec::from_iter(include_str!("../../viewer/index.html").lines()).join("\n");
        // The data goes in last, and with no `<` that could end its element.
        let data = self.data.to_string().replace('<', "\\u003c");
        html.replace("{manifest}", manifest_json).replace("{script}", &script.join("\n")).replacen("{data}", &data, 1)
            + "\n"
    }
}
