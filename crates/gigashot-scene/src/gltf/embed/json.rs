//! JSON that is edited one level at a time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Error, error::Result};

/// An object whose values stay text until they are asked for, so no number is rounded and nothing unknown is lost.
#[derive(Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Object(pub BTreeMap<String, Box<RawValue>>);

pub fn parse<T: DeserializeOwned>(value: &RawValue) -> Result<T> {
    serde_json::from_str(value.get()).map_err(|error| Error::damaged(format_args!("its JSON is wrong ({error})")))
}

pub fn text(value: &(impl Serialize + ?Sized)) -> Box<RawValue> {
    to_raw_value(value).expect("every key is text")
}

impl Object {
    pub fn of(value: &RawValue) -> Result<Self> {
        parse(value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The value, or its type's default if it is absent.
    pub fn get<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        self.0.get(key).map_or_else(|| Ok(T::default()), |value| parse(value).map_err(|error| error.within(key)))
    }

    pub fn set(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        self.0.insert(key.into(), text(value));
    }

    /// Sets a list, or leaves it out if it is empty, as glTF demands.
    pub fn set_list(&mut self, key: &str, list: &[Self]) {
        if list.is_empty() { _ = self.remove(key) } else { self.set(key, list) }
    }

    pub fn remove(&mut self, key: &str) -> Option<Box<RawValue>> {
        self.0.remove(key)
    }
}
