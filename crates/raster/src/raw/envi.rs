//! Opening ENVI's files, whose text header becomes tags.

use std::path::{Path, PathBuf};

use super::envi_entries::{Entries, wrong};
use super::envi_place;
use super::reader::{Order, Reader};
use crate::open::Opened;
use crate::sidecars::{followed_by, read_if_there};
use crate::tags::Item;
use crate::{Coding, Interleave, Layout, Problem, SampleType, Shape, Tags};

pub(super) const TYPES: [(usize, SampleType); 7] = {
    use SampleType::{F32, F64, I16, I32, U8, U16, U32};
    [(1, U8), (2, I16), (3, I32), (4, F32), (5, F64), (12, U16), (13, U32)]
};

/// The keys that list something for each band, with the name of GDAL's item for it and whether that is a role.
pub(super) const BAND_LISTS: [(&str, &str, bool); 5] = [
    ("band names", "description", true),
    ("data gain values", "scale", true),
    ("data offset values", "offset", true),
    ("wavelength", "wavelength", false),
    ("fwhm", "fwhm", false),
];

/// Formats that ENVI leaves a header beside, though their samples are not bare.
const OTHER_TYPES: [&str; 8] = ["tiff", "erdas", "nitf", "jpeg", "hdf", "netcdf", "pci", "png"];

/// Keys that are 0 unless the samples are compressed, or have gaps between them.
pub(super) const PACKING_KEYS: [&str; 3] = ["file compression", "major frame offsets", "minor frame offsets"];

/// A unit is copied to every band, so a longer one stays a single entry.
const LONGEST_UNIT: usize = 64;

/// The domain of GDAL's metadata that keeps the entries which have no other place.
pub(super) const DOMAIN: &str = "ENVI";

/// The header that lies beside `data`, if there is one.
pub(crate) fn header_of(data: &Path) -> Option<PathBuf> {
    let names =
        ["hdr", "HDR"].map(|ending| [followed_by(data, &format!(".{ending}")), data.with_extension(ending)]);
    names.into_iter().flatten().find(|path| path.is_file())
}

pub(crate) fn open(path: &Path, header: &Path) -> Result<Opened, Problem> {
    let bytes = read_if_there(header)?.unwrap_or_default();
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let mut entries = Entries::parse(&text);
    if entries.0.is_empty() {
        return Err(Problem::Foreign("its header is not ENVI's".into()));
    }
    let kind = entries.take("file type").unwrap_or_default().to_lowercase();
    if kind.contains("classification") {
        return Err(Problem::palette());
    }
    if OTHER_TYPES.iter().any(|other| kind.contains(other)) {
        return Err(Problem::Foreign(format!("its header says that it is {kind}")));
    }
    if entries.0.contains_key("read procedures") {
        return Err(wrong("names routines of ENVI's that must decode its samples"));
    }
    let is_zero = |value: &str| !value.contains(|letter| ('1'..='9').contains(&letter));
    if !PACKING_KEYS.iter().all(|key| entries.take(key).is_none_or(is_zero)) {
        return Err(Problem::Foreign("it is compressed, or has gaps between its frames".into()));
    }
    let code = entries.needed("data type")?;
    let sample = match TYPES.iter().find(|(known, _)| *known == code) {
        Some((_, sample)) => *sample,
        None if matches!(code, 14 | 15) => SampleType::F64,
        None if matches!(code, 6 | 9) => return Err(Problem::complex()),
        None => return Err(wrong(&format!("has data type {code}, which cannot be read"))),
    };
    let shape = Shape {
        width: entries.needed("samples")?,
        height: entries.needed("lines")?,
        bands: entries.needed("bands")?,
        sample,
    };
    let interleave =
        entries.take("interleave").map_or((shape.bands == 1).then_some(Interleave::Band), Interleave::named);
    let interleave = interleave.ok_or_else(|| wrong("does not give the interleave as bsq, bil or bip"))?;
    let is_big_endian = match entries.number::<u8>("byte order")? {
        Some(2..) => return Err(wrong("does not give the byte order as 0 or 1")),
        order => order == Some(1),
    };
    let coding = Coding {
        swapped: is_big_endian != cfg!(target_endian = "big"),
        wide_integers: matches!(code, 14 | 15).then_some(code == 14),
    };
    let pixels = Reader::new(
        path,
        shape,
        Order::Rows(interleave),
        entries.number("header offset")?.unwrap_or(0),
        coding,
    )?;
    let like = if interleave == Interleave::Pixel { Layout::plain(shape) } else { Layout::by_band(shape) };
    Ok(Opened {
        interleave,
        files: vec![header.into()],
        ..Opened::new(Box::new(pixels), like, tags(entries, shape.bands)?)
    })
}

/// What the rest of a header says.
fn tags(mut entries: Entries, bands: usize) -> Result<Tags, Problem> {
    let (mut tags, mut items) = (Tags::default(), Vec::new());
    envi_place::read(&mut entries, &mut tags)?;
    tags.set_nodata(entries.number("data ignore value")?);
    entries.take("description").inspect(|note| tags.set_note(note));
    for (key, name, is_role) in BAND_LISTS {
        if entries.0.get(key).is_some_and(|list| list.split(',').count() == bands) {
            let item = |(band, text)| {
                if is_role { Item::with_role(name, band, text) } else { Item::new(name, Some(band), text) }
            };
            items.extend(
                entries.take(key).unwrap_or_default().split(',').map(str::trim).enumerate().map(item),
            );
        }
    }
    if items.iter().any(|item| item.name == "wavelength")
        && let Some(unit) = entries.take("wavelength units").filter(|unit| unit.len() <= LONGEST_UNIT)
    {
        items.extend((0..bands).map(|band| Item::new("wavelength_units", Some(band), unit)));
    }
    items.extend(entries.0.into_iter().map(|(key, value)| {
        let record = Item::new(&key.replace(' ', "_").to_uppercase(), None, value.trim_matches(['{', '}']));
        if record.is_record() {
            record
        } else {
            Item::new(&key.replace(' ', "_"), None, value).in_domain(DOMAIN)
        }
    }));
    tags.add_items(items, &[]);
    Ok(tags)
}
