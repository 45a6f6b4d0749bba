//! Parses the long lists of a glTF's JSON on all threads: one finds where the items end, which is far quicker.

use std::{
    collections::BTreeMap,
    fmt,
    marker::PhantomData,
    sync::{Mutex, PoisonError},
};

use serde::de::{DeserializeOwned, Deserializer, Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// Items in one task. The first so many are parsed on the spot.
const TASK: usize = 256;

/// For `#[serde(deserialize_with)]`, in a document that is read from text.
pub fn in_parallel<'de, D: Deserializer<'de>, T: DeserializeOwned + Send>(list: D) -> Result<Vec<T>, D::Error> {
    list.deserialize_seq(List(PhantomData))
}

struct List<T>(PhantomData<T>);

impl<'de, T: DeserializeOwned + Send> Visitor<'de> for List<T> {
    type Value = Vec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        while items.len() < TASK {
            let Some(item) = list.next_element()? else { return Ok(items) };
            items.push(item);
        }
        let (joined, mut count) = (Mutex::new(Joined { items, early: BTreeMap::new() }), TASK);
        rayon::in_place_scope(|scope| {
            loop {
                let texts = std::iter::from_fn(|| list.next_element::<&RawValue>().transpose()).take(TASK);
                let (texts, first) = (texts.collect::<Result<Vec<_>, _>>()?, count);
                count += texts.len();
                let joined = &joined;
                scope.spawn(move |_| {
                    let part = parse::<T>(first, &texts);
                    joined.lock().unwrap_or_else(PoisonError::into_inner).add(first, part);
                });
                if count < first + TASK {
                    return Ok(());
                }
            }
        })?;
        let Joined { items, early } = joined.into_inner().unwrap_or_else(PoisonError::into_inner);
        early.into_values().find_map(Result::err).map_or(Ok(items), |fault| Err(A::Error::custom(fault)))
    }
}

/// Parts are joined as they come, while they are in the cache, and the next ones reuse their memory.
struct Joined<T> {
    items: Vec<T>,
    /// By their first item: the parts that wait for an earlier one, and those that failed.
    early: BTreeMap<usize, Result<Vec<T>, String>>,
}

impl<T> Joined<T> {
    fn add(&mut self, first: usize, part: Result<Vec<T>, String>) {
        self.early.insert(first, part);
        while let Some(next) =
            self.early.first_entry().filter(|next| *next.key() == self.items.len() && next.get().is_ok())
        {
            self.items.append(&mut next.remove().unwrap_or_default());
        }
    }
}

fn parse<T: DeserializeOwned>(first: usize, texts: &[&RawValue]) -> Result<Vec<T>, String> {
    let mut items = Vec::with_capacity(texts.len());
    for (index, text) in (first..).zip(texts) {
        items.push(serde_json::from_str(text.get()).map_err(|error| {
            // Its place is within the item. The caller's parser adds that of the list.
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            format!("{cause}, in item {index} of the list that ends")
        })?);
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    fn parse(text: &str) -> serde_json::Result<Vec<u32>> {
        super::in_parallel(&mut serde_json::Deserializer::from_str(text))
    }

    #[test]
    fn lists_of_any_length_keep_their_order() {
        for length in [0, 1, 255, 256, 257, 512, 513, 5000] {
            let list = Vec::from_iter(0..length);
            assert_eq!(parse(&format!("{list:?}")).unwrap(), list);
        }
    }

    #[test]
    fn the_first_bad_item_is_named() {
        let text = format!("{:?}", Vec::from_iter(0..5000)).replace(" 700,", " -1,").replace(" 4000,", " null,");
        let message = parse(&text).unwrap_err().to_string();
        assert!(message.contains("`-1`") && message.contains("item 700 of the list that ends at line 1"), "{message}");
        assert!(parse(&text[..9000]).unwrap_err().is_eof());
    }
}
