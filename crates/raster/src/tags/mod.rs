//! The tags that describe a raster, as opposed to how one file stores it.

mod geo;
mod metadata;
mod stale;

use std::collections::BTreeMap;

use tiff::tags::{ByteOrder, Type, ValueBuffer};

pub(crate) use metadata::Item;

use crate::{Problem, Role, limits, xml};

const SUBFILE_TYPE: u16 = 254;

pub(crate) const PHOTOMETRIC: u16 = 262;
pub(crate) const IMAGE_DESCRIPTION: u16 = 270;
pub(crate) const EXTRA_SAMPLES: u16 = 338;
pub(crate) const GDAL_METADATA: u16 = 42112;
const GDAL_NODATA: u16 = 42113;

/// Photometric interpretations.
const GREY: u16 = 1;
pub(crate) const RGB: u16 = 2;
const TRANSPARENCY: u16 = 4;

/// One tag's value, in the machine's byte order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) kind: Type,
    pub(crate) count: u64,
    pub(crate) bytes: Vec<u8>,
}

impl Field {
    pub(crate) fn numbers<T: bytemuck::Pod>(kind: Type, values: &[T]) -> Self {
        Self { kind, count: values.len() as u64, bytes: bytemuck::cast_slice(values).to_vec() }
    }

    pub(crate) fn text(text: &[u8]) -> Self {
        Self::numbers(Type::ASCII, &[text, b"\0"].concat())
    }

    pub(crate) fn as_text(&self) -> &[u8] {
        self.bytes.split(|byte| *byte == 0).next().unwrap_or_default()
    }
}

/// The fill value that `text` gives, unless it is blank.
pub(crate) fn parse_nodata(text: &[u8]) -> Result<Option<f64>, Problem> {
    let text = String::from_utf8_lossy(text.trim_ascii());
    let not_a_number = |_| Problem::Corrupt(format!("its nodata value {text:?} is not a number"));
    (!text.is_empty()).then(|| text.parse()).transpose().map_err(not_a_number)
}

/// A fill value as GDAL spells it. tifffile parses that of an integer raster as an integer.
pub(crate) fn nodata_text(value: f64) -> String {
    // `{:?}` writes huge values with an exponent.
    format!("{value:?}").trim_end_matches(".0").to_lowercase()
}

/// Georeferencing, RPCs, band names, nodata and any other description of a raster.
///
/// They are kept as the file's own bytes, so nothing is lost by being interpreted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags(pub(crate) BTreeMap<u16, Field>);

impl Tags {
    pub(crate) fn insert(&mut self, tag: u16, value: &mut ValueBuffer) {
        value.set_byte_order(ByteOrder::native());
        let mut field =
            Field { kind: value.data_type(), count: value.count(), bytes: value.as_bytes().to_vec() };
        if tag == GDAL_METADATA {
            field = Field::text(&xml::without(field.as_text(), "Item", &stale::ITEMS));
        }
        self.0.insert(tag, field);
    }

    /// A tag's numbers, or none unless they are of this `kind`.
    pub(crate) fn values<T: bytemuck::Pod>(&self, tag: u16, kind: Type) -> Vec<T> {
        let field = self.0.get(&tag).filter(|field| field.kind == kind);
        field.map_or_else(Vec::new, |field| bytemuck::pod_collect_to_vec(&field.bytes))
    }

    /// The declared fill value.
    pub(crate) fn nodata(&self) -> Result<Option<f64>, Problem> {
        parse_nodata(self.0.get(&GDAL_NODATA).map_or(&[], Field::as_text))
    }

    /// Declares a fill value, or none.
    pub fn set_nodata(&mut self, nodata: Option<f64>) {
        match nodata {
            Some(value) => self.0.insert(GDAL_NODATA, Field::text(nodata_text(value).as_bytes())),
            None => self.0.remove(&GDAL_NODATA),
        };
    }

    /// The raster's own description.
    pub(crate) fn note(&self) -> Option<String> {
        self.0.get(&IMAGE_DESCRIPTION).map(|field| String::from_utf8_lossy(field.as_text()).into())
    }

    pub(crate) fn set_note(&mut self, note: &str) {
        self.0.insert(IMAGE_DESCRIPTION, Field::text(note.as_bytes()));
    }

    pub(crate) fn set_rgb(&mut self) {
        self.0.insert(PHOTOMETRIC, Field::numbers(Type::SHORT, &[RGB]));
    }

    /// Says that the first of `bands` are red, green and blue or else grey, and whether the last is alpha.
    pub(crate) fn set_colours(&mut self, bands: usize, is_rgb: bool, has_alpha: bool) {
        let mut extras = vec![0_u16; bands - if is_rgb { 3 } else { 1 }];
        extras.last_mut().into_iter().for_each(|last| *last = if has_alpha { 2 } else { 0 });
        self.0.insert(PHOTOMETRIC, Field::numbers(Type::SHORT, &[if is_rgb { RGB } else { GREY }]));
        self.0.remove(&EXTRA_SAMPLES);
        self.0.extend((!extras.is_empty()).then(|| (EXTRA_SAMPLES, Field::numbers(Type::SHORT, &extras))));
    }

    /// Just these of them.
    fn only(&self, wanted: &[u16]) -> Self {
        Self(wanted.iter().filter_map(|tag| Some((*tag, self.0.get(tag)?.clone()))).collect())
    }

    /// Those that an overview repeats, and its `kind` of subfile.
    pub(crate) fn of_overview(&self, kind: usize) -> Self {
        let mut tags = self.only(&[PHOTOMETRIC, EXTRA_SAMPLES, GDAL_NODATA]);
        tags.0.insert(SUBFILE_TYPE, Field::numbers(Type::LONG, &[kind as u32]));
        tags
    }

    pub(crate) fn of_mask(kind: usize) -> Self {
        Self([(PHOTOMETRIC, Field::numbers(Type::SHORT, &[TRANSPARENCY]))].into()).of_overview(kind)
    }

    /// The band that hides pixels, in a raster of `bands`: the last that is alpha, and never the first.
    pub(crate) fn alpha(&self, bands: usize) -> Option<usize> {
        (1..bands.min(limits::MOST_BANDS)).rfind(|band| self.role(*band, bands) == Role::Alpha)
    }

    /// What `band` holds, in a raster of `bands`.
    pub(crate) fn role(&self, band: usize, bands: usize) -> Role {
        let field = self.0.get(&EXTRA_SAMPLES).filter(|field| field.kind == Type::SHORT);
        let extras = field.map_or(&[][..], |field| field.bytes.as_chunks().0);
        let kind = (band + extras.len()).checked_sub(bands).map(|extra| u16::from_ne_bytes(extras[extra]));
        if matches!(kind, Some(1 | 2)) { Role::Alpha } else { Role::Measurement }
    }
}
