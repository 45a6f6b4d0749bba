//! Memory for texels, in huge pages where the system has them.
//!
//! Each row of a large texture lies in a small page of its own, so filtering would wait for address translation, and
//! decoding for page faults.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

pub struct Words(MmapMut, usize);

impl Words {
    pub fn zeroed(count: usize) -> Self {
        let layout = std::alloc::Layout::array::<i32>(count).expect("images are limited in size");
        let is_small = layout.size() < 2 * HUGE_PAGE;
        // Linux aligns a mapping of whole huge pages.
        let size = if is_small { layout.size() } else { layout.size().next_multiple_of(HUGE_PAGE) };
        let map = MmapMut::map_anon(size).unwrap_or_else(|_| std::alloc::handle_alloc_error(layout));
        // Only a hint. Small pages come far quicker all at once than one fault at a time.
        #[cfg(target_os = "linux")]
        let _ = map.advise(if is_small { memmap2::Advice::PopulateWrite } else { memmap2::Advice::HugePage });
        Self(map, layout.size())
    }
}

impl Deref for Words {
    type Target = [i32];

    #[inline(always)]
    fn deref(&self) -> &[i32] {
        bytemuck::cast_slice(&self.0[..self.1])
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [i32] {
        bytemuck::cast_slice_mut(&mut self.0[..self.1])
    }
}
