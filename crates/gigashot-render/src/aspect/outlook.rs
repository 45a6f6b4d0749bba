//! Chooses the aspects for a picture, and keeps them for the next.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DMat3, DVec3};

use super::{Aspects, Gaze, Viewer};
use crate::{Settings, Stage, projection::Projection};

/// Making an aspect takes as long as it saves on this many instances of tiny triangles; measured on cities.
const COST: f64 = 48.0;
/// How many gazes a stage remembers.
const KEPT: usize = 4;

/// The aspects for one picture.
pub struct Outlook {
    pub eye: Arc<Aspects>,
    suns: Vec<(DVec3, Arc<Aspects>)>,
}

impl Outlook {
    /// Makes those that the stage lacks, on the current rayon pool.
    pub fn new(stage: &Stage, projection: &Projection, settings: &Settings) -> Self {
        let triangles = stage.uses.placed(stage.scene()).map(|(mesh, uses)| mesh.triangles.len() * uses);
        let pixels = f64::from(projection.size[0]) * f64::from(projection.size[1]);
        // The larger a triangle, the more it saves.
        let side = (pixels / triangles.sum::<usize>().max(1) as f64).sqrt();
        let least_uses = ((COST / (1.0 + 2.0 * side)).ceil() as usize).next_power_of_two();
        let get = |axes, viewer| stage.aspects.get(stage, Gaze { axes, viewer, least_uses });
        let [across, down] = projection.pixel_steps.map(DVec3::normalize);
        let suns = settings.shining_suns().filter(|_| settings.has_hard_shadows());
        let (eye, suns) = rayon::join(
            || match projection.is_perspective {
                true => get(DMat3::IDENTITY, Viewer::Perspective),
                false => get(DMat3::from_cols(across, -down, -projection.forward), Viewer::Parallel),
            },
            || suns.map(|(direction, _)| (direction, get(settings.axes_towards(direction), Viewer::Sun))).collect(),
        );
        Self { eye, suns }
    }

    pub fn of_sun(&self, direction: DVec3) -> Option<&Aspects> {
        self.suns.iter().find(|(known, _)| *known == direction).map(|(_, aspects)| &**aspects)
    }
}

/// The aspects that a stage's latest pictures used.
#[derive(Default)]
pub struct Album(Mutex<Vec<(Gaze, Arc<Aspects>)>>);

impl Album {
    /// Makes them outside the lock, since a rayon thread that waits may take up another picture.
    fn get(&self, stage: &Stage, gaze: Gaze) -> Arc<Aspects> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = kept().extract_if(.., |(known, _)| *known == gaze).next();
        let aspects = found.map_or_else(|| Arc::new(Aspects::new(stage, gaze)), |(_, aspects)| aspects);
        let mut kept = kept();
        kept.truncate(KEPT - 1);
        kept.insert(0, (gaze, Arc::clone(&aspects)));
        aspects
    }
}
