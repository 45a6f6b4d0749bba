//! Parts a list in two by a test. The order that results is the same on one thread and on many.

use rayon::prelude::*;

/// Items in one task.
const TASK: usize = 1 << 13;

/// Moves the items that pass to the front, and counts them. `places` is scratch.
#[inline(always)]
pub fn partition<T: Send + Sync>(items: &mut [T], places: &mut Vec<u32>, passes: impl Fn(&T) -> bool + Sync) -> usize {
    if places.len() < 2 * items.len() {
        *places = vec![0; 2 * items.len()];
    }
    let (passing, failing) = places[..2 * items.len()].split_at_mut(items.len());
    let count = match items.len() < 4 * TASK {
        true => list(0, items, [passing, failing], &passes),
        false => list_in_parallel(items, [passing, failing], &passes),
    };
    let late = &passing[passing[..count].partition_point(|&place| (place as usize) < count)..count];
    let (front, back) = items.split_at_mut(count);
    exchange((0, front, &failing[..late.len()]), (count, back, late));
    count
}

/// Lists the places of the items that pass, which it counts, and of those that fail. No branch depends on an item.
#[inline(always)]
fn list<T>(first: usize, items: &[T], [passing, failing]: [&mut [u32]; 2], passes: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    for (at, item) in items.iter().enumerate() {
        (passing[count], failing[at - count]) = ((first + at) as u32, (first + at) as u32);
        count += usize::from(passes(item));
    }
    count
}

#[inline(never)]
fn list_in_parallel<T: Sync>(
    items: &[T],
    [passing, failing]: [&mut [u32]; 2],
    passes: impl Fn(&T) -> bool + Sync,
) -> usize {
    let tasks = (items.par_chunks(TASK), passing.par_chunks_mut(TASK), failing.par_chunks_mut(TASK));
    let counts: Vec<_> = (tasks.into_par_iter().with_max_len(1).enumerate())
        .map(|(task, (items, passing, failing))| list(task * TASK, items, [passing, failing], &passes))
        .collect();
    (0..).step_by(TASK).zip(counts).fold(0, |total, (first, count)| {
        passing.copy_within(first..first + count, total);
        failing.copy_within(first..items.len().min(first + TASK) - count, first - total);
        total + count
    })
}

/// The place at which some items start, those items, and the rising places of the ones that belong elsewhere.
type Strays<'a, T> = (usize, &'a mut [T], &'a [u32]);

/// Swaps each stray of one side with that of the other.
fn exchange<T: Send>(front: Strays<'_, T>, back: Strays<'_, T>) {
    if front.2.len() <= TASK {
        let pairs =
            front.2.iter().zip(back.2).map(|(&early, &late)| (early as usize - front.0, late as usize - back.0));
        return pairs.for_each(|(early, late)| std::mem::swap(&mut front.1[early], &mut back.1[late]));
    }
    let [(front, more_front), (back, more_back)] = [front, back].map(|(first, items, places)| {
        let (places, more_places) = places.split_at(places.len() / 2);
        let (items, more_items) = items.split_at_mut(more_places[0] as usize - first);
        ((first, items, places), (more_places[0] as usize, more_items, more_places))
    });
    rayon::join(|| exchange(front, back), || exchange(more_front, more_back));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_stray_of_one_side_changes_places_with_the_first_of_the_other() {
        let (rng, places) = (&mut fastrand::Rng::with_seed(1), &mut Vec::new());
        for (length, share) in [(0, 9), (100, 50), (40_000, 0), (40_000, 100), (100_001, 50), (70_000, 3), (9, 50)] {
            let mut items = Vec::from_iter((0..length).map(|number| (rng.u8(..100) < share, number)));
            let count = items.iter().filter(|item| item.0).count();
            let mut expected = items.clone();
            let (early, late) = ((0..count).filter(|&at| !items[at].0), (count..length).filter(|&at| items[at].0));
            early.zip(late).for_each(|(early, late)| expected.swap(early, late));
            assert_eq!(partition(&mut items, places, |item| item.0), count);
            assert!(items == expected, "{length} items");
        }
    }
}
