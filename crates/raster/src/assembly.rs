//! The description of a raster that takes its bands from some files, and its grid from another.

use tiff::tags::Type;

use crate::tags::{IMAGE_DESCRIPTION, Item, PHOTOMETRIC, RGB};
use crate::{Dataset, Result, Sidecars, Tags, Window, xml};

const PRIMARIES: [&str; 3] = ["Red", "Green", "Blue"];
/// How the descriptions start in which tifffile, ImageJ and OME record the old raster's shape.
const SHAPED: [&[u8]; 3] = [b"{\"shape\"", b"ImageJ=", b"<?xml"];
/// What marks the items that are about one band, or may list something for each.
const OF_OLD_BANDS: [&str; 2] = ["sample=", "domain=\"ENVI\""];
const COLOUR_ROLE: &str = "role=\"colorinterp\"";
const NAME_ROLE: &str = "role=\"description\"";

/// A band of a file.
#[derive(Clone, Copy)]
pub struct BandOf<'a> {
    /// The file.
    pub file: &'a Dataset,
    /// The band, from 0.
    pub band: usize,
    /// What it is known to be, if the file does not say: GDAL's name for a colour, such as `Red`, or any other.
    pub label: Option<&'static str>,
}

impl<'a> BandOf<'a> {
    /// The items of GDAL's metadata that are about this band.
    fn items(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let marker = format!("sample=\"{}\"", self.band);
        xml::elements(self.file.tags().metadata(), "Item").filter(move |item| xml::is_marked(item, &marker))
    }

    /// GDAL's name for its colour.
    pub fn colour(&self) -> Option<&'a str> {
        let stated = self.items().find(|item| xml::is_marked(item, COLOUR_ROLE));
        let stated = stated.and_then(|item| str::from_utf8(xml::text(item, "Item")?).ok());
        let is_rgb = self.file.tags().values::<u16>(PHOTOMETRIC, Type::SHORT) == [RGB];
        let implied = PRIMARIES.get(self.band).copied().filter(|_| is_rgb);
        let is_telling = |colour: &&str| !["Gray", "Undefined", "Alpha"].contains(colour);
        stated.or(implied).filter(is_telling).or(self.label.filter(|label| PRIMARIES.contains(label)))
    }

    /// Its items, as those of band `sample`.
    fn metadata(&self, sample: usize) -> Vec<u8> {
        let item = |role, text: &str| Item::with_role(role, sample, text).to_xml().into_bytes();
        let [old, new] = [self.band, sample].map(|band| format!("sample=\"{band}\""));
        let own = self.items().filter(|item| !xml::is_marked(item, COLOUR_ROLE));
        let name = self.label.filter(|_| !self.items().any(|item| xml::is_marked(item, NAME_ROLE)));
        own.map(|item| xml::remarked(item, &old, &new))
            .chain(name.map(|name| item("description", name)))
            .chain(self.colour().map(|colour| item("colorinterp", colour)))
            .flatten()
            .collect()
    }
}

/// The tags and sidecars of a raster that has `bands`, on `window` of the grid of `grid`. It declares no fill.
///
/// What describes the whole raster comes from the first band's file.
pub fn assemble(bands: &[BandOf], grid: &Dataset, window: Window) -> Result<(Tags, Sidecars)> {
    let mut tags = bands[0].file.tags().clone();
    tags.place(grid.tags(), &grid.georeference()?, window);
    tags.set_nodata(None);
    tags.0.retain(|tag, field| {
        *tag != IMAGE_DESCRIPTION || !SHAPED.iter().any(|start| field.as_text().starts_with(start))
    });

    let general = xml::elements(bands[0].file.tags().metadata(), "Item")
        .filter(|item| !OF_OLD_BANDS.iter().any(|marker| xml::is_marked(item, marker)));
    let own = bands.iter().enumerate().flat_map(|(sample, band)| band.metadata(sample));
    tags.set_metadata(general.flatten().copied().chain(own));
    tags.set_colours(bands.len(), bands.iter().map(BandOf::colour).take(3).eq(PRIMARIES.map(Some)), false);

    let sidecars = bands.iter().map(|BandOf { file, band, .. }| (file.sidecars(), *band));
    Ok((tags, Sidecars::assemble(sidecars, grid.sidecars())))
}
