//! Which way is up in a scene, and how long its unit is.

use glam::{DAffine3, DMat3, DVec3};

use crate::{
    Lens, Scene,
    error::{Result, require},
};

/// Units that have a name, with their length in metres.
pub(crate) const UNITS: [(&str, f64); 9] = [
    ("µm", 1e-6),
    ("mm", 0.001),
    ("cm", 0.01),
    ("in", 0.0254),
    ("dm", 0.1),
    ("ft", 0.3048),
    ("yd", 0.9144),
    ("m", 1.0),
    ("km", 1000.0),
];

/// An upward axis. East is +X either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// As in glTF; north is -Z.
    Y,
    /// As in surveying and CAD; north is +Y.
    Z,
}

/// The length in metres of a unit such as `mm` or `ft`.
pub fn unit_length(name: &str) -> Option<f64> {
    UNITS.into_iter().find(|&(known, _)| known == name).map(|(_, metres)| metres)
}

const Z_UP_FROM_Y_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);

impl Scene {
    /// The upward axis, where the file or its format tells it.
    pub fn up(&self) -> Option<Up> {
        self.up
    }

    /// The length of one unit in metres, where the file or its format tells it.
    pub fn unit(&self) -> Option<f64> {
        self.unit
    }

    /// The unit's symbol, such as `cm`, if it is known and has one.
    pub fn unit_name(&self) -> Option<&'static str> {
        let unit = self.unit?;
        UNITS.into_iter().find(|(_, metres)| (unit / metres - 1.0).abs() < 1e-5).map(|(name, _)| name)
    }

    /// Says which way is up and how many metres a unit is. Nothing moves.
    pub fn set_convention(&mut self, up: Option<Up>, unit: Option<f64>) -> Result<()> {
        require!(unit.is_none_or(|unit| (1e-12..=1e12).contains(&unit)), "a unit must be from 1e-12 to 1e12 metres");
        (self.up, self.unit) = (up, unit);
        Ok(())
    }

    /// Puts the scene in a survey's coordinates: turns it so that its axis `up` becomes Z, and then moves its origin to
    /// this easting, northing and height. [`Scene::content_hash`] takes no account of that.
    pub fn place_in_survey(&mut self, up: Up, origin: [f64; 3]) -> Result<()> {
        require!(DVec3::from(origin).is_finite(), "an offset must be finite");
        self.up = Some(Up::Z);
        self.convert(if up == Up::Y { Z_UP_FROM_Y_UP } else { DMat3::IDENTITY }, 1.0, origin.into())
    }

    /// Turns and scales `other` into this scene's axes and unit. What only one of them knows is taken to hold for both.
    pub(crate) fn agree_with(&mut self, other: &mut Self) -> Result<()> {
        let turn = match (other.up, self.up) {
            (Some(Up::Z), Some(Up::Y)) => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
            (Some(Up::Y), Some(Up::Z)) => Z_UP_FROM_Y_UP,
            _ => DMat3::IDENTITY,
        };
        let scale = other.unit.zip(self.unit).map_or(1.0, |(theirs, ours)| theirs / ours);
        if turn != DMat3::IDENTITY || scale != 1.0 {
            other.convert(turn, scale, DVec3::ZERO)?;
        }
        (self.up, self.unit) = (self.up.or(other.up), self.unit.or(other.unit));
        Ok(())
    }

    fn convert(&mut self, turn: DMat3, scale: f64, shift: DVec3) -> Result<()> {
        let new_from_old = DAffine3::from_mat3_translation(turn * scale, shift);
        let turned = |direction: [f64; 3]| (turn * DVec3::from(direction)).to_array();
        let nodes = self.nodes.iter_mut().map(|node| &mut node.world_from_node);
        for placed in nodes.chain(self.instances.iter_mut().map(|instance| &mut instance.world_from_mesh)) {
            *placed = new_from_old * *placed;
            require!(placed.is_finite(), "a scene is too large for the first one's unit; open it first");
        }
        for camera in &mut self.cameras {
            camera.world_from_camera = DAffine3::from_mat3(turn) * camera.world_from_camera;
            camera.world_from_camera.translation = camera.world_from_camera.translation * scale + shift;
            match &mut camera.lens {
                Lens::Perspective { near, far, .. } => [*near, *far] = [*near * scale, *far * scale],
                Lens::Orthographic { half_height, near, far } => {
                    [*half_height, *near, *far] = [*half_height * scale, *near * scale, *far * scale];
                }
            }
        }
        self.suns.iter_mut().for_each(|sun| sun.toward = turned(sun.toward));
        for lamp in &mut self.lamps {
            lamp.position = new_from_old.transform_point3(lamp.position.into()).into();
            lamp.range *= scale;
            lamp.intensity = lamp.intensity.map(|channel| (channel * (scale * scale) as f32).min(f32::MAX));
            lamp.cone.iter_mut().for_each(|cone| cone.axis = turned(cone.axis));
        }
        Ok(())
    }
}
