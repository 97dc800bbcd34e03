//! The small files beside a raster in which providers and GDAL keep what describes it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::geo::{Affine, Crs, Georeference, Rpc};
use crate::tags::parse_nodata;
use crate::{Format, Problem, Tags, limits, xml};

/// A TIFF's world files and a PNG's, RPCs, and the provider's metadata, whose endings replace the raster's.
pub(crate) const WORLD_FILES: [&str; 4] = [".tfw", ".tifw", ".tiffw", ".wld"];
const PNG_WORLD_FILES: [&str; 3] = [".pgw", ".pngw", ".wld"];
const RPC_FILES: [&str; 2] = [".rpb", "_rpc.txt"];
pub(crate) const PROVIDERS: [&str; 3] = [RPC_FILES[0], RPC_FILES[1], ".imd"];
/// GDAL's own, whose endings follow the raster's.
pub(crate) const AUXILIARY: &str = ".aux.xml";
pub(crate) const MASK: &str = ".msk";
/// GDAL's flags for a mask that is a band of its own: one for each band, and one for all.
pub(crate) const OWN_MASK: i32 = 0;
pub(crate) const SHARED_MASK: i32 = 2;

/// The sidecars of an input that stay true when its pixels change.
#[derive(Clone, Debug, Default)]
pub struct Sidecars {
    /// Endings as they are spelled, and contents.
    after_stem: Vec<(String, Vec<u8>)>,
    pub(crate) auxiliary: Option<Vec<u8>>,
}

pub(crate) fn followed_by(path: &Path, ending: &str) -> PathBuf {
    [path.as_os_str(), ending.as_ref()].into_iter().collect::<OsString>().into()
}

/// An ending in lower and in upper case.
pub(crate) fn spellings(ending: &str) -> [String; 2] {
    [ending.to_owned(), ending.to_uppercase()]
}

/// The contents of a header or a sidecar.
pub(crate) fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>, Problem> {
    let unread = |cause: String| Problem::Unsupported(format!("{} cannot be read: {cause}", path.display()));
    match path.metadata().ok().filter(fs::Metadata::is_file) {
        Some(file) if file.len() > limits::LARGEST_TEXT => {
            Err(unread(format!("it is over {} MiB", limits::LARGEST_TEXT >> 20)))
        }
        Some(_) => fs::read(path).map(Some).map_err(|error| unread(error.to_string())),
        None => Ok(None),
    }
}

/// What `parse` makes of a sidecar, given with its ending, which should hold `what`.
fn parsed<T>(
    sidecar: Option<(&str, &[u8])>,
    what: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, Problem> {
    let parse = |(ending, contents)| {
        let unread = || Problem::Unsupported(format!("the {ending} file beside it does not hold {what}"));
        parse(&encoding_rs::UTF_8.decode(contents).0).ok_or_else(unread)
    };
    sidecar.map(parse).transpose()
}

/// Whether GDAL's sidecar is worth keeping. It writes a control point as attributes, with no text.
fn says_anything(xml: &[u8]) -> bool {
    xml::has_text(xml) || xml::elements(xml, "GCP").next().is_some()
}

impl Sidecars {
    pub(crate) fn of(raster: &Path) -> Result<Self, Problem> {
        let (world_files, providers): (&[_], &[_]) = match Format::of(raster) {
            Some(Format::GTiff) => (&WORLD_FILES, &PROVIDERS),
            Some(_) => (&[], &[]),
            None if crate::format::ends_in(raster, &["png"]) => (&PNG_WORLD_FILES, &[]),
            None => (&[], &PROVIDERS),
        };
        let mut sidecars = Self::default();
        for ending in world_files.iter().chain(providers) {
            for ending in spellings(ending) {
                if let Some(contents) = read_if_there(&followed_by(&raster.with_extension(""), &ending))? {
                    sidecars.after_stem.push((ending, contents));
                    break;
                }
            }
        }
        sidecars.set_auxiliary(read_if_there(&followed_by(raster, AUXILIARY))?);
        Ok(sidecars)
    }

    /// Keeps what GDAL's sidecar says that is not about the old pixels or their storage.
    pub(crate) fn set_auxiliary(&mut self, xml: Option<Vec<u8>>) {
        let stale: [(&str, &[&str]); 3] = [
            ("MDI", &["key=\"STATISTICS_"]),
            ("Histograms", &[""]),
            ("Metadata", &["domain=\"IMAGE_STRUCTURE\"", "domain=\"ENVI\"", "domain=\"OVERVIEWS\""]),
        ];
        let fresh =
            |xml| stale.iter().fold(xml, |xml: Vec<u8>, (name, markers)| xml::without(&xml, name, markers));
        // Often statistics were all that it held.
        self.auxiliary = xml.map(fresh).filter(|xml| says_anything(xml));
    }

    /// The fill value that GDAL's sidecar declares, or else `tags` do.
    pub(crate) fn nodata(&self, tags: &Tags) -> Result<Option<f64>, Problem> {
        let declared = xml::elements(self.auxiliary.as_deref().unwrap_or_default(), "NoDataValue");
        let mut declared: Vec<_> = declared.filter_map(|element| xml::text(element, "NoDataValue")).collect();
        declared.dedup();
        if declared.len() > 1 {
            return Err(Problem::fills_differ());
        }
        declared.pop().map_or_else(|| tags.nodata(), parse_nodata)
    }

    /// An element of GDAL's sidecar, with that file's ending.
    fn stated(&self, name: &str) -> Option<(&str, &[u8])> {
        Some((AUXILIARY, xml::text(self.auxiliary.as_ref()?, name)?))
    }

    /// The sidecar that has one of `endings`.
    fn beside(&self, endings: &[&str]) -> Option<(&str, &[u8])> {
        let found = self.after_stem.iter().find(|(ending, _)| endings.contains(&&*ending.to_lowercase()));
        found.map(|(ending, contents)| (ending.as_str(), &**contents))
    }

    /// The grid that the tags give, as the sidecars amend it. GDAL gives them this precedence.
    pub(crate) fn transform(&self, tagged: Option<Affine>) -> Result<Option<Affine>, Problem> {
        match parsed(self.stated("GeoTransform"), "six numbers", Affine::parse)?.or(tagged) {
            None => parsed(
                self.beside(&[&WORLD_FILES[..], &PNG_WORLD_FILES].concat()),
                "six numbers",
                Affine::parse_world_file,
            ),
            known => Ok(known),
        }
    }

    /// The same for all that the tags say of the raster's place.
    pub(crate) fn amend(&self, tagged: Georeference) -> Result<Georeference, Problem> {
        let transform = self.transform(tagged.transform)?;
        if transform.is_some_and(|transform| !transform.is_sound()) {
            return Err(Problem::Corrupt("its georeferencing gives the pixels no size".into()));
        }
        let mut domains = xml::elements(self.auxiliary.as_deref().unwrap_or_default(), "Metadata");
        let rpc = domains.find(|element| xml::is_marked(element, "domain=\"RPC\""));
        let rpc = rpc.map(|element| (AUXILIARY, element)).or(self.beside(&RPC_FILES));
        Ok(Georeference {
            transform,
            crs: parsed(self.stated("SRS"), "a coordinate system", |text| Some(Crs::of_text(text)))?
                .unwrap_or(tagged.crs),
            rpc: parsed(rpc, "a whole set of RPCs", Rpc::parse)?.or(tagged.rpc),
        })
    }

    /// What GDAL's sidecars say of each of some bands, and of the coordinate system of `grid`.
    pub(crate) fn assemble<'a>(bands: impl Iterator<Item = (&'a Self, usize)>, grid: &Self) -> Self {
        let mut xml: Vec<u8> = grid
            .auxiliary
            .iter()
            .flat_map(|xml| xml::elements(xml, "SRS").next())
            .flatten()
            .copied()
            .collect();
        for (index, (sidecars, band)) in bands.enumerate() {
            let [old, new] = [band, index].map(|band| format!("band=\"{}\"", band + 1));
            let elements = sidecars.auxiliary.iter().flat_map(|xml| xml::elements(xml, "PAMRasterBand"));
            xml.extend(
                elements
                    .filter(|element| xml::is_marked(element, &old))
                    .flat_map(|element| xml::remarked(element, &old, &new)),
            );
        }
        let xml = xml::without(&[b"<PAMDataset>", &*xml, b"</PAMDataset>"].concat(), "NoDataValue", &[""]);
        Self { after_stem: Vec::new(), auxiliary: says_anything(&xml).then_some(xml) }
    }

    /// The copies that go beside `raster`, whose own tags declare its fill. ENVI's header has room for the rest.
    pub(crate) fn copies(&self, raster: &Path, format: Format) -> Vec<(PathBuf, Vec<u8>)> {
        let is_tiffs =
            |ending: &str| [&WORLD_FILES[..], &PROVIDERS].concat().contains(&&*ending.to_lowercase());
        let after_stem = (self.after_stem.iter())
            .filter(|(ending, _)| matches!(format, Format::GTiff | Format::Cog) && is_tiffs(ending))
            .map(|(ending, contents)| (followed_by(&raster.with_extension(""), ending), contents.clone()));
        let auxiliary = self.auxiliary.as_ref().map(|xml| xml::without(xml, "NoDataValue", &[""]));
        let auxiliary = auxiliary.filter(|xml| says_anything(xml) && format != Format::Npy);
        after_stem.chain(auxiliary.map(|xml| (followed_by(raster, AUXILIARY), xml))).collect()
    }
}
