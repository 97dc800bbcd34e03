//! A first look at a chip: where its edge or line runs, and whether it is worth fitting.

use std::ops::Range;

use super::Refusal;
use super::shape::{FARTHEST, Shape};
use crate::chip::{Chip, gradient};
use crate::numeric::{best, mean_and_deviation, quantile, span};

/// Just under half a pixel, so that a slope of one in two is on the grid despite rounding.
const WIDEST_GAP: f64 = 0.48;

/// A straight line through a chip.
#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    /// A point on it, from the chip's corner.
    pub(super) centre: [f64; 2],
    /// The direction of its normal, in radians from x towards y.
    pub(super) angle: f64,
}

impl Course {
    /// A function from a place to its distances across and along the line.
    pub(super) fn coordinates(self) -> impl Fn([f64; 2]) -> [f64; 2] + Copy {
        let (sin, cos) = self.angle.sin_cos();
        move |[x, y]| {
            let (x, y) = (x - self.centre[0], y - self.centre[1]);
            [x * cos + y * sin, y * cos - x * sin]
        }
    }

    /// The line moved by `across` and `along`, and turned by `turn`.
    pub(super) fn moved(self, across: f64, along: f64, turn: f64) -> Self {
        let (sin, cos) = self.angle.sin_cos();
        Self {
            centre: [
                self.centre[0] + across * cos - along * sin,
                self.centre[1] + across * sin + along * cos,
            ],
            angle: self.angle + turn,
        }
    }
}

/// The line of the strongest edge or stripe in `chip`.
pub(super) fn course(chip: &Chip, shape: Shape) -> Result<Course, Refusal> {
    let (width, height) = (chip.window.width, chip.window.height);
    let inner = (1..height.saturating_sub(1)).flat_map(|y| (1..width.saturating_sub(1)).map(move |x| (x, y)));
    let slope = |(x, y): (usize, usize)| {
        let rows = [y - 1, y, y + 1].map(|y| [x - 1, x, x + 1].map(|x| chip.values[y * width + x]));
        ([x as f64, y as f64], gradient(rows).map(f64::from))
    };
    let mut slopes = Vec::with_capacity(chip.values.len());
    inner.map(slope).filter(|(_, [x, y])| !(x + y).is_nan()).for_each(|slope| slopes.push(slope));
    if slopes.len() < 64 {
        return Err(Refusal::TooSmall);
    }
    let [difference, product] = slopes.iter().fold([0.0; 2], |[difference, product], (_, [x, y])| {
        [difference + x * x - y * y, product + 2.0 * x * y]
    });
    let mut course =
        Course { centre: [width as f64 / 2.0, height as f64 / 2.0], angle: product.atan2(difference) / 2.0 };

    // What stands out: the slope across an edge, or a stripe's difference from the ground.
    let (signal, reach): (Vec<_>, _) = match shape {
        Shape::Edge => {
            let (sin, cos) = course.angle.sin_cos();
            (slopes.iter().map(|(place, [x, y])| (*place, x * cos + y * sin)).collect(), 3.0)
        }
        Shape::Line(width) => {
            let ground = quantile(chip.pixels().map(|(_, value)| value), 0.5);
            (chip.pixels().map(|(place, value)| (place, value - ground)).collect(), 3.0 + width)
        }
    };
    let (coordinates, middle) = (course.coordinates(), width + height);
    let mut profile = vec![0.0; 2 * middle];
    signal
        .iter()
        .for_each(|(place, value)| profile[(coordinates(*place)[0] + middle as f64 + 0.5) as usize] += value);
    let peak =
        best(1..2 * middle - 1, |at| profile[at - 1..=at + 1].iter().sum::<f64>().abs() + profile[*at].abs())
            .ok_or(Refusal::Faint)?;
    course = course.moved(peak as f64 - middle as f64, 0.0, 0.0);

    for _ in 0..3 {
        let coordinates = course.coordinates();
        let near = signal
            .iter()
            .map(|(place, value)| (coordinates(*place), value * value))
            .filter(|([across, _], _)| across.abs() < reach);
        let [total, across, along, both, length] = near.fold([0.0; 5], |sums, ([across, along], weight)| {
            let terms = [1.0, across, along, across * along, along * along];
            std::array::from_fn(|index| sums[index] + weight * terms[index])
        });
        let [across, along, both, length] = [across, along, both, length].map(|sum| sum / total);
        course = course.moved(across, along, -((both - across * along) / (length - along * along)).atan());
    }
    if course.angle.is_finite() { Ok(course) } else { Err(Refusal::Faint) }
}

/// The flat ground on either side of a target.
#[derive(Clone, Debug)]
pub(super) struct Sides {
    /// The distances across the target that hold nothing else.
    pub(super) clear: Range<f64>,
    pub(super) levels: [f64; 2],
    /// The standard deviation of each side.
    pub(super) roughness: [f64; 2],
}

impl Sides {
    /// Looks at the pixels more than `margin` from `course`. With `trim`, a side ends before
    /// anything that stands out by more than that, such as a second edge.
    pub(super) fn of(chip: &Chip, course: Course, margin: f64, trim: Option<f64>) -> Result<Self, Refusal> {
        let coordinates = course.coordinates();
        let mut sides = [(); 2].map(|()| Vec::with_capacity(chip.values.len() / 2));
        chip.pixels().for_each(|(place, value)| {
            let across = coordinates(place)[0];
            if across.abs() > margin {
                sides[usize::from(across > 0.0)].push((across.abs(), value));
            }
        });
        let [before, after] = sides.map(|side| {
            let between = |from: f64, to: f64| {
                side.iter().filter(move |(across, _)| (from..to).contains(across)).map(|(_, value)| *value)
            };
            let mut end = FARTHEST;
            if let Some(trim) = trim {
                let (level, roughness) = mean_and_deviation(between(margin, margin + 2.0));
                // The count and the squares of the pixels in each step outwards.
                let mut steps = [[0.0; 2]; FARTHEST as usize];
                for (across, value) in &side {
                    if let Some([count, squares]) = steps.get_mut((across - margin) as usize) {
                        (*count, *squares) = (*count + 1.0, *squares + (value - level).powi(2));
                    }
                }
                let stands_out =
                    |[count, squares]: &[f64; 2]| (squares / count).sqrt() > trim.max(4.0 * roughness);
                end = steps[2..]
                    .iter()
                    .position(stands_out)
                    .map_or(end, |clear| end.min(margin + clear as f64));
            }
            (end, between(margin, end).count(), mean_and_deviation(between(margin, end)))
        });
        if before.1.min(after.1) < 16 {
            return Err(Refusal::Cramped);
        }
        let (before_end, _, before) = before;
        let (after_end, _, after) = after;
        Ok(Self {
            clear: -before_end..after_end,
            levels: [before.0, after.0],
            roughness: [before.1, after.1],
        })
    }

    /// The step between the sides, over the rougher one's deviation.
    pub(super) fn distinctness(&self) -> f64 {
        (self.levels[1] - self.levels[0]).abs() / self.roughness[0].max(self.roughness[1])
    }
}

/// Whether `chip` was clipped, at whatever level: many pixels share its extreme, although `noise`
/// should have spread them, or any do at the top of a binary range.
pub(super) fn is_saturated(chip: &Chip, noise: f64, many: usize) -> bool {
    let values = chip.pixels().map(|(_, value)| value);
    let [least, greatest] = span(values.clone());
    let ties = |level: f64| values.clone().filter(|value| *value == level).count();
    let is_whole = !chip.sample.is_float();
    // Photon noise is far weaker on a dark side, so ties there prove less.
    let is_noisy = |counts: f64| noise > if is_whole { counts } else { 1e-4 * (greatest - least) };
    let is_full_scale = is_whole && greatest >= 127.0 && (greatest as u64 + 1).is_power_of_two();
    (ties(greatest) >= many && is_noisy(1.0))
        || (is_full_scale && ties(greatest) >= many.div_ceil(3))
        || (ties(least) >= 4 * many && (is_noisy(4.0) || (least == 0.0 && is_noisy(1.0))))
}

/// Whether the pixels fall at so few distances from `course` that its profile is not sampled twice a pixel.
pub(super) fn is_on_grid(chip: &Chip, course: Course) -> bool {
    let coordinates = course.coordinates();
    let mut near: Vec<_> =
        chip.pixels().map(|(place, _)| coordinates(place)[0]).filter(|across| across.abs() < 1.5).collect();
    near.sort_by(f64::total_cmp);
    near.len() < 8 || near.windows(2).any(|pair| pair[1] - pair[0] > WIDEST_GAP)
}
