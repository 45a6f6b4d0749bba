//! Coarse copies of a scene, kept for the scales at which it has lately been seen.

use std::sync::{Arc, Mutex, Weak};

use gigashot_scene::Scene;

use super::lock;
use crate::{options::Selection, subject::Subject};

const KEPT: usize = 4;

/// Each draft decodes its own textures, so they are small.
const TEXTURE_SIDE: u32 = 512;

/// A scene with fewer triangles is as quick as any draft.
const FEW_TRIANGLES: u64 = 200_000;

#[derive(Default)]
pub(super) struct Drafts(Mutex<Option<Series>>);

struct Series {
    of: Weak<Subject>,
    base: Scene,
    /// By the exponent of their cell, latest last. `None` where a draft would save too little.
    drafts: Vec<(i32, Option<Arc<Subject>>)>,
}

impl Drafts {
    /// The subject without the detail that is smaller than about `cell`, if that is worth having.
    pub fn get(&self, subject: &Arc<Subject>, cell: f64) -> Option<Arc<Subject>> {
        let triangles = Some(subject.scene().triangle_count()).filter(|&triangles| triangles > FEW_TRIANGLES)?;
        let (mut series, of) = (lock(&self.0), Arc::downgrade(subject));
        series.take_if(|series| !series.of.ptr_eq(&of));
        let series = series.get_or_insert_with(|| Series {
            of,
            base: subject.scene().with_small_images(TEXTURE_SIDE),
            drafts: Vec::new(),
        });
        let exponent = libm::log2(cell).round() as i32;
        let draft = match series.drafts.iter().position(|(known, _)| *known == exponent) {
            Some(index) => series.drafts.remove(index).1,
            None => Some(series.base.coarsened(libm::exp2(exponent.into())))
                .filter(|scene| scene.triangle_count() < triangles * 3 / 4)
                .and_then(|scene| Subject::new(subject.name(), &Arc::new(scene), &Selection::default()).ok())
                .map(Arc::new),
        };
        series.drafts.drain(..series.drafts.len().saturating_sub(KEPT - 1));
        series.drafts.push((exponent, draft.clone()));
        draft
    }
}
