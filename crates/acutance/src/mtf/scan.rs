//! Looking through a part of a scene for edges, quickly.

use std::ops::Range;

use acutance_raster::{Window, vectorized};

use super::Refusal;
use super::locate::{self, Sides};
use super::shape::Shape;
use super::straight::MARGIN;
use crate::chip::{Chip, gradient};

/// Gradients are summed over cells of this side, and judged over squares of four cells.
const CELL: usize = 8;
/// The sides of the windows that are cut around an edge: the largest that is clean.
pub(super) const SIDES: [usize; 2] = [24, 16];
/// How far outside its part of the scene a scan looks.
pub(super) const OVERLAP: usize = 24;
/// The least contrast of an edge that nobody vouches for, over its rougher side's deviation.
pub(super) const DISTINCTNESS: f64 = 16.0;
/// The share of a square's gradient that must point one way.
const LEAST_COHERENCE: f32 = 0.88;
/// A square's summed gradient, squared, over its energy: about 50 pixels across a sharp edge, 0 across a line or
/// stripes, and 256 on a ramp.
const STEPPED: Range<f32> = 24.0..170.0;

/// A window that looks as if it holds a good edge.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) chip: Chip,
    pub(super) radians: f64,
    /// How precisely it could be measured, in no particular unit.
    pub(super) merit: f64,
}

/// The sums over a cell of gx, gy, gx², gy² and gx·gy.
type Sums = [f32; 5];

fn cells(chip: &Chip) -> Vec<Vec<Sums>> {
    let (width, inner) = (chip.window.width, chip.window.width.saturating_sub(2) / CELL * CELL);
    let row_of_cells = |top: usize| {
        vectorized!({
            let mut columns = [(); 5].map(|()| vec![0.0f32; inner]);
            let [sum_x, sum_y, sum_xx, sum_yy, sum_xy] = columns.each_mut().map(|sums| &mut sums[..inner]);
            for y in top..top + CELL {
                let [above, level, below] = [y, y + 1, y + 2].map(|y| &chip.values[y * width..][..inner + 2]);
                for x in 0..inner {
                    let three = |row: &[f32]| [row[x], row[x + 1], row[x + 2]];
                    let [gx, gy] = gradient([three(above), three(level), three(below)]);
                    (sum_x[x], sum_y[x]) = (sum_x[x] + gx, sum_y[x] + gy);
                    (sum_xx[x], sum_yy[x], sum_xy[x]) =
                        (sum_xx[x] + gx * gx, sum_yy[x] + gy * gy, sum_xy[x] + gx * gy);
                }
            }
            (0..inner)
                .step_by(CELL)
                .map(|left| columns.each_ref().map(|sums| sums[left..left + CELL].iter().sum()))
                .collect()
        })
    };
    (0..chip.window.height.saturating_sub(2) / CELL).map(|row| row_of_cells(row * CELL)).collect()
}

/// The share of a square's gradient that points one way, if that is most of it and makes one step.
fn coherence([x, y, xx, yy, xy]: Sums) -> Option<f32> {
    let energy = xx + yy;
    let coherence = (((xx - yy) / energy).powi(2) + (2.0 * xy / energy).powi(2)).sqrt();
    let stepped = (x * x + y * y) / energy;
    (coherence > LEAST_COHERENCE && STEPPED.contains(&stepped)).then_some(coherence)
}

/// The edges whose middles are in `part` of the raster. `chip` covers that and [`OVERLAP`] around it.
pub(super) fn scan(chip: &Chip, part: Window) -> Vec<Result<Candidate, Refusal>> {
    let cells = cells(chip);
    let mut seeds = Vec::new();
    for (row, rows) in cells.windows(2).enumerate() {
        for (col, (upper, lower)) in rows[0].windows(2).zip(rows[1].windows(2)).enumerate() {
            let sums = std::array::from_fn(|index| {
                upper[0][index] + upper[1][index] + lower[0][index] + lower[1][index]
            });
            let (col, row) = (chip.window.col + 1 + col * CELL, chip.window.row + 1 + row * CELL);
            if let Some(coherence) = coherence(sums)
                && part.cols().contains(&(col + CELL))
                && part.rows().contains(&(row + CELL))
            {
                seeds.push((coherence, Window { col, row, width: 2 * CELL, height: 2 * CELL }));
            }
        }
    }
    seeds.sort_by(|a, b| b.0.total_cmp(&a.0));

    // Each place is judged once, from its best seed, and no pixel serves two edges.
    let spot = |col: usize, row: usize| {
        (row - chip.window.row) / 4 * chip.window.width.div_ceil(4) + (col - chip.window.col) / 4
    };
    let mut taken = vec![false; spot(chip.window.cols().end, chip.window.rows().end) + 1];
    let mut found = Vec::new();
    for (_, seed) in seeds {
        if !taken[spot(seed.col + CELL, seed.row + CELL)] {
            let candidate = examine(chip, seed);
            let used = candidate
                .as_ref()
                .map_or(seed, |candidate| candidate.chip.window.widened(CELL / 2, CELL / 2))
                .clipped_to(&chip.window);
            used.rows()
                .step_by(2)
                .for_each(|row| used.cols().step_by(2).for_each(|col| taken[spot(col, row)] = true));
            found.push(candidate);
        }
    }
    found
}

/// Cuts the best window around the edge in `seed`.
fn examine(chip: &Chip, seed: Window) -> Result<Candidate, Refusal> {
    let course = locate::course(&chip.crop(seed), Shape::Edge)?;
    let judge = |side: usize, along: f64| {
        let centre = course.moved(0.0, along, 0.0).centre;
        let corner = |axis: usize, start: usize| {
            (start as f64 + centre[axis] - (side - 1) as f64 / 2.0).round().max(0.0) as usize
        };
        let window = Window { col: corner(0, seed.col), row: corner(1, seed.row), width: side, height: side };
        if window.clipped_to(&chip.window) != window {
            return Err(Refusal::Cramped);
        }
        let (chip, mut course) = (chip.crop(window), course);
        course.centre = [
            course.centre[0] + seed.col as f64 - window.col as f64,
            course.centre[1] + seed.row as f64 - window.row as f64,
        ];
        let sides = Sides::of(&chip, course, MARGIN, None)?;
        match () {
            () if sides.distinctness().is_nan() || sides.distinctness() < DISTINCTNESS => {
                Err(Refusal::Uneven)
            }
            () if locate::is_saturated(
                &chip,
                sides.roughness[0].max(sides.roughness[1]),
                window.area() / 16,
            ) =>
            {
                Err(Refusal::Saturated)
            }
            () if locate::is_on_grid(&chip, course) => Err(Refusal::OnGrid),
            () => Ok(Candidate {
                chip,
                radians: course.angle,
                merit: sides.distinctness().min(1e4) * (side as f64).sqrt(),
            }),
        }
    };
    let smallest = judge(SIDES[1], 0.0);
    if smallest.as_ref().is_err_and(|refusal| *refusal != Refusal::OnGrid) {
        return smallest;
    }
    // A larger window must not be much rougher, or it has taken in something else.
    let least = smallest.as_ref().map_or(0.0, |candidate| 0.8 * candidate.merit);
    let mut larger = [0.0, -4.0, 4.0].into_iter().filter_map(|along| judge(SIDES[0], along).ok());
    larger.find(|candidate| candidate.merit >= least).map_or(smallest, Ok)
}
