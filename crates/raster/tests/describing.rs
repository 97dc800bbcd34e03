//! What describes a raster: its fill value, its alpha band, and the files beside it.

use std::fs;
use std::path::Path;

use acutance_raster::{
    Dataset, Existing, Format, Header, Layout, Result, SampleType, Shape, Sink, Source, Staged, Tags, Writer,
};
use tempfile::tempdir;

const SHAPE: Shape = Shape { width: 4, height: 4, bands: 1, sample: SampleType::U16 };

fn with_fill(nodata: Option<f64>) -> Header<'static> {
    let mut tags = Tags::default();
    tags.set_nodata(nodata);
    Header::new(Layout::plain(SHAPE), tags)
}

/// Writes a raster whose bytes are all 1.
fn write(path: &Path, options: &str, header: Header) -> Result<()> {
    let options: Vec<_> = options.split_whitespace().map(|option| option.parse().unwrap()).collect();
    let format = Format::of(path).unwrap_or(Format::GTiff);
    let writer = Writer::new(Staged::new(path, Existing::Replace)?, format, &options, header)?;
    writer.write(&SHAPE.block(), &vec![1; SHAPE.bytes()])?;
    writer.commit()
}

#[test]
fn a_fill_value_that_the_bits_cannot_hold_is_refused() {
    let folder = tempdir().unwrap();
    let write = |fill| write(&folder.path().join("a.tif"), "NBITS=12", with_fill(Some(fill)));
    assert!(write(4096.0).unwrap_err().to_string().contains("4096, does not fit 12 bits"));
    write(4095.0).unwrap();
}

#[test]
fn a_whole_fill_value_is_written_as_an_integer() {
    let folder = tempdir().unwrap();
    let [tiff, envi] = ["a.tif", "b.img"].map(|name| folder.path().join(name));
    for (fill, text) in [(65535.0, "65535"), (100.0, "100"), (0.0, "0"), (0.5, "0.5"), (f64::NAN, "nan")] {
        for path in [&tiff, &envi] {
            write(path, "", with_fill(Some(fill))).unwrap();
            assert_eq!(Dataset::open(path).unwrap().nodata().unwrap().to_string(), fill.to_string());
        }
        let mut decoder = tiff::decoder::Decoder::new(fs::File::open(&tiff).unwrap()).unwrap();
        assert_eq!(decoder.get_tag_ascii_string(tiff::tags::Tag::GdalNodata).unwrap(), text);
        let header = fs::read_to_string(envi.with_extension("hdr")).unwrap();
        assert!(header.contains(&format!("data ignore value = {text}\n")), "{header}");
    }
}
