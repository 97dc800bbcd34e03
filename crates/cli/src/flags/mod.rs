//! The flags that name files, or that several commands share. The library's options are flags themselves.

mod blur;
mod files;
mod jobs;
mod product;
mod spectra;

pub use blur::BlurFlags;
use clap::error::ErrorKind;
pub use files::{BatchFlags, FormatFlags, InputFlags, RasterFlags, SaveFlags};
pub use jobs::{FusionFlags, RestoreFlags};
pub use product::ProductFlags;
pub use spectra::pair;

/// An error that ends the program as any other wrong command line does.
pub fn misuse(message: &str) -> clap::Error {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n"))
}
