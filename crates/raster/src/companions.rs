//! The files that go with an output, and those of an earlier one that must not.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::error::At;
use crate::format::OTHER_RASTERS;
use crate::sidecars::{AUXILIARY, MASK, PROVIDERS, WORLD_FILES, followed_by, spellings};
use crate::staged::folder_of;
use crate::{Existing, Format, Problem, Result, Staged};

impl Format {
    /// The files that readers take for parts of `raster`, and of no other.
    pub fn parts_of(self, raster: &Path) -> Vec<PathBuf> {
        let header = (self == Self::Envi).then_some(".hdr");
        let endings = [AUXILIARY, ".ovr", MASK, ".msk.ovr"].into_iter().chain(header);
        endings.map(|ending| followed_by(raster, ending)).collect()
    }

    /// Those that go by its stem, and so may be another's.
    fn parts_by_stem(self, raster: &Path) -> Vec<PathBuf> {
        let endings = match self {
            Self::GTiff | Self::Cog => [&WORLD_FILES[..], &PROVIDERS].concat(),
            Self::Envi => vec![".hdr"],
            Self::Npy => Vec::new(),
        };
        endings
            .into_iter()
            .flat_map(spellings)
            .map(|ending| followed_by(&raster.with_extension(""), &ending))
            .collect()
    }

    /// Another raster that has the stem of `raster`, and so those parts too.
    fn sibling_of(self, raster: &Path) -> Option<PathBuf> {
        let others: &[_] = if self == Self::Envi { &[""] } else { &OTHER_RASTERS };
        let endings = self.endings().iter().chain(others).flat_map(|ending| spellings(ending));
        let is_other =
            |path: &PathBuf| path.is_file() && !same_file::is_same_file(path, raster).unwrap_or(false);
        endings.map(|ending| raster.with_extension(ending)).find(is_other)
    }
}

/// Files that get their names along with their raster.
pub(crate) struct Companions {
    pub(crate) files: Vec<Staged>,
    /// An earlier raster's, which would attach themselves to the new one.
    stale: Vec<PathBuf>,
}

impl Companions {
    /// Writes the `wanted` ones, and fails if any that are there could be neither kept nor replaced.
    pub(crate) fn stage(raster: &Staged, format: Format, wanted: &[(PathBuf, Vec<u8>)]) -> Result<Self> {
        let (existing, raster) = (raster.existing(), raster.path());
        let wanted_at =
            |path: &Path| wanted.iter().find(|(own, _)| own.as_os_str().eq_ignore_ascii_case(path));
        // The input and the output may share a stem, and so a sidecar.
        let is_right = |path: &Path| {
            let is_there =
                |contents: &Vec<u8>| path.metadata().is_ok_and(|file| file.len() == contents.len() as u64);
            wanted_at(path).is_some_and(|(_, contents)| {
                is_there(contents) && fs::read(path).is_ok_and(|own| own == *contents)
            })
        };
        let in_the_way =
            |paths: Vec<PathBuf>| paths.into_iter().filter(|path| path.is_file() && !is_right(path));

        let mut stale: Vec<_> = in_the_way(format.parts_by_stem(raster)).collect();
        for path in &stale {
            let cause = match format.sibling_of(raster) {
                Some(sibling) => {
                    format!("belongs to {}, and would be taken for the output's", sibling.display())
                }
                None if wanted_at(path).is_none() && !raster.exists() => {
                    "would be taken for the output's".into()
                }
                None => continue,
            };
            return Err(Problem::Unsupported(format!("{cause}\n  give the output another name"))).at(path);
        }
        stale.extend(in_the_way(format.parts_of(raster)));
        if let (Existing::Refuse, Some(path)) = (existing, stale.first()) {
            return Err(Problem::Exists).at(path);
        }
        let write = |(path, contents): &(PathBuf, Vec<u8>)| {
            let file = Staged::new(path, existing)?;
            file.file().write_all(contents).at(path).map(|()| file)
        };
        let files = wanted.iter().filter(|(path, _)| !is_right(path)).map(write).collect::<Result<_>>()?;
        Ok(Self { files, stale })
    }

    /// Names them, and last of all `raster`, so that a raster under its name has all its parts.
    pub(crate) fn commit(self, raster: Staged) -> Result<()> {
        // Two runs to one output take turns, where the system can lock a folder.
        let _turn = (!self.files.is_empty())
            .then(|| File::open(folder_of(raster.path())).inspect(|folder| drop(folder.lock())));
        if raster.existing() == Existing::Refuse && raster.path().exists() {
            return Err(Problem::Exists).at(raster.path());
        }
        for path in &self.stale {
            match fs::remove_file(path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error).at(path),
                _ => {}
            }
        }
        self.files.into_iter().chain([raster]).try_for_each(Staged::commit)
    }
}
