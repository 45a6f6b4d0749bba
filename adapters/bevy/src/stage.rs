//! Borrows cameras and time from the application, holds them still, and gives them back.

use std::iter::successors;

use bevy::camera::{ImageRenderTarget, RenderTarget};
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssetBytesPerFrame;
use bevy::window::PrimaryWindow;

use crate::CaptureError;

pub(crate) struct Stage {
    /// What the cameras draw each tile into.
    pub target: Handle<Image>,
    /// Drawn pixels across one logical pixel.
    pub scale: f32,
    cameras: Vec<Borrowed>,
    /// Of the cameras and their ancestors, which a mouse can move although time stands still.
    transforms: Vec<(Entity, Transform)>,
    was_paused: bool,
    upload_limit: Option<usize>,
    #[cfg(feature = "ui")]
    ui: crate::ui::DefaultCamera,
}

/// An active camera with nothing to draw to, made inactive for one frame. Only that makes the render world forget the
/// tile's view; it would go on drawing it with no light clusters, which is a fatal error.
#[derive(Component)]
pub(crate) struct Resting;

pub(crate) fn wake_cameras(mut commands: Commands, mut cameras: Query<(Entity, &mut Camera), With<Resting>>) {
    for (entity, mut camera) in &mut cameras {
        camera.is_active = true;
        commands.entity(entity).try_remove::<Resting>();
    }
}

/// A camera as it was found.
struct Borrowed {
    entity: Entity,
    camera: Camera,
    target: RenderTarget,
    projection: Projection,
}

impl Borrowed {
    fn read(world: &World, entity: Entity) -> Option<Self> {
        Some(Self {
            entity,
            camera: world.get::<Camera>(entity)?.clone(),
            target: world.get::<RenderTarget>(entity)?.clone(),
            projection: world.get::<Projection>(entity)?.clone(),
        })
    }

    /// Writes in place, since inserting would set off the application's hooks and observers.
    fn write(&self, world: &mut World, target: RenderTarget, change: impl FnOnce(&mut Camera)) -> Option<()> {
        change(&mut *world.get_mut::<Camera>(self.entity)?);
        *world.get_mut::<RenderTarget>(self.entity)? = target;
        *world.get_mut::<Projection>(self.entity)? = self.projection.clone();
        Some(())
    }
}

impl Stage {
    /// Prepares to draw an image of `whole` pixels, supersampling included. After an error nothing has changed.
    pub fn take(
        world: &mut World,
        camera: Entity,
        target: Handle<Image>,
        whole: UVec2,
        supersample: u32,
    ) -> Result<Self, CaptureError> {
        let first = Borrowed::read(world, camera).ok_or(CaptureError::NoCamera(camera))?;
        // The image stands for the viewport, at the same logical height. Without a viewport it stands for itself.
        let height = first.camera.logical_viewport_size().map(|size| size.y).filter(|&height| height > 0.0);
        let scale = height.map_or(supersample as f32, |height| whole.y as f32 / height);
        let cameras = with_layers(world, first);
        let entities = Vec::from_iter(cameras.iter().map(|borrowed| borrowed.entity));
        let transforms = entities
            .iter()
            .flat_map(|&camera| successors(Some(camera), |&child| world.get(child).map(ChildOf::parent)))
            .filter_map(|entity| Some((entity, *world.get::<Transform>(entity)?)))
            .collect();
        #[cfg(feature = "ui")]
        crate::ui::check_text(world, whole, scale)?;
        Ok(Self {
            target,
            scale,
            cameras,
            transforms,
            was_paused: world.resource::<Time<Virtual>>().is_paused(),
            // A limit would hold loaded assets back for an unknown number of frames.
            upload_limit: world.resource_mut::<RenderAssetBytesPerFrame>().max_bytes.take(),
            #[cfg(feature = "ui")]
            ui: crate::ui::DefaultCamera::pin(world, &entities),
        })
    }

    pub fn cameras(&self) -> impl Iterator<Item = Entity> {
        self.cameras.iter().map(|borrowed| borrowed.entity)
    }

    /// Undoes what the application did to time and the cameras in this frame.
    pub fn hold(&self, world: &mut World) -> Result<(), CaptureError> {
        world.resource_mut::<Time<Virtual>>().pause();
        self.put_back_transforms(world);
        let target = RenderTarget::Image(ImageRenderTarget { handle: self.target.clone(), scale_factor: self.scale });
        for borrowed in &self.cameras {
            let draw_all_of_target = |camera: &mut Camera| (camera.viewport, camera.is_active) = (None, true);
            borrowed.write(world, target.clone(), draw_all_of_target).ok_or(CaptureError::NoCamera(borrowed.entity))?;
        }
        Ok(())
    }

    pub fn give_back(self, world: &mut World) {
        self.put_back_transforms(world);
        for borrowed in &self.cameras {
            let Camera { viewport, is_active, computed, .. } = borrowed.camera.clone();
            let must_rest =
                is_active && computed.target_info.as_ref().is_none_or(|of| of.physical_size.min_element() == 0);
            let written = borrowed.write(world, borrowed.target.clone(), |camera| {
                (camera.viewport, camera.is_active, camera.computed) = (viewport, is_active && !must_rest, computed);
            });
            if must_rest && written.is_some() {
                world.entity_mut(borrowed.entity).insert(Resting);
            }
        }
        if !self.was_paused {
            world.resource_mut::<Time<Virtual>>().unpause();
        }
        world.resource_mut::<RenderAssetBytesPerFrame>().max_bytes = self.upload_limit;
        #[cfg(feature = "ui")]
        self.ui.unpin(world);
    }

    fn put_back_transforms(&self, world: &mut World) {
        for &(entity, frozen) in &self.transforms {
            if let Some(mut transform) = world.get_mut::<Transform>(entity) {
                transform.set_if_neq(frozen);
            }
        }
    }
}

/// The camera and those that draw over or under it, such as one for a HUD.
fn with_layers(world: &mut World, first: Borrowed) -> Vec<Borrowed> {
    let window = world.query_filtered::<Entity, With<PrimaryWindow>>().iter(world).next();
    let place = |of: &Borrowed| (of.target.normalize(window), of.camera.physical_viewport_rect());
    let mut layers: Vec<_> = (world.query_filtered::<Entity, With<Camera>>().iter(world))
        .filter_map(|entity| Borrowed::read(world, entity))
        .filter(|other| other.entity != first.entity && first.camera.is_active && other.camera.is_active)
        .filter(|other| place(other) == place(&first))
        .collect();
    layers.push(first);
    layers
}
