#![doc = include_str!("../../../docs/bevy.md")]

mod assets;
mod frame;
mod job;
mod messages;
mod pose;
mod queue;
mod stage;
#[cfg(feature = "ui")]
mod ui;

use bevy::camera::CameraUpdateSystems;
use bevy::prelude::*;
pub use gigashot_capture::{Alpha, CaptureOptions, OutputError, OutputOptions, Region, Report, Size};
pub use messages::{CancelCapture, CaptureCamera, CaptureEnded, CaptureError, CaptureProgress};

/// Answers [`CaptureCamera`] and [`CancelCapture`]. Add it after Bevy's `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct GigashotPlugin;

impl Plugin for GigashotPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<CaptureCamera>()
            .add_message::<CancelCapture>()
            .add_message::<CaptureEnded>()
            .init_resource::<queue::Queue>()
            .add_observer(queue::receive_pixels)
            .add_systems(First, stage::wake_cameras)
            .add_systems(
                PostUpdate,
                (queue::read_messages, queue::advance.run_if(queue::has_work))
                    .chain()
                    .before(CameraUpdateSystems)
                    .before(TransformSystems::Propagate),
            )
            .add_plugins((frame::plugin, pose::plugin));
        #[cfg(feature = "ui")]
        app.add_plugins(ui::plugin);
    }
}
