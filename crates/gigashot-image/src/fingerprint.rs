//! What a picture was made from.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Hashes of everything that decides a source's pixels, by name. A job resumes only if all of them are unchanged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(BTreeMap<String, u64>);

impl Fingerprint {
    /// Adds a part, or more bytes to one. Its name fills the gap in "starting afresh: ... changed".
    pub fn add(&mut self, name: impl Into<String>, bytes: impl AsRef<[u8]>) -> &mut Self {
        let hash = self.0.entry(name.into()).or_default();
        *hash = xxh3_64_with_seed(&xxh3_64(bytes.as_ref()).to_le_bytes(), *hash);
        self
    }

    /// The names of the parts that differ, or that only one of the two has.
    pub(crate) fn changes<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let names = self.0.keys().chain(other.0.keys());
        names.filter(|name| self.0.get(*name) != other.0.get(*name)).map(String::as_str).collect()
    }
}
