//! Finds the items near a rectangle, in memory that follows their number and not their size.

use crate::bounds::Bounds;

const FAN: usize = 8;

/// Items in Morton order, under levels of boxes that each hold [`FAN`] of the level below.
#[derive(Clone, Debug)]
pub struct Tree<T> {
    items: Vec<T>,
    levels: Vec<Vec<Bounds>>,
}

/// Interleaves the centre's coordinates, in steps of 16 px: 16 bits of those span the largest image.
fn morton(bounds: Bounds) -> u64 {
    let spread = |coordinate: f64| {
        [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
            .into_iter()
            .fold(u64::from((coordinate / 16.0) as u16), |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    spread(bounds.centre().x) | spread(bounds.centre().y) << 1
}

impl<T: Copy> Tree<T> {
    pub fn new(items: &[T], bounds: impl Fn(&T) -> Bounds) -> Self {
        let mut keys = Vec::from_iter(items.iter().zip(0..).map(|(item, index)| morton(bounds(item)) << 32 | index));
        keys.sort_unstable();
        let items = Vec::from_iter(keys.into_iter().map(|key| items[key as u32 as usize]));
        let leaves = items.chunks(FAN).map(|leaf| leaf.iter().map(&bounds).fold(Bounds::EMPTY, Bounds::union));
        let levels = std::iter::successors(Some(Vec::from_iter(leaves)), |below| {
            let boxes = below.chunks(FAN).map(|boxes| boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union));
            (below.len() > 1).then(|| boxes.collect())
        });
        Self { levels: levels.collect(), items }
    }

    pub fn bounds(&self) -> Bounds {
        self.levels[self.levels.len() - 1].first().copied().unwrap_or(Bounds::EMPTY)
    }

    /// Whether `test` passes for one of the items that meet `area`. It also sees some of their neighbours.
    pub fn any(&self, area: Bounds, mut test: impl FnMut(&T) -> bool) -> bool {
        self.descend(self.levels.len(), 0, area, &mut test)
    }

    /// Visits the items that meet `area`, and some of their neighbours.
    pub fn visit(&self, area: Bounds, mut visit: impl FnMut(&T)) {
        self.any(area, |item| {
            visit(item);
            false
        });
    }

    fn descend(&self, height: usize, parent: usize, area: Bounds, test: &mut impl FnMut(&T) -> bool) -> bool {
        match height.checked_sub(1) {
            None => self.items[parent * FAN..].iter().take(FAN).any(test),
            Some(level) => (parent * FAN..)
                .zip(self.levels[level][parent * FAN..].iter().take(FAN))
                .any(|(node, bounds)| bounds.meets(area) && self.descend(level, node, area, test)),
        }
    }
}
