//! The CPU renderer.

mod settings;

pub use settings::{Background, Environment, Samples, Settings, ToneMap, View};
