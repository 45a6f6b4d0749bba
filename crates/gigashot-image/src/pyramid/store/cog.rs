//! Cloud-optimised GeoTIFF: the directories first, then the levels from the smallest up, each row by row.
//!
//! Tiles are made in another order, so they are collected in an archive, and copied once it is whole.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::archive::Extent;
use super::tiff::{LONG, LONG8, Tiff};
use crate::buffer::Buffer;
use crate::destination::Destination;

/// Tells GDAL the order, and that each tile has its length before it and its last four bytes again after it.
const LAYOUT: &str = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n\
                      BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n ";

pub fn write(mut tiff: Tiff, archive: &mut File, output: &Path) -> io::Result<()> {
    let stored = Vec::from_iter(tiff.levels.iter().rev().flatten().copied());
    let mut file = Destination::create(output)?;
    file.write_all(&front(&mut tiff))?;
    let (mut tile, mut held) = (Buffer::default(), Extent::default());
    for extent in stored {
        // Blank tiles share their bytes.
        if std::mem::replace(&mut held, extent) != extent {
            archive.seek(SeekFrom::Start(extent.offset))?;
            tile.clear();
            tile.push(&extent.length.to_le_bytes());
            archive.read_exact(tile.grow(extent.length as usize))?;
            let last = *tile.last_chunk::<4>().expect("the length has four bytes");
            tile.push(&last);
        }
        file.write_all(&tile)?;
    }
    file.finish()
}

/// Gives each tile its final place, and returns all that comes before the first.
fn front(tiff: &mut Tiff) -> Vec<u8> {
    let mut note = format!("GDAL_STRUCTURAL_METADATA_SIZE={:06} bytes\n{LAYOUT}", LAYOUT.len()).into_bytes();
    note.resize(note.len().next_multiple_of(2), 0);
    let mut front = Vec::new();
    for address in [LONG, LONG8] {
        let start = (Tiff::header(0, address).len() + note.len()) as u64;
        let mut end = start + tiff.directories(start, address).len() as u64;
        for tile in tiff.levels.iter_mut().rev().flatten() {
            (tile.offset, end) = (end + 4, end + 8 + u64::from(tile.length));
        }
        front = [Tiff::header(start, address), note.clone(), tiff.directories(start, address)].concat();
        if end <= u32::MAX.into() {
            break;
        }
    }
    front
}

#[cfg(test)]
mod tests {
    use gigashot_testkit::{output_of, program};

    use super::*;
    use crate::pyramid::Pyramid;
    use crate::{Format, Georeference, OutputOptions, PixelFormat, Region, Size};

    #[test]
    fn past_4_gib_it_becomes_bigtiff() {
        let Some(gdalinfo) = program("gdalinfo") else { return };
        let georeference = Some(Georeference { pixel_to_ground: [[2.0, 0.0, 7.0], [0.0, -2.0, 9.0]], crs: None });
        let (options, folder) = (OutputOptions { georeference, ..Default::default() }, tempfile::tempdir().unwrap());
        let pyramid =
            Pyramid::new(Format::Tiff, Region::whole(Size { width: 512, height: 512 }), PixelFormat::Rgb8, &options);
        for (length, magic) in [(800 << 20, b"II*"), (900 << 20, b"II+")] {
            let mut tiff = Tiff::new(&pyramid, &options);
            tiff.levels.iter_mut().flatten().for_each(|tile| tile.length = length);
            let (front, path) = (front(&mut tiff), folder.path().join("out.tif"));
            assert!(front.starts_with(magic));
            std::fs::write(&path, front).unwrap();
            let info = output_of(std::process::Command::new(&gdalinfo).arg(&path));
            assert!(
                ["LAYOUT=COG", "Origin = (7.0", "Overviews: 256x256"].iter().all(|line| info.contains(line)),
                "{info}"
            );
        }
    }
}
