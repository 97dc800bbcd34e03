//! GDAL's metadata: named texts about a raster or one of its bands, as XML in a tag.

use quick_xml::escape::{escape, unescape};

use super::{Field, GDAL_METADATA, Tags};
use crate::{Description, Unit, xml};

/// What starts the names of the items that say how acutance made a raster.
const OWN: &str = "ACUTANCE_";

/// One named text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Item {
    pub(crate) name: String,
    /// From 0.
    pub(crate) band: Option<usize>,
    /// What GDAL takes it for, such as a band's `description` or `scale`.
    pub(crate) role: Option<String>,
    pub(crate) domain: Option<String>,
    pub(crate) text: String,
}

impl Item {
    pub(crate) fn new(name: &str, band: Option<usize>, text: impl Into<String>) -> Self {
        Self { name: name.into(), band, text: text.into(), ..Self::default() }
    }

    /// The item that has this `role` for a band.
    pub(crate) fn with_role(role: &str, band: usize, text: impl Into<String>) -> Self {
        Self { role: Some(role.into()), ..Self::new(&role.to_uppercase(), Some(band), text) }
    }

    pub(crate) fn in_domain(self, domain: &str) -> Self {
        Self { domain: Some(domain.into()), ..self }
    }

    /// Whether it says how acutance made the raster.
    pub(crate) fn is_record(&self) -> bool {
        self.name.starts_with(OWN)
    }

    fn parse(element: &[u8]) -> Option<Self> {
        let plain = |text: &str| unescape(text).map_or_else(|_| text.into(), String::from);
        let read = |bytes| plain(&String::from_utf8_lossy(bytes));
        let [name, band, role, domain] =
            ["name", "sample", "role", "domain"].map(|key| xml::attribute(element, key).map(read));
        let text = plain(&read(xml::text(element, "Item")?));
        Some(Self { name: name?, band: band.and_then(|band| band.parse().ok()), role, domain, text })
    }

    /// GDAL escapes the text twice.
    pub(crate) fn to_xml(&self) -> String {
        let keys = [("name", Some(self.name.clone())), ("sample", self.band.map(|band| band.to_string()))];
        let keys = keys.into_iter().chain([("role", self.role.clone()), ("domain", self.domain.clone())]);
        let attributes: String =
            keys.filter_map(|(key, value)| Some(format!(" {key}=\"{}\"", escape(value?)))).collect();
        format!("<Item{attributes}>{}</Item>", escape(escape(self.text.replace('\0', " "))))
    }
}

impl Tags {
    pub(crate) fn metadata(&self) -> &[u8] {
        self.0.get(&GDAL_METADATA).map_or(&[], Field::as_text)
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Item> {
        xml::elements(self.metadata(), "Item").filter_map(Item::parse)
    }

    /// Makes these XML elements all the items.
    pub(crate) fn set_metadata(&mut self, items: impl IntoIterator<Item = u8>) {
        let xml: Vec<_> = b"<GDALMetadata>".iter().copied().chain(items).chain(*b"</GDALMetadata>").collect();
        self.0.insert(GDAL_METADATA, Field::text(&xml));
    }

    /// Adds `items`, in place of any that have one of `markers` in their opening tags.
    pub(crate) fn add_items(&mut self, items: impl IntoIterator<Item = Item>, markers: &[&str]) {
        let before = xml::without(self.metadata(), "Item", markers);
        let added = items.into_iter().flat_map(|item| item.to_xml().into_bytes());
        self.set_metadata(xml::elements(&before, "Item").flatten().copied().chain(added));
    }

    /// Records that this version made the raster, by `job` with these `parameters`. Other jobs' records stay.
    pub fn record(&mut self, job: &str, parameters: &str) {
        let items = [("VERSION", env!("CARGO_PKG_VERSION")), (job, parameters)]
            .map(|(name, text)| Item::new(&format!("{OWN}{}", name.to_uppercase()), None, text));
        let markers = items.each_ref().map(|item| format!("name=\"{}\"", item.name));
        self.add_items(items, &markers.each_ref().map(String::as_str));
    }

    /// With each band's place in the spectrum, where GDAL, QGIS and EnMAP-Box look for it.
    pub fn describing(about: &Description) -> Self {
        let mut items = Vec::new();
        for (band, centre) in about.centres.iter().enumerate() {
            let item = |name, text: String| Item::new(name, Some(band), text);
            let width = about.widths.get(band);
            items.push(Item::with_role("description", band, format!("{centre} {}", about.unit.symbol())));
            items.extend([
                item("wavelength", centre.to_string()),
                item("wavelength_units", about.unit.name().into()),
            ]);
            items.extend(width.map(|width| item("fwhm", width.to_string())));
            let in_micrometres = [("CENTRAL_WAVELENGTH_UM", Some(centre)), ("FWHM_UM", width)];
            for (name, value) in in_micrometres.into_iter().filter(|_| about.unit == Unit::Nanometres) {
                items.extend(
                    value.map(|value| item(name, format!("{:.6}", value / 1000.0)).in_domain("IMAGERY")),
                );
            }
        }
        let mut tags = Self::default();
        tags.add_items(items, &[]);
        tags.set_note(&about.note);
        tags.set_nodata(about.nodata);
        tags
    }
}
