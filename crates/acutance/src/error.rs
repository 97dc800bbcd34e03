use std::collections::BTreeMap;
use std::path::Path;

use crate::mtf::Refusal;

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed. The message gives the cause, and on a second line what would fix it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or writing a file failed.
    #[error(transparent)]
    Raster(#[from] acutance_raster::Error),
    /// The engine could not run the job, or was told to stop.
    #[error(transparent)]
    Compute(#[from] acutance_compute::Error),
    /// A parameter is senseless, by itself or for this input.
    #[error("{0}")]
    Invalid(String),
    /// A search found no edge that is fit to measure.
    #[error(
        "no usable edge in band {band}: {}\n  mark one with --edge COL,ROW,WIDTH,HEIGHT, or give restore the blur with --sensor or --nyquist",
        if passed_over.is_empty() { "nothing in it is a straight step".into() } else { Refusal::tally(passed_over) }
    )]
    NoEdge {
        /// The band, from 1.
        band: usize,
        /// How many edges were passed over, for each reason.
        passed_over: BTreeMap<Refusal, usize>,
    },
}

impl Error {
    /// Names the file that an invalid input or a fruitless search belongs to.
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Invalid(_) | Self::NoEdge { .. } => Self::Invalid(format!("{}: {self}", path.display())),
            other => other,
        }
    }
}

/// Returns an [`Error::Invalid`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// Parses a number that a user typed.
pub(crate) fn number(text: &str) -> Result<f64> {
    text.trim().parse().map_err(|_| Error::Invalid(format!("{text:?} is not a number")))
}

/// Says what part of a job is done, and fails if it has been told to stop.
pub(crate) fn report(progress: crate::Progress, done: f64) -> Result<()> {
    if progress(done).is_break() { Err(acutance_compute::Error::Interrupted.into()) } else { Ok(()) }
}
