//! Parses the long lists of a glTF's JSON on all threads: one finds where the items end, which is far quicker.

use std::{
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
        let (parts, mut count) = (&Mutex::new(Vec::new()), TASK);
        rayon::in_place_scope(|scope| {
            loop {
                let texts = std::iter::from_fn(|| list.next_element::<&RawValue>().transpose()).take(TASK);
                let (texts, first) = (texts.collect::<Result<Vec<_>, _>>()?, count);
                count += texts.len();
                scope.spawn(move |_| {
                    let part = parse::<T>(first, &texts);
                    parts.lock().unwrap_or_else(PoisonError::into_inner).push((first, part));
                });
                if count < first + TASK {
                    return Ok(());
                }
            }
        })?;
        let mut parts = std::mem::take(&mut *parts.lock().unwrap_or_else(PoisonError::into_inner));
        parts.sort_unstable_by_key(|&(first, _)| first);
        items.reserve_exact(count - TASK);
        for (_, part) in parts {
            items.extend(part.map_err(A::Error::custom)?);
        }
        Ok(items)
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
