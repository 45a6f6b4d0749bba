//! Every output, through the public API.

mod invariance;
mod options;
mod pattern;
mod safety;
