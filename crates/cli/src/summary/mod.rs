//! What a job found, in words, for the terminal and the reports. Here are the lines that several jobs have.

pub mod assess;
pub mod mtf;
pub mod pansharpen;
pub mod restore;
pub mod spectra;

use acutance::Fill;
use acutance::compute::Work;
use acutance::raster::Shape;

pub fn heading(output: &str, Shape { width, height, bands, sample }: Shape, seconds: f64) -> String {
    format!("{output}: {width} × {height} × {bands} {sample}, in {seconds:.2} s")
}

pub fn fill(fill: Fill) -> Option<String> {
    match fill {
        Fill::None => None,
        Fill::Declared(value) => Some(format!("{value:?}")),
        Fill::Collar(value) => {
            Some(format!("{value}, from an undeclared collar; --src-nodata none would take it for ground"))
        }
    }
}

/// A line for each device that took part.
pub fn work(work: &[Work]) -> impl Iterator<Item = String> {
    work.iter().filter(|work| work.share > 0.0 || work.fault.is_some()).map(|work| {
        let share = format!("{}: {:.0}%", work.device, 100.0 * work.share);
        match &work.fault {
            Some(fault) => format!("{share}, then left its work to the CPU: {fault}"),
            None => format!("{share}, on {} thread(s)", work.threads),
        }
    })
}
