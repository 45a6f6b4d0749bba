//! Decodes each texture once, however many pictures use it, and decides which ones stay in memory.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter::repeat_with,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use gigashot_lanes::Isa;
use gigashot_scene::{Image, Texture, Wrap};
use rayon::prelude::*;

use super::{
    Content, ScratchError, Texels,
    decode::decode,
    demand::finest_levels,
    layout::{Layout, level_sizes},
    relay::{Place, Relay},
    scratch::Scratch,
};
use crate::{Stage, projection::Projection};

/// Bytes of texels kept in memory, unless the stage is told otherwise.
const DEFAULT_MEMORY: u64 = 1 << 30;
/// Images whose decoders hold less than this are decoded side by side under any limit.
const SMALL_DECODER: u64 = 32 << 20;
/// An image with fewer pixels is not worth a second thread.
const LEAST_RELAYED: u64 = 1 << 19;

/// The textures that a material reads.
pub type Uses = Vec<(Texture, Content)>;

/// For threads that wait for the last image: does a little work that may be of use later, if any is left.
pub type Chore<'a> = &'a (dyn Fn() -> bool + Sync);

/// Everything that a texture's texels depend on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub image: usize,
    content: Content,
    repeats: [bool; 2],
}

impl Key {
    pub fn new(texture: &Texture, content: Content) -> Self {
        Self { image: texture.image, content, repeats: texture.sampler.wrap.map(|wrap| wrap == Wrap::Repeat) }
    }
}

/// A texture that is decoded, or is to be by the first thread that asks.
struct Entry {
    finest: usize,
    /// The most bytes that it takes in memory.
    size: u64,
    scratch: Option<Arc<Scratch>>,
    /// Or why the image cannot be decoded.
    texels: OnceLock<Result<Texels, String>>,
}

impl Entry {
    fn memory(&self) -> u64 {
        match self.texels.get() {
            Some(Ok(texels)) => texels.store.memory() + texels.alpha.as_ref().map_or(0, |alpha| alpha.store.memory()),
            None if self.scratch.is_none() => self.size,
            _ => 0,
        }
    }
}

#[derive(Default)]
pub struct Library(Mutex<Shelves>);

#[derive(Default)]
struct Shelves {
    entries: BTreeMap<Key, Arc<Entry>>,
    memory: Option<u64>,
    scratch: Option<Arc<Scratch>>,
}

/// The textures of one picture.
pub struct Textures {
    texels: BTreeMap<Key, Arc<Texels>>,
    scratch: Option<Arc<Scratch>>,
    /// One for each image that cannot be decoded.
    pub warnings: Vec<String>,
}

impl Textures {
    /// `None` if its image cannot be decoded.
    pub fn get(&self, texture: &Texture, content: Content) -> Option<Arc<Texels>> {
        self.texels.get(&Key::new(texture, content)).cloned()
    }

    /// Fails if any texel could not be written to the scratch file or read back, which spoils the pixels.
    pub fn check(&self) -> Result<(), ScratchError> {
        self.scratch.as_deref().map_or(Ok(()), Scratch::check)
    }
}

impl Library {
    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn limit_memory(&self, bytes: Option<u64>) {
        self.shelves().memory = bytes;
    }

    /// Decodes in parallel what a picture needs and the library lacks. `uses` is by material.
    pub fn load(
        &self,
        stage: &Stage,
        projection: &Projection,
        uses: &[Uses],
        (isa, chore): (Isa, Chore<'_>),
    ) -> Result<Textures, ScratchError> {
        let images = stage.scene().images();
        let mut finest = finest_levels(stage, projection, uses, isa);
        for (key, level) in &mut finest {
            *level = level_sizes(images[key.image].size()).skip(1).take(*level).count();
        }
        let (mut entries, memory) = self.shelves().plan(images, &finest)?;
        let scratch = entries.iter().find_map(|(_, entry)| entry.scratch.clone());

        let fill = |&(Key { image, content, repeats }, ref entry): &(Key, Arc<Entry>), helper: Option<Place<'_>>| {
            entry.texels.get_or_init(|| {
                decode((&images[image], helper), content, repeats, entry.finest, entry.scratch.as_ref(), isa)
                    .map_err(|error| error.to_string())
            });
        };
        // Slowest first, and handed out one at a time, so that the threads finish together. Memory takes time to fill.
        entries.sort_by_key(|(key, entry)| std::cmp::Reverse(images[key.image].decoding_work() + entry.size / 6));
        let waiting = entries.iter().filter(|(_, entry)| entry.texels.get().is_none());
        let waiting = waiting.filter(|_| scratch.as_ref().is_none_or(|scratch| scratch.check().is_ok()));
        let most = SMALL_DECODER.max(memory / rayon::current_num_threads() as u64);
        waiting
            .clone()
            .filter(|(key, _)| images[key.image].decoding_memory() > most)
            .for_each(|entry| fill(entry, None));
        let (busy, threads, relay) = (AtomicUsize::new(0), rayon::current_num_threads(), Relay::default());
        let begun = waiting.map(|entry| {
            busy.fetch_add(1, Relaxed);
            // A helper would only wait for an image that is decoded whole.
            let image = &images[entry.0.image];
            let is_long = image.size().map(u64::from).iter().product::<u64>() >= LEAST_RELAYED;
            Some((entry, (is_long && image.decoding_memory() == 0).then(|| relay.offer())))
        });
        begun.chain(repeat_with(|| None).take(threads - 1)).par_bridge().for_each(|task| match task {
            Some((entry, helper)) => {
                fill(entry, helper);
                busy.fetch_sub(1, Relaxed);
            }
            None => while busy.load(Relaxed) > 0 && (chore() || relay.help()) {},
        });

        let (mut texels, mut warnings) = (BTreeMap::new(), BTreeSet::new());
        for (key, entry) in &entries {
            match entry.texels.get() {
                Some(Ok(found)) => {
                    _ = texels.insert(
                        *key,
                        Arc::new(Texels {
                            finest: finest[key],
                            end: found.store.layout.end(finest[key]),
                            ..found.clone()
                        }),
                    )
                }
                Some(Err(warning)) => _ = warnings.insert(warning.clone()),
                None => {}
            }
        }
        let textures = Textures { texels, scratch, warnings: warnings.into_iter().collect() };
        textures.check().map(|()| textures)
    }
}

impl Shelves {
    /// An entry for each texture that has the level wanted, and the limit on memory.
    #[expect(clippy::type_complexity, reason = "it is used once")]
    fn plan(
        &mut self,
        images: &[Image],
        finest: &BTreeMap<Key, usize>,
    ) -> Result<(Vec<(Key, Arc<Entry>)>, u64), ScratchError> {
        if self.scratch.take_if(|scratch| scratch.check().is_err()).is_some() {
            self.entries.retain(|_, entry| entry.scratch.is_none());
        }
        self.entries.retain(|key, entry| finest.get(key).is_none_or(|&level| entry.finest <= level));
        let size = |key: &Key, level: usize| {
            let sizes: Vec<_> = level_sizes(images[key.image].size()).collect();
            let alpha = if key.content == Content::Cutout { Layout::new(vec![sizes[0]], false).end(0) } else { 0 };
            4 * (Layout::new(sizes, false).end(level) + alpha) as u64
        };
        let missing = finest.iter().filter(|(key, _)| !self.entries.contains_key(key));
        // Smallest first, so that as many as can be stay in memory.
        let missing: BTreeSet<_> = missing.map(|(key, &level)| (size(key, level), *key)).collect();
        let memory = self.memory.unwrap_or(DEFAULT_MEMORY);
        let mut held: u64 = self.entries.values().map(|entry| entry.memory()).sum();
        for (size, key) in missing {
            held += size;
            if held > memory && self.scratch.is_none() {
                self.scratch = Some(Arc::new(Scratch::new()?));
            }
            let scratch = self.scratch.clone().filter(|_| held > memory);
            self.entries.insert(key, Arc::new(Entry { finest: finest[&key], size, scratch, texels: OnceLock::new() }));
        }
        Ok((finest.keys().map(|key| (*key, Arc::clone(&self.entries[key]))).collect(), memory))
    }
}
