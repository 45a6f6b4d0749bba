//! Captures on a real Vulkan device.

mod example;
mod pictures;
mod state;
mod studio;
mod waiting;
