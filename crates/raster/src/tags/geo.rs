//! GeoTIFF's tags, read as a place and written for one.

use std::collections::BTreeMap;

use tiff::tags::Type;

use super::{Field, Tags};
use crate::Window;
use crate::geo::crs::{GEOGRAPHIC, MODEL, PROJECTED, USER_DEFINED, WGS_84};
use crate::geo::{Affine, Crs, Georeference, Rpc};

const SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const MATRIX: u16 = 34264;
const KEYS: u16 = 34735;
const KEY_NUMBERS: u16 = 34736;
const KEY_TEXTS: u16 = 34737;
const RPC: u16 = 50844;
const PLACE: [u16; 7] = [SCALE, TIE_POINTS, MATRIX, KEYS, KEY_NUMBERS, KEY_TEXTS, RPC];

/// The key that says whether the tags name pixels by their corners or by their centres.
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_POINT: f64 = 2.0;
/// The key in which ArcGIS and GDAL look for well-known text, and what they put before it.
const CITATION: u16 = 3073;
const WELL_KNOWN: &str = "ESRI PE String = ";

impl Tags {
    fn doubles(&self, tag: u16) -> Vec<f64> {
        self.values(tag, Type::DOUBLE)
    }

    fn keys(&self) -> BTreeMap<u16, f64> {
        let (keys, numbers) = (self.values::<u16>(KEYS, Type::SHORT), self.doubles(KEY_NUMBERS));
        let entry = |[key, tag, _, value]: &[u16; 4]| match *tag {
            0 => Some((*key, f64::from(*value))),
            KEY_NUMBERS => Some((*key, *numbers.get(usize::from(*value))?)),
            _ => None,
        };
        keys.as_chunks().0.iter().skip(1).filter_map(entry).collect()
    }

    /// Where the tags put the first pixel's origin, from its outer corner.
    fn anchor(&self) -> f64 {
        if self.keys().get(&RASTER_TYPE) == Some(&PIXEL_IS_POINT) { 0.5 } else { 0.0 }
    }

    pub(crate) fn georeference(&self) -> Georeference {
        let transform = match (&*self.doubles(SCALE), &*self.doubles(TIE_POINTS), &*self.doubles(MATRIX)) {
            // GDAL takes a negative scale along y for a slip, and so must we.
            (&[width, height, ..], &[col, row, _, x, y, ..], _) if width != 0.0 && height != 0.0 => {
                Some(Affine([x, width, 0.0, y, 0.0, -height.abs()]).starting_at([-col, -row]))
            }
            (_, _, &[a, b, _, x, c, d, _, y, ..]) => Some(Affine([x, a, b, y, c, d])),
            _ => None,
        };
        Georeference {
            transform: transform.map(|transform| transform.starting_at([-self.anchor(); 2])),
            crs: self.well_known_text().map_or_else(|| Crs::of_keys(self.keys()), |text| Crs::of_text(&text)),
            rpc: self.doubles(RPC).try_into().ok().map(Rpc),
        }
    }

    /// The coordinate system, if no key but the citation gives it.
    fn well_known_text(&self) -> Option<String> {
        let texts = self.0.get(&KEY_TEXTS).filter(|_| self.keys().get(&MODEL) == Some(&USER_DEFINED))?;
        Some(String::from_utf8_lossy(texts.as_text()).split_once(WELL_KNOWN)?.1.split('|').next()?.into())
    }

    pub(crate) fn only_place(&self) -> Self {
        self.only(&PLACE)
    }

    /// Each ground control point: its column and row from the first pixel's outer corner, and its x and y.
    pub(crate) fn control_points(&self) -> Vec<[f64; 4]> {
        let (points, anchor) = (self.doubles(TIE_POINTS), self.anchor());
        points
            .as_chunks()
            .0
            .iter()
            .map(|&[col, row, _, x, y, _]| [col + anchor, row + anchor, x, y])
            .collect()
    }

    pub(crate) fn set_control_points(&mut self, points: &[[f64; 4]]) {
        let numbers: Vec<_> =
            points.iter().flat_map(|&[col, row, x, y]| [col, row, 0.0, x, y, 0.0]).collect();
        self.set_doubles(TIE_POINTS, &numbers);
    }

    pub(crate) fn set_rpc(&mut self, rpc: &Rpc) {
        self.set_doubles(RPC, &rpc.0);
    }

    /// Replaces the georeferencing with that of `window` of a raster that has `tags` and lies at `place`.
    pub(crate) fn place(&mut self, tags: &Self, place: &Georeference, window: Window) {
        for tag in PLACE {
            self.0.remove(&tag);
            self.0.extend(tags.0.get(&tag).map(|field| (tag, field.clone())));
        }
        let corner = [window.col as f64, window.row as f64];
        if let Some(rpc) = &place.rpc {
            self.set_rpc(&rpc.starting_at(corner));
        }
        match place.transform {
            _ if corner == [0.0; 2] && place.transform == tags.georeference().transform => {}
            Some(transform) => self.set_transform(transform.starting_at(corner)),
            None => {
                let mut points = self.doubles(TIE_POINTS);
                for [col, row, ..] in points.as_chunks_mut::<6>().0 {
                    (*col, *row) = (*col - corner[0], *row - corner[1]);
                }
                self.set_doubles(TIE_POINTS, &points);
            }
        }
    }

    /// Says where the raster lies on its map.
    pub fn set_transform(&mut self, transform: Affine) {
        let Affine([x, a, b, y, c, d]) = transform.starting_at([self.anchor(); 2]);
        let matrix = [a, b, 0.0, x, c, d, 0.0, y, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
        let values: [&[f64]; 3] = match b == 0.0 && c == 0.0 && d < 0.0 {
            true => [&[a, -d, 0.0], &[0.0, 0.0, 0.0, x, y, 0.0], &[]],
            false => [&[], &[], &matrix],
        };
        [SCALE, TIE_POINTS, MATRIX]
            .into_iter()
            .zip(values)
            .for_each(|(tag, values)| self.set_doubles(tag, values));
    }

    /// Says which coordinate system the map has: WGS 84 (4326), or a projected one.
    #[doc(hidden)]
    pub fn set_epsg(&mut self, code: u16) {
        let (model, key) = if code == WGS_84 { (2, GEOGRAPHIC) } else { (1, PROJECTED) };
        self.set_keys(model, [key, 0, 1, code]);
    }

    /// The same for one that ESRI's well-known text defines.
    pub(crate) fn set_well_known_text(&mut self, text: &str) -> Option<()> {
        let citation = format!("{WELL_KNOWN}{text}|");
        self.set_keys(USER_DEFINED as u16, [CITATION, KEY_TEXTS, citation.len().try_into().ok()?, 0]);
        self.0.insert(KEY_TEXTS, Field::text(citation.as_bytes()));
        Some(())
    }

    fn set_keys(&mut self, model: u16, system: [u16; 4]) {
        let raster_type = [RASTER_TYPE, 0, 1, 1 + (2.0 * self.anchor()) as u16];
        let keys = [[1, 1, 0, 3], [MODEL, 0, 1, model], raster_type, system];
        self.0.insert(KEYS, Field::numbers(Type::SHORT, keys.as_flattened()));
    }

    fn set_doubles(&mut self, tag: u16, values: &[f64]) {
        self.0.remove(&tag);
        self.0.extend((!values.is_empty()).then(|| (tag, Field::numbers(Type::DOUBLE, values))));
    }
}
