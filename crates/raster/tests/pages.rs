//! A TIFF of several pages, as another library writes it.

use std::fs::File;

use acutance_raster::Dataset;
use acutance_raster::{Block, Source};
use tiff::encoder::{Compression, TiffEncoder, colortype};

#[test]
fn pages_are_bands_if_they_are_alike_and_no_single_raster() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, heights: &[u32]| {
        let path = folder.path().join(name);
        let mut encoder =
            TiffEncoder::new(File::create(&path).unwrap()).unwrap().with_compression(Compression::Lzw);
        for (page, height) in (0..).zip(heights) {
            let pixels: Vec<u16> = (0..3 * *height as u16).map(|at| 100 * page + at).collect();
            encoder.write_image::<colortype::Gray16>(3, *height, &pixels).unwrap();
        }
        path
    };
    let path = write("alike.tif", &[2; 80]);
    let (pages, window) = (Dataset::open_frames(&path).unwrap(), "1,1,2,1".parse().unwrap());
    assert_eq!(pages.shape().bands, 80);
    assert_eq!(pages.read_f32(&Block { window, bands: 78..80 }).unwrap(), [7804.0, 7805.0, 7904.0, 7905.0]);
    assert!(Dataset::open(&path).err().unwrap().to_string().contains("several images"));
    assert!(
        Dataset::open_frames(&write("odd.tif", &[2, 2, 5]))
            .err()
            .unwrap()
            .to_string()
            .contains("page 3 differs")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_large_page_that_has_been_read_holds_no_temporary_file() {
    // One strip of just over 16 MiB.
    const SIDE: u32 = 4100;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.tif");
    let mut encoder =
        TiffEncoder::new(File::create(&path).unwrap()).unwrap().with_compression(Compression::Lzw);
    let mut pixels = vec![0; (SIDE * SIDE) as usize];
    for page in 0..2 {
        let mut image = encoder.new_image::<colortype::Gray8>(SIDE, SIDE).unwrap();
        image.rows_per_strip(SIDE).unwrap();
        pixels.fill(page);
        image.write_data(&pixels).unwrap();
    }
    let pages = Dataset::open_frames(&path).unwrap();
    pages.read(&Block { bands: 0..1, ..pages.shape().block() }, &mut pixels).unwrap();
    assert!(pixels.iter().all(|pixel| *pixel == 0));

    let open = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
    let sizes: Vec<_> = open.flat_map(|file| file.path().metadata()).map(|file| file.len()).collect();
    assert!(!sizes.contains(&(pixels.len() as u64)));
}
