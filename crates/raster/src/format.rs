//! The formats that are written, and what a file's name promises.

use std::path::Path;
use std::str::FromStr;

/// Endings of rasters in formats that are only read.
pub(crate) const OTHER_RASTERS: [&str; 15] = [
    "png", "jpg", "jpeg", "jp2", "j2k", "gif", "bmp", "webp", "ntf", "nitf", "til", "nc", "h5", "hdf", "gpkg",
];
/// Those of files that describe pixels which lie elsewhere.
pub(crate) const DESCRIPTIONS: [&str; 3] = ["vrt", "xml", "hdr"];

/// A file format, under GDAL's name where it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Format {
    GTiff,
    /// Cloud Optimized GeoTIFF.
    Cog,
    Envi,
    Npy,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let known = [("gtiff", Self::GTiff), ("cog", Self::Cog), ("envi", Self::Envi), ("npy", Self::Npy)];
        known
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text))
            .map(|(_, format)| format)
            .ok_or("the formats are GTiff, COG, ENVI and NPY")
    }
}

/// Whether `path` has one of `endings`, in any letter case.
pub(crate) fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

impl Format {
    /// The endings that a file's name has, the usual one first.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::GTiff | Self::Cog => &["tif", "tiff"],
            Self::Envi => &["img", "bsq", "bil", "bip", "dat", "raw"],
            Self::Npy => &["npy"],
        }
    }

    /// The format that the ending of `path` promises.
    pub fn of(path: &Path) -> Option<Self> {
        [Self::GTiff, Self::Envi, Self::Npy].into_iter().find(|format| format.is_ending_of(path))
    }

    /// Whether `path` has one of its endings.
    pub fn is_ending_of(self, path: &Path) -> bool {
        ends_in(path, self.endings())
    }

    /// Whether a file of this format may be called `path`, which it may unless that promises another.
    pub fn suits(self, path: &Path) -> bool {
        self.is_ending_of(path)
            || !(Self::of(path).is_some() || ends_in(path, &OTHER_RASTERS) || ends_in(path, &DESCRIPTIONS))
    }
}
