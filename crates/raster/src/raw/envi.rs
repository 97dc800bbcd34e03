//! Opening ENVI's files, whose text header becomes tags.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::envi_place;
use super::reader::{Order, Reader};
use crate::dataset::Opened;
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

/// Keys that change how samples are read, and that some writers spell with `_` or with no space.
const VITAL_KEYS: [&str; 5] =
    ["header offset", "byte order", "data type", "data ignore value", "file compression"];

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

/// Each `key = value` of a header that has not been taken yet, with the key in lower case.
pub(super) struct Entries<'a>(pub(super) BTreeMap<String, &'a str>);

impl<'a> Entries<'a> {
    /// A value in braces may take several lines.
    pub(super) fn parse(text: &'a str) -> Self {
        let (mut entries, mut rest) = (BTreeMap::new(), text);
        while let Some((before, after)) = rest.split_once('=') {
            let key = before
                .rsplit(['\n', '\r'])
                .next()
                .unwrap_or_default()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            let after = after.trim_start_matches([' ', '\t']);
            let is_braced = after.starts_with('{') && !key.starts_with(';');
            let end = if is_braced { after.find('}').map(|at| at + 1) } else { after.find(['\n', '\r']) };
            let (value, later) = after.split_at(end.unwrap_or(after.len()));
            let (key, squashed) = (key.to_lowercase(), key.to_lowercase().replace([' ', '_'], ""));
            let key = VITAL_KEYS
                .iter()
                .find(|vital| vital.replace(' ', "") == squashed)
                .map_or(key, |vital| vital.to_string());
            entries.extend((!key.starts_with(';')).then(|| (key, value.trim())));
            rest = later;
        }
        Self(entries)
    }

    /// A value, without its braces.
    pub(super) fn take(&mut self, key: &str) -> Option<&'a str> {
        self.0.remove(key).map(|value| value.trim_matches(['{', '}']).trim())
    }

    fn number<T: std::str::FromStr>(&mut self, key: &str) -> Result<Option<T>, Problem> {
        self.take(key)
            .map(|value| value.parse().map_err(|_| wrong(&format!("gives {key} as {value:?}"))))
            .transpose()
    }

    fn needed(&mut self, key: &str) -> Result<usize, Problem> {
        self.number(key)?.ok_or_else(|| wrong(&format!("does not give {key}")))
    }
}

pub(super) fn wrong(cause: &str) -> Problem {
    Problem::Unsupported(format!("its header {cause}"))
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
