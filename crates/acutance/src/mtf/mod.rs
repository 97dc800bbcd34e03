//! Measuring the modulation transfer function from an image itself.
//!
//! Edges and lines are measured by fitting their pixels, unbinned, with the profile of an MTF that
//! is free to take any shape. That is about twice as accurate on small, noisy targets as
//! differentiating a binned profile, as ISO 12233 does.
//!
//! ```
//! use acutance::mtf::{self, Search, Targets};
//! use acutance::raster::Array;
//! use acutance::{Engine, Nodata, Scene};
//!
//! // A slanted edge with a logistic profile, whose MTF at Nyquist is 0.204.
//! let across = |at: usize| ((at % 40) as f32 - 20.0) * 0.99 + ((at / 40) as f32 - 20.0) * 0.141;
//! let pixels: Vec<f32> = (0..1600).map(|at| 100.0 + 500.0 / (1.0 + (-across(at) / 0.36).exp())).collect();
//!
//! let image = Array::new(&pixels, 40, 40).unwrap();
//! let scene = Scene::new(&Engine::default(), &image, Nodata::Auto, acutance::UNWATCHED)?;
//! let found = mtf::measure(&scene, 0, &Targets::default(), Search::Whole)?;
//! assert!((found.mtf.x.at(0.5) - 0.204).abs() < 0.01);
//! # Ok::<(), acutance::Error>(())
//! ```

mod bins;
mod combine;
mod curve;
mod file;
mod find;
mod free_fit;
mod locate;
mod models;
mod plane;
mod point;
mod process;
mod refusal;
mod scan;
mod shape;
mod sine;
mod smooth_fit;
mod straight;
mod table;
mod target;

use std::collections::BTreeMap;

use acutance_raster::Window;
use combine::{Directed, combine, is_measured};
pub use curve::Curve;
pub(crate) use curve::relative_edge_response;
pub use plane::Mtf;
use point::Point;
pub use refusal::Refusal;
use serde::Serialize;
use shape::Shape;
use straight::{Standard, Straight};
pub use target::{Kind, Spread, Target};

use crate::error::require;
use crate::{Chip, Scene};
use crate::{Error, Result, parallel};

/// The longest side of a target's window.
const LONGEST_SIDE: usize = 2048;

/// Found edges that leave the MTF at 0.3 cycles per pixel more uncertain than this are only a guess.
const VAGUEST: f64 = 0.1;

/// The windows that hold targets. With none, edges are searched for.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(about = None, long_about = None)]
#[command(next_help_heading = "Targets (each W is COL,ROW,WIDTH,HEIGHT, and each flag may be repeated)")]
pub struct Targets {
    /// A straight edge between two even areas, tilted a few degrees from the pixel grid.
    #[arg(long = "edge", value_name = "W")]
    pub edges: Vec<Window>,
    /// A straight line on even ground, such as a bridge.
    #[arg(long = "line", value_name = "W", requires = "line_width")]
    pub lines: Vec<Window>,
    /// The lines' width on the ground, in pixels.
    #[arg(long, value_name = "PX", requires = "lines")]
    pub line_width: Option<f64>,
    /// A point source; several are measured together.
    #[arg(long = "point", value_name = "W")]
    pub points: Vec<Window>,
    /// A sine pattern that fills the window.
    #[arg(long = "sine", value_name = "W", requires = "modulation")]
    pub sines: Vec<Window>,
    /// The sine patterns' modulation on the ground, (max - min) / (max + min).
    #[arg(long, value_name = "M", requires = "sines")]
    pub modulation: Option<f64>,
}

/// How much of a scene is searched for edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// All of it.
    Whole,
    /// Parts all over it, until there are enough edges.
    Enough,
}

/// The MTF of one band, and the targets that it comes from.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// All the targets combined.
    #[serde(flatten)]
    pub mtf: Mtf,
    /// The axes, `x` or `y`, that no target was near, and whose curves take after the others.
    pub unmeasured: Vec<&'static str>,
    /// How many edges a search passed over, for each reason.
    pub passed_over: BTreeMap<Refusal, usize>,
    /// The targets that were used.
    pub targets: Vec<Target>,
}

/// Measures `band` of `scene`, counted from 0. Every marked target must be measurable.
pub fn measure(scene: &Scene, band: usize, targets: &Targets, search: Search) -> Result<Measurement> {
    let bands = scene.source.shape().bands;
    require!(band < bands, "there is no band {}: the image has {bands}", band + 1);
    if *targets == Targets::default() { found(scene, band, search) } else { marked(scene, band, targets) }
}

fn found(scene: &Scene, band: usize, search: Search) -> Result<Measurement> {
    let (edges, mut passed_over) = find::find(scene, band, search)?;
    let targets: Vec<_> =
        parallel::map(scene.threads, &edges, Straight::measure).into_iter().flatten().collect();
    let count = targets.len();
    if count > 0 {
        let measurement = Measurement::new(targets, Vec::new(), passed_over.clone());
        if measurement.mtf.x.sigma_at(0.3).min(measurement.mtf.y.sigma_at(0.3)) <= VAGUEST {
            return Ok(measurement);
        }
        *passed_over.entry(Refusal::Unconfirmed).or_default() += count;
    }
    Err(Error::NoEdge { band: band + 1, passed_over })
}

fn marked(
    scene: &Scene,
    band: usize,
    Targets { edges, lines, line_width, points, sines, modulation }: &Targets,
) -> Result<Measurement> {
    let (width, modulation) = (line_width.unwrap_or(f64::NAN), modulation.unwrap_or(f64::NAN));
    require!(
        lines.is_empty() || (0.0..=16.0).contains(&width),
        "a line's width is from 0 to 16 pixels, not {width}\n  measure a wider one by its edges"
    );
    require!(
        sines.is_empty() || (modulation > 0.0 && modulation <= 1.0),
        "a modulation is above 0 and at most 1, not {modulation}"
    );
    let (all, whole) = ([edges, lines, points, sines].into_iter().flatten(), scene.shape().window());
    scene.foresee(all.copied().filter(|window| window.clipped_to(&whole) == *window), band..band + 1);
    let straight = edges
        .iter()
        .map(|window| (*window, "edge", Shape::Edge))
        .chain(lines.iter().map(|window| (*window, "line", Shape::Line(width))));
    let measure = |&(window, name, shape): &_| {
        within(scene, band, window, name, |chip| Straight::new(chip, shape, Standard::MARKED)?.measure())
    };
    let mut targets = parallel::map(scene.threads, &straight.collect::<Vec<_>>(), measure)
        .into_iter()
        .collect::<Result<Vec<_>>>()?;

    let measure = |window: &Window| {
        within(scene, band, *window, "point", |chip| {
            Point::new(chip).and_then(|point| Ok((point.measure()?, point)))
        })
    };
    let (alone, points): (Vec<_>, Vec<_>) =
        parallel::map(scene.threads, points, measure).into_iter().collect::<Result<_>>()?;
    targets.extend(alone);
    for window in sines {
        targets.push(within(scene, band, *window, "sine patch", |chip| sine::measure(chip, modulation))?);
    }
    let pooled = point::pooled(&points).into_iter().chain(sine::pooled(&targets)).collect();
    Ok(Measurement::new(targets, pooled, BTreeMap::new()))
}

/// Reads a marked window and measures it, naming it in any refusal.
fn within<T>(
    scene: &Scene,
    band: usize,
    window: Window,
    name: &str,
    measure: impl Fn(&Chip) -> Result<T, Refusal>,
) -> Result<T> {
    let whole = scene.source.shape().window();
    require!(
        window.area() > 0 && window.clipped_to(&whole) == window,
        "the window {window} is not inside the image, which is {} × {}\n  a window is COL,ROW,WIDTH,HEIGHT",
        whole.width,
        whole.height
    );
    require!(
        window.width.max(window.height) <= LONGEST_SIDE,
        "the window {window} is over {LONGEST_SIDE} pixels a side\n  mark the {name} more closely"
    );
    measure(&scene.chip(band, window)?).map_err(|refusal| {
        Error::Invalid(format!("the {name} in window {window} of band {} is {refusal}", band + 1))
    })
}

impl Measurement {
    /// Combines the edges and lines among `targets` with the curves `pooled` from the others.
    fn new(targets: Vec<Target>, mut pooled: Vec<Directed>, passed_over: BTreeMap<Refusal, usize>) -> Self {
        let straight = targets.iter().filter(|target| target.spread.is_some());
        pooled.extend(straight.filter_map(|target| {
            Some(Directed { radians: target.angle?.to_radians(), curve: target.curve.clone() })
        }));
        let unmeasured = [(0, "x"), (2, "y")]
            .into_iter()
            .filter(|(axis, _)| !is_measured(&pooled, *axis))
            .map(|(_, name)| name)
            .collect();
        Self { mtf: combine(&pooled), unmeasured, passed_over, targets }
    }
}
