//! Telling a file's format, and handing it to that format's reader.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::format::ends_in;
use crate::sidecars::{MASK, followed_by};
use crate::{Format, Interleave, Layout, Problem, Sidecars, Source, Tags};
use crate::{gdal, png, raw, tiff};

/// What a format's reader makes of a file.
pub(crate) struct Opened {
    pub(crate) pixels: Box<dyn Source + Send>,
    /// One band of bytes, which are 0 where there is no measurement.
    pub(crate) mask: Option<Box<dyn Source + Send>>,
    /// How a GeoTIFF that is like it would be stored.
    pub(crate) layout: Layout,
    pub(crate) tags: Tags,
    /// As [`Source::bits`].
    pub(crate) bits: Option<u32>,
    /// ENVI's, and NPY's count of axes.
    pub(crate) interleave: Interleave,
    pub(crate) rank: Option<usize>,
    /// The other files that it is made of.
    pub(crate) files: Vec<PathBuf>,
}

impl Opened {
    pub(crate) fn new(pixels: Box<dyn Source + Send>, layout: Layout, tags: Tags) -> Self {
        Self {
            pixels,
            mask: None,
            layout,
            tags,
            bits: None,
            interleave: Interleave::Band,
            rank: None,
            files: Vec::new(),
        }
    }
}

/// What a file is taken to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holding {
    Image,
    Frames,
    Interferograms,
}

/// Opens `path` here if that can be done, and otherwise through GDAL.
pub(crate) fn open(path: &Path, sidecars: &mut Sidecars, holding: Holding) -> Result<Opened, Problem> {
    match open_natively(path, sidecars, holding) {
        Err(Problem::Foreign(cause)) => gdal::open(path, cause, sidecars),
        opened => with_mask_beside(path, opened?),
    }
}

fn open_natively(path: &Path, sidecars: &Sidecars, holding: Holding) -> Result<Opened, Problem> {
    let name = path.to_string_lossy();
    match path.metadata() {
        Err(error)
            if error.kind() != ErrorKind::PermissionDenied
                && (name.starts_with("/vsi") || name.rfind(':') > Some(1)) =>
        {
            return Err(Problem::Foreign("there is no file of this name".into()));
        }
        Ok(folder) if folder.is_dir() => return Err(Problem::Foreign("it is a folder".into())),
        Ok(other) if !other.is_file() => {
            return Err(Problem::Unsupported("it is not an ordinary file".into()));
        }
        Err(error) => return Err(error.into()),
        Ok(_) => {}
    }
    if ends_in(path, &["hdr"]) {
        return Err(Problem::Unsupported(
            "this is an ENVI header\n  name the file of samples beside it".into(),
        ));
    }
    let mut start = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut start)?;
    let header = Format::Envi.suits(path).then(|| raw::header_of(path)).flatten();
    let is_tiff = matches!(&*start, b"II*\0" | b"MM\0*" | b"II+\0" | b"MM\0+");
    match (&*start, header) {
        // Bare samples can start with anything.
        (_, Some(header)) if !is_tiff || Format::Envi.is_ending_of(path) => raw::open_envi(path, &header),
        _ if is_tiff => tiff::open(path, sidecars, holding != Holding::Image),
        (b"\x93NUM", _) => raw::open_npy(path, holding),
        (b"\x89PNG", _) => png::open(path),
        ([] | [_] | [_, _] | [_, _, _], _) => Err(Problem::Truncated),
        _ if Format::Envi.is_ending_of(path) => {
            Err(Problem::Foreign("there is no ENVI header beside it".into()))
        }
        _ => Err(Problem::Foreign("it is not TIFF, ENVI, NPY or PNG".into())),
    }
}

fn with_mask_beside(path: &Path, mut opened: Opened) -> Result<Opened, Problem> {
    let beside = followed_by(path, MASK);
    if opened.mask.is_none() && beside.is_file() {
        let unread = |problem| Problem::Unsupported(format!("the {MASK} file beside it: {problem}"));
        opened.mask = Some(tiff::open(&beside, &Sidecars::default(), false).map_err(unread)?.pixels);
        opened.files.push(beside);
    }
    Ok(opened)
}
