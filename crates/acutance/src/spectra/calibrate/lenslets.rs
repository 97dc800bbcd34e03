//! What the flat shows: where each sub-image lies, and which pixels are dead.

use std::ops::Range;

use acutance_raster::Window;
use nalgebra::{Matrix6, Vector6};

use crate::chip::NEIGHBOURS;
use crate::error::require;
use crate::numeric::{best, mean, quantile, span};
use crate::spectra::calibration::{Warps, terms};
use crate::{Chip, Result, parallel};

/// The fewest pixels across a sub-image.
const LEAST_SIDE: usize = 16;
/// The most that the grid is turned against the sensor: about 2°.
const MOST_LEAN: f64 = 0.036;
/// A live pixel answers within this range of what its sub-image's smooth shading calls for.
const LIVE: Range<f32> = 0.7..1.4;
/// A pixel is hot if its dark level is above the usual by this part of its answer to the flat.
const HOT: f32 = 0.25;
/// The most rms that a sub-image of a flat departs from smooth shading by.
const MOST_UNEVEN: f64 = 0.08;
/// The part of the field's outermost row or column that may be unlit in some sub-image.
const RAGGED: f64 = 0.03;
/// A row or column of sub-images has this part of the brightest one's light, however vignetted, and a margin less.
const DIMMEST_SPAN: f64 = 0.15;
/// A sub-image's edge is this far up from its gap to its level: under half, since its rim is shaded.
const EDGE: f64 = 0.4;
/// A pixel with less than this part of its sub-image's level is unlit, even where the fitted shading is as low.
const UNLIT: f32 = 0.25;

pub(super) struct Lenslets {
    /// Each sub-image's share of the frame, and its middle, row after row.
    pub(super) cells: Vec<(Window, [f64; 2])>,
    /// Which of them the others are registered to.
    pub(super) central: usize,
    /// The flat less the dark, with NaN where a pixel is dead or unlit.
    pub(super) flat: Chip,
    pub(super) dead: usize,
}

pub(super) fn find(threads: usize, dark: &Chip, flat: &Chip, [rows, cols]: [usize; 2]) -> Result<Lenslets> {
    let (lit, whole) =
        (flat.zip(dark, |flat, dark| if (flat - dark).is_finite() { flat - dark } else { 0.0 }), dark.window);
    let [light, swing] = [|value| value, f32::abs]
        .map(|part: fn(f32) -> f32| lit.values.iter().map(|value| f64::from(part(*value))).sum::<f64>());
    require!(
        light > 0.8 * swing,
        "the flat is no brighter than the dark\n  are --dark and --flat swapped, or is one another frame?"
    );
    let ([(across, lean_x), (down, lean_y)], centre) =
        ([0, 1].map(|axis| profile(&lit, axis)), [whole.width, whole.height].map(|side| side as f64 / 2.0));
    let (xs, ys) = (spans(&across, cols), spans(&down, rows));

    let pitch = [&xs, &ys].map(|spans| match &spans[..] {
        [first, .., last] => (last.start - first.start) / (spans.len() - 1),
        one => one.first().map_or(0, Range::len),
    });
    let middles: Vec<_> = ys
        .iter()
        .flat_map(|y| xs.iter().map(move |x| [x, y].map(|span| (span.start + span.end - 1) as f64 / 2.0)))
        .collect();
    let leaning = |[x, y]: [f64; 2]| {
        (0..3).fold([x, y], |at, _| [x + lean_x * (at[1] - centre[1]), y + lean_y * (at[0] - centre[0])])
    };
    let middles: Vec<_> = middles.into_iter().map(leaning).collect();
    let is_large = pitch[0].min(pitch[1]) >= LEAST_SIDE;
    let cells = if is_large {
        parallel::map(threads, &middles, |middle| Cell::of(&lit, dark, *middle, pitch))
    } else {
        Vec::new()
    };
    let (worst, found) = (cells.iter().map(|cell| cell.uneven).fold(0.0, f64::max), [ys.len(), xs.len()]);
    require!(
        found == [rows, cols],
        "the flat shows {} × {} sub-images, not {rows} × {cols}\n  correct --grid, or check that --flat is an even scene with no fringes",
        found[0],
        found[1]
    );
    require!(is_large, "the sub-images are under {LEAST_SIDE} pixels across");
    require!(
        worst <= MOST_UNEVEN,
        "the flat has fringes or a pattern, of {:.0}% in one sub-image\n  take it with the polariser turned so that there are none, and check that no frames are swapped",
        100.0 * worst
    );

    let mut live = lit.map(|_| f32::NAN);
    for Cell { live: own, .. } in &cells {
        for (row, values) in own.window.rows().zip(own.values.chunks(own.window.width)) {
            let pairs = live.values[whole.index(own.window.col, row)..].iter_mut().zip(values);
            pairs.for_each(|(to, value)| *to = value.max(*to));
        }
    }
    let cells = cells.into_iter().map(|cell| (cell.live.window, cell.middle)).collect();
    let mut lenslets = Lenslets { cells, central: rows / 2 * cols + cols / 2, flat: live, dead: 0 };
    let is_dead = |at: &usize| {
        lenslets.flat.values[*at].is_nan() && lenslets.is_lit(at % whole.width, at / whole.width)
    };
    lenslets.dead = (0..whole.area()).filter(is_dead).count();
    Ok(lenslets)
}

/// The light at each place along `axis`, summed across the frame in the direction that the sub-images' sides
/// run, and how far that leans for each pixel from the frame's middle.
fn profile(lit: &Chip, axis: usize) -> (Vec<f64>, f64) {
    const LINES: usize = 512;
    let (sides, steps) = ([lit.window.width, lit.window.height], [1, lit.window.width]);
    let (length, breadth) = (sides[axis], sides[1 - axis]);
    let line = |at: usize| {
        (
            at as f64 - breadth as f64 / 2.0,
            lit.values[at * steps[1 - axis]..].iter().step_by(steps[axis]).take(length).copied().collect(),
        )
    };
    let lines: Vec<(f64, Vec<f32>)> = (0..breadth).step_by(breadth.div_ceil(LINES)).map(line).collect();
    let summed = |lean: f64| {
        let mut sums = vec![0.0; length];
        for (away, line) in &lines {
            let shift = ((lean * away).round() as isize).clamp(-(length as isize), length as isize);
            sums[(-shift).max(0) as usize..]
                .iter_mut()
                .zip(&line[shift.max(0) as usize..])
                .for_each(|(sum, value)| *sum += f64::from(*value));
        }
        (sums, lean)
    };
    let sharpness = |(sums, _): &(Vec<f64>, f64)| sums.windows(4).map(|run| (run[3] - run[0]).powi(2)).sum();
    best((-40..=40).map(|step| summed(MOST_LEAN * f64::from(step) / 40.0)), sharpness)
        .unwrap_or_else(|| summed(0.0))
}

/// The bright stretches of a profile that should have about `count`.
fn spans(profile: &[f64], count: usize) -> Vec<Range<usize>> {
    let around = |values: &[f64], at: usize, reach: usize| {
        values[at.saturating_sub(reach)..values.len().min(at + reach + 1)].to_vec()
    };
    // A dead row or column splits nothing.
    let smooth: Vec<_> = (0..profile.len()).map(|at| quantile(around(profile, at, 1), 0.5)).collect();
    let [_, brightest] = span(smooth.iter().copied());
    let is_bright = |at: usize| {
        let [least, most] = span(around(&smooth, at, profile.len() / count).into_iter());
        most > DIMMEST_SPAN * brightest && smooth[at] > least + EDGE * (most - least)
    };
    let (is_bright, mut spans, mut start): (Vec<_>, Vec<_>, _) =
        ((0..profile.len()).map(is_bright).collect(), Vec::new(), 0);
    for run in is_bright.chunk_by(|a, b| a == b) {
        spans.extend(run[0].then_some(start..start + run.len()));
        start += run.len();
    }
    // Sub-images that the frame's edge cuts are no part of the grid.
    let usual = quantile(spans.iter().map(|span| span.len() as f64), 0.5);
    spans.retain(|span| {
        span.len() as f64 > usual * if span.start == 0 || span.end == profile.len() { 0.9 } else { 0.5 }
    });
    spans
}

struct Cell {
    middle: [f64; 2],
    live: Chip,
    /// The rms by which its middle part departs from smooth shading.
    uneven: f64,
}

impl Cell {
    fn of(lit: &Chip, dark: &Chip, mut middle: [f64; 2], pitch: [usize; 2]) -> Self {
        let around = |middle: [f64; 2], part: f64| {
            let [xs, ys] = [0, 1].map(|axis| {
                let half = part * pitch[axis] as f64 / 2.0;
                (middle[axis] + 1.0 - half) as usize..(middle[axis] + 1.0 + half) as usize
            });
            Window::spanning(xs, ys).clipped_to(&lit.window)
        };
        let inner = lit.crop(around(middle, 0.6));
        let level = quantile(inner.pixels().step_by(7).map(|(_, value)| value), 0.75);
        for _ in 0..2 {
            let chip = lit.crop(around(middle, 1.0));
            let bright = chip.pixels().filter(|(_, value)| *value > EDGE * level);
            let found = [0, 1].map(|axis| {
                mean(bright.clone().map(|(place, _)| place[axis]))
                    + [chip.window.col, chip.window.row][axis] as f64
            });
            middle = if found[0].is_nan() { middle } else { found };
        }

        let chip = lit.crop(around(middle, 1.0));
        let basis = |window: Window, [x, y]: [f64; 2]| {
            Vector6::from_row_slice(
                &terms([
                    (window.col as f64 + x - middle[0]) / pitch[0] as f64,
                    (window.row as f64 + y - middle[1]) / pitch[1] as f64,
                ])[..6],
            )
        };
        let (mut normal, mut right) = (Matrix6::identity() * 1e-9, Vector6::zeros());
        for (place, value) in
            chip.pixels().step_by(3).filter(|(_, value)| (EDGE * level..2.0 * level).contains(value))
        {
            let basis = basis(chip.window, place);
            normal += basis * basis.transpose();
            right += basis * value;
        }
        let shading = normal.lu().solve(&right).unwrap_or_default();
        let smooth = inner.map(|value| value.min(2.0 * level as f32)).filtered(&NEIGHBOURS);
        let uneven = mean(
            smooth.pixels().map(|(place, value)| (value - shading.dot(&basis(inner.window, place))).powi(2)),
        )
        .sqrt()
            / level.abs();

        let darks = dark.crop(chip.window);
        let usual_dark = quantile(darks.pixels().step_by(7).map(|(_, value)| value), 0.5) as f32;
        let judged = chip.pixels().zip(&darks.values).map(|((place, value), dark)| {
            let (value, expected) = (value as f32, shading.dot(&basis(chip.window, place)) as f32);
            let is_live = LIVE.contains(&(value / expected))
                && value > UNLIT * level as f32
                && dark - usual_dark < HOT * expected;
            if is_live { value } else { f32::NAN }
        });
        Self { middle, live: Chip { values: judged.collect(), ..chip }, uneven }
    }
}

impl Lenslets {
    /// Whether a pixel is live, or is a dead one among live ones.
    fn is_lit(&self, col: usize, row: usize) -> bool {
        let (whole, is_live) =
            (self.flat.window, |col, row| !self.flat.values[self.flat.window.index(col, row)].is_nan());
        let is_inside = (1..whole.width - 1).contains(&col) && (1..whole.height - 1).contains(&row);
        is_inside
            && (is_live(col, row)
                || (0..9).filter(|near| is_live(col + near % 3 - 1, row + near / 3 - 1)).count() >= 6)
    }

    /// The largest part of the central sub-image that all of them show.
    pub(super) fn field(&self, warps: &Warps) -> Result<Window> {
        let is_shown = |col: usize, row: usize| {
            let is_lit = |[x, y]: [f64; 2]| {
                (0..4).all(|near| {
                    self.is_lit((x as usize).saturating_add(near % 2), (y as usize).saturating_add(near / 2))
                })
            };
            warps.places(warps.terms([col as f64, row as f64])).all(is_lit)
        };
        let mut field = self.cells[self.central].0;
        loop {
            require!(
                field.width.min(field.height) >= LEAST_SIDE / 2,
                "the sub-images have almost no part of the scene in common"
            );
            let Window { col, row, width, height } = field;
            let sides = [
                (Window { width: 1, ..field }, Window { col: col + 1, width: width - 1, ..field }),
                (Window { col: col + width - 1, width: 1, ..field }, Window { width: width - 1, ..field }),
                (Window { height: 1, ..field }, Window { row: row + 1, height: height - 1, ..field }),
                (
                    Window { row: row + height - 1, height: 1, ..field },
                    Window { height: height - 1, ..field },
                ),
            ];
            let missing =
                |side: Window| mean(side.cut(1, 1).map(|pixel| f64::from(!is_shown(pixel.col, pixel.row))));
            match best(sides.map(|(side, rest)| (missing(side), rest)), |(missing, _)| *missing) {
                Some((missing, rest)) if missing > RAGGED => field = rest,
                _ => return Ok(field),
            }
        }
    }
}
