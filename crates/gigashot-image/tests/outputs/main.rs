//! Every output, through the public API.

mod browser;
mod budgets;
mod invariance;
mod options;
mod pattern;
mod pyramids;
mod readers;
mod resume;
mod safety;
mod shards;
mod textures;
