//! What stops being true of a raster when its pixels are changed and stored anew.

use std::ops::RangeInclusive;

use tiff::tags::{Tag, Type};

use super::Tags;

const PAGE_NUMBER: Tag = Tag::Unknown(297);
const INTEROPERABILITY_DIRECTORY: Tag = Tag::Unknown(40965);
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);
/// From JPEGProc to ReferenceBlackWhite: the tables of old JPEG, and how YCbCr is coded.
const JPEG_CODING: RangeInclusive<u16> = 512..=532;

const STORAGE: &[Tag] = &[
    Tag::NewSubfileType,
    Tag::SubfileType,
    Tag::ImageWidth,
    Tag::ImageLength,
    Tag::BitsPerSample,
    Tag::Compression,
    Tag::FillOrder,
    Tag::StripOffsets,
    Tag::SamplesPerPixel,
    Tag::RowsPerStrip,
    Tag::StripByteCounts,
    Tag::PlanarConfiguration,
    Tag::FreeOffsets,
    Tag::FreeByteCounts,
    PAGE_NUMBER,
    Tag::Predictor,
    Tag::TileWidth,
    Tag::TileLength,
    Tag::TileOffsets,
    Tag::TileByteCounts,
    Tag::SampleFormat,
    Tag::JPEGTables,
    LERC_PARAMETERS,
];
const STATISTICS: &[Tag] =
    &[Tag::MinSampleValue, Tag::MaxSampleValue, Tag::SMinSampleValue, Tag::SMaxSampleValue];
/// These hold offsets into the old file.
const POINTERS: &[Tag] = &[Tag::SubIfd, Tag::ExifDirectory, Tag::GpsDirectory, INTEROPERABILITY_DIRECTORY];

/// What marks the items of GDAL's metadata that describe the old pixels, their overviews or their storage.
pub(super) const ITEMS: [&str; 6] = [
    "name=\"OVERVIEW_RESAMPLING\"",
    "name=\"NBITS\"",
    "name=\"STATISTICS_",
    "name=\"OVR_RESAMPLING_ALG\"",
    "domain=\"IMAGE_STRUCTURE\"",
    "domain=\"TILING_SCHEME\"",
];

impl Tags {
    /// Whether a tag, whose values are of this `kind`, stays true.
    pub(crate) fn outlives_pixels(tag: u16, kind: Type) -> bool {
        let is_listed =
            [STORAGE, STATISTICS, POINTERS].into_iter().flatten().any(|stale| stale.to_u16() == tag);
        !(is_listed || JPEG_CODING.contains(&tag) || matches!(kind, Type::IFD | Type::IFD8))
    }
}
