use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use fs4::FileExt;
use tempfile::NamedTempFile;

use crate::error::At;
use crate::{Problem, Result};

/// What to do when the output is already there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// Leave it alone, and fail.
    #[default]
    Refuse,
    /// Replace it, once the new one is complete.
    Replace,
}

impl Existing {
    /// What a flag such as `--overwrite` asks for.
    pub fn replaced_if(overwrite: bool) -> Self {
        if overwrite { Self::Replace } else { Self::Refuse }
    }
}

/// A file being written under a temporary name. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
    existing: Existing,
}

impl Staged {
    /// Starts a file that will become `path`.
    pub fn new(path: &Path, existing: Existing) -> Result<Self> {
        Self::start(path, existing).at(path)
    }

    fn start(path: &Path, existing: Existing) -> Result<Self, Problem> {
        let earlier = fs::metadata(path).ok();
        // Renaming over a folder, a pipe or `/dev/null` would destroy it.
        if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
            return Err(Problem::Unsupported("is not an ordinary file\n  name a file to write".into()));
        }
        if existing == Existing::Refuse && path.symlink_metadata().is_ok() {
            return Err(Problem::Exists);
        }
        // Opened by hand, since a temporary file would by default be private to its owner.
        let file = tempfile::Builder::new()
            .prefix(".acutance-")
            .suffix(".part")
            .make_in(folder_of(path), |path| File::create_new(path))?;
        if let Some(earlier) = earlier {
            // Replacing a private file must not publish it. Not every file system has permissions.
            file.as_file().set_permissions(earlier.permissions()).ok();
        }
        Ok(Self { file, path: path.to_owned(), existing })
    }

    /// The name that the file will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn existing(&self) -> Existing {
        self.existing
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Finds a full disk before any work is done, and makes writing faster. Not every file system can.
    pub(crate) fn reserve(&self, length: u64) -> io::Result<()> {
        match self.file().allocate(length) {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge
                ) =>
            {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    /// A nameless file on the same disk.
    pub(crate) fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(folder_of(&self.path))
    }

    /// Writes all of a small file, and gives it its name.
    pub fn finish(self, contents: &[u8]) -> Result<()> {
        self.file().write_all(contents).at(&self.path)?;
        self.commit()
    }

    /// Gives the file its name, in one step.
    pub fn commit(self) -> Result<()> {
        let renamed = match self.existing {
            Existing::Refuse => self.file.persist_noclobber(&self.path),
            Existing::Replace => self.file.persist(&self.path),
        };
        match renamed {
            Ok(_) => Ok(()),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Err(Problem::Exists),
            Err(failure) => Err(failure.error.into()),
        }
        .at(&self.path)
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
