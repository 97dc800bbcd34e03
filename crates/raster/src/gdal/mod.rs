//! Any other format, through the user's GDAL.
//!
//! GDAL describes a raster by copying one pixel of it to a GeoTIFF in memory, whose tags then say all that it knows.

mod library;
mod reader;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use library::{BYTE, Band, Gdal};
use reader::Reader;

use crate::format::{DESCRIPTIONS, ends_in};
use crate::open::Opened;
use crate::sidecars::{AUXILIARY, OWN_MASK, SHARED_MASK};
use crate::{Compression, CreationOption, Layout, Problem, SampleType, Shape, Sidecars, limits, tiff};

/// Each `GDALDataType` that is one of ours.
const KINDS: [(i32, SampleType); 8] = {
    use SampleType::{F32, F64, I8, I16, I32, U8, U16, U32};
    [(BYTE, U8), (2, U16), (3, I16), (4, U32), (5, I32), (6, F32), (7, F64), (14, I8)]
};

/// The version of the GDAL that would be used, if there is one.
pub fn version() -> Option<String> {
    Gdal::get().map(Gdal::version)
}

/// The stem of a file in GDAL's memory that nobody else has.
fn scratch_name() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("/vsimem/acutance-{}", COUNT.fetch_add(1, Relaxed))
}

fn sample_type(band: &Band) -> Result<SampleType, Problem> {
    match (KINDS.iter().find(|(kind, _)| *kind == band.kind), band.kind) {
        _ if band.is_palette => Err(Problem::palette()),
        (_, BYTE) if band.is_signed_byte => Ok(SampleType::I8),
        (Some((_, sample)), _) => Ok(*sample),
        // 64-bit integers, and 16-bit floats.
        (_, 12 | 13) => Ok(SampleType::F64),
        (_, 15) => Ok(SampleType::F32),
        (_, 8..=11 | 16) => Err(Problem::complex()),
        (_, kind) => Err(Problem::Unsupported(format!("GDAL's data type {kind} cannot be read"))),
    }
}

/// Opens what cannot be read without GDAL, for this `cause`. What GDAL's sidecar said is then in the tags.
pub(crate) fn open(path: &Path, cause: String, sidecars: &mut Sidecars) -> Result<Opened, Problem> {
    let Some(gdal) = Gdal::get() else { return Err(Problem::Foreign(cause)) };
    let failed =
        |message: String| Problem::Unsupported(format!("{cause}, and GDAL cannot read it: {message}"));
    let handle = gdal.open(&path.to_string_lossy()).map_err(failed)?;
    let [width, height, count] = handle.size();
    if let (0, Some(part)) = (count, handle.first_part()) {
        return Err(Problem::Unsupported(format!(
            "it holds several rasters\n  name one as gdalinfo does, such as {part}"
        )));
    }
    limits::check(Shape { width, height, bands: count, sample: SampleType::U8 }, limits::MOST_BANDS)?;
    let bands = handle.bands().map_err(failed)?;
    let sample = bands
        .iter()
        .try_fold(sample_type(&bands[0])?, |wide, band| Ok::<_, Problem>(wide.joined(sample_type(band)?)))?;
    let (shape, first) = (Shape { width, height, bands: count, sample }, &bands[0]);
    if bands.iter().any(|band| band.nodata.map(f64::to_bits) != first.nodata.map(f64::to_bits)) {
        return Err(Problem::fills_differ());
    }
    if bands.iter().any(|band| band.mask_flags == OWN_MASK) && count > 1 {
        return Err(Problem::Unsupported("each of its bands has a mask of its own".into()));
    }

    let name = scratch_name() + ".tif";
    // Float64 holds any band's nodata, and NBITS keeps the copy from inheriting the input's bit depth.
    let copied = handle.translate("-of GTiff -srcwin 0 0 1 1 -mask none -ot Float64 -co NBITS=64", &name);
    let [file, auxiliary] = [name.clone(), name + AUXILIARY].map(|name| gdal.take(&name));
    let mut tags = tiff::tags_in(&copied.map(|()| file.unwrap_or_default()).map_err(failed)?)?;
    tags.set_nodata(first.nodata);
    sidecars.set_auxiliary(auxiliary);

    let mut like = Layout::plain(shape);
    if first.block[0] < width && first.block[1] > 1 {
        like = like.with(&[CreationOption::Tiled(true)])?;
    }
    // A compressed input should not become a far larger output.
    if path.metadata().is_ok_and(|file| file.len() < shape.bytes() as u64) && !ends_in(path, &DESCRIPTIONS) {
        like = like.with(&[CreationOption::Compress(Compression::Deflate)])?;
    }
    let bits = bands
        .iter()
        .map(|band| band.bits)
        .reduce(|most, bits| most.zip(bits).map(|(a, b)| a.max(b)))
        .flatten();
    let bits = bits.filter(|bits| !sample.is_float() && (1..8 * sample.bytes() as u32).contains(bits));
    let mask = [OWN_MASK, SHARED_MASK]
        .contains(&first.mask_flags)
        .then(|| Reader::new(gdal, path, shape, first, None));
    let (mask, files) = (mask.transpose()?.map(|mask| Box::new(mask) as _), handle.files());
    let pixels = Reader::new(gdal, path, shape, first, Some(handle))?;
    Ok(Opened { mask, bits, files, ..Opened::new(Box::new(pixels), like, tags) })
}

/// The ENVI header that GDAL writes for a GeoTIFF `file` and its sidecar, which is needed for this `cause`.
pub(crate) fn envi_header(file: &[u8], auxiliary: Option<&[u8]>, cause: &str) -> Result<String, Problem> {
    let (gdal, stem) = (Gdal::get().ok_or_else(|| Problem::Foreign(cause.into()))?, scratch_name());
    let names =
        [".tif", ".tif.aux.xml", ".img", ".img.aux.xml", ".hdr"].map(|ending| format!("{stem}{ending}"));
    gdal.put(&names[0], file);
    auxiliary.inspect(|xml| gdal.put(&names[1], xml));
    let copied = gdal.open(&names[0]).and_then(|handle| handle.translate("-of ENVI", &names[2]));
    let [.., header] = names.map(|name| gdal.take(&name));
    copied.map_err(|message| Problem::Unsupported(format!("{cause}, and GDAL gives none: {message}")))?;
    Ok(String::from_utf8_lossy(&header.unwrap_or_default()).into())
}
