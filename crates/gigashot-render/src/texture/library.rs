//! Decodes each texture once, however many pictures use it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use gigashot_lanes::Isa;
use gigashot_scene::{Scene, Texture, Wrap};

use super::{Content, Texels};

/// Everything that a texture's texels depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub image: usize,
    content: Content,
    repeats: [bool; 2],
}

impl Key {
    pub fn new(texture: &Texture, content: Content) -> Self {
        Self { image: texture.image, content, repeats: texture.sampler.wrap.map(|wrap| wrap == Wrap::Repeat) }
    }
}

type Decoded = Result<Arc<Texels>, String>;

#[derive(Default)]
pub struct Library(Mutex<HashMap<Key, Arc<OnceLock<Decoded>>>>);

impl Library {
    /// The texels, or why the image cannot be decoded.
    pub fn get(&self, scene: &Scene, key: Key, isa: Isa) -> Decoded {
        let entry = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        let decode = || Texels::decode(&scene.images()[key.image], key.content, key.repeats, isa);
        entry.get_or_init(|| decode().map(Arc::new).map_err(|error| error.to_string())).clone()
    }
}
