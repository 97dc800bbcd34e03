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

#[test]
fn control_points_carry_over_from_a_sidecar_that_holds_nothing_else() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let points =
        r#"<PAMDataset><GCPList><GCP Id="1" Pixel="0" Line="0" X="5" Y="50" /></GCPList></PAMDataset>"#;
    write(&path("in.tif"), "", with_fill(None)).unwrap();
    fs::write(path("in.tif.aux.xml"), points).unwrap();
    let input = Dataset::open(&path("in.tif")).unwrap();
    write(&path("out.tif"), "", input.header(SHAPE.sample).unwrap()).unwrap();
    assert_eq!(fs::read_to_string(path("out.tif.aux.xml")).unwrap(), points);
}

#[test]
fn the_world_file_of_another_raster_is_never_removed() {
    for other in ["a.jpg", "a.jpeg", "a.j2k", "a.bmp"] {
        let folder = tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in [other, "a.wld", "a.tif"] {
            fs::write(path(name), "earlier work").unwrap();
        }
        assert!(write(&path("a.tif"), "", with_fill(None)).unwrap_err().to_string().contains(other));
        assert!(path("a.wld").exists());
    }
}

#[test]
fn a_bigtiff_is_not_read_by_the_envi_header_of_its_namesake() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write(&path("a.btf"), "BIGTIFF=YES", with_fill(None)).unwrap();
    write(&path("a.img"), "", with_fill(None)).unwrap();
    assert_eq!(Dataset::open(&path("a.btf")).unwrap().read_f32(&SHAPE.block()).unwrap(), [257.0; 16]);
}
