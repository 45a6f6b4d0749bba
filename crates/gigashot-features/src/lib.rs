//! Empty: only its `Cargo.toml` matters. One feature more or less in a dependency would build the renderer again.
