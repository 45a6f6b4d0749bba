//! The page's own files, which are built in. They are served by their paths among the crates, as they import each other.

use gigashot_image::VIEWER_SCRIPT;

use super::http::Reply;

macro_rules! files {
    ($($name:literal),*) => { [$((concat!("gigashot/viewer/view/", $name), include_str!(concat!("../../viewer/view/", $name)))),*] };
}

pub(super) fn find(path: &str) -> Option<Reply> {
    if path.is_empty() {
        return Some(Reply::new("html", include_str!("../../viewer/view/index.html")));
    }
    let own = files!(
        "style.css",
        "main.js",
        "controls.js",
        "dom.js",
        "flags.js",
        "orbit.js",
        "previews.js",
        "render.js",
        "server.js"
    );
    let (_, text) =
        own.into_iter().chain([("gigashot-image/viewer/viewer.js", VIEWER_SCRIPT)]).find(|(name, _)| *name == path)?;
    Some(Reply::new(path.rsplit_once('.')?.1, text))
}
