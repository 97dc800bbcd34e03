//! Double-precision transforms, for planning and measuring. Pixels go through faster ones.

use std::sync::{Arc, LazyLock, Mutex};

use num_complex::Complex64;
use rustfft::{Fft, FftDirection, FftPlanner};

/// Complex values on a periodic grid, row after row.
#[derive(Clone, Debug)]
pub struct Grid {
    /// Values in a row.
    pub width: usize,
    /// Number of rows.
    pub height: usize,
    /// The values, with the origin first.
    pub values: Vec<Complex64>,
}

/// The signed distance from the origin of `index`, on a period of `length`.
pub fn offset(index: usize, length: usize) -> isize {
    index as isize - if 2 * index < length { 0 } else { length as isize }
}

/// The frequency of each of `length` bins, in cycles per pixel.
pub fn frequencies(length: usize) -> Vec<f64> {
    (0..length).map(|bin| offset(bin, length) as f64 / length as f64).collect()
}

impl Grid {
    /// A grid of zeros.
    pub fn zeros(width: usize, height: usize) -> Self {
        Self { width, height, values: vec![Complex64::ZERO; width * height] }
    }

    /// Where the point (`x`, `y`) is in [`Grid::values`], wrapping around.
    pub fn index(&self, x: isize, y: isize) -> usize {
        y.rem_euclid(self.height as isize) as usize * self.width + x.rem_euclid(self.width as isize) as usize
    }

    /// Sets a bin of the spectrum of something real, and its conjugate at the opposite frequency.
    #[inline]
    pub fn set_with_mirror(&mut self, x: usize, y: usize, value: Complex64) {
        let opposite = |at: usize, length: usize| if at == 0 { 0 } else { length - at };
        self.values[opposite(y, self.height) * self.width + opposite(x, self.width)] = value.conj();
        self.values[y * self.width + x] = value;
    }

    /// The spectrum, unscaled.
    pub fn forward(self) -> Self {
        self.transformed(FftDirection::Forward)
    }

    /// The grid whose spectrum this is.
    pub fn inverse(mut self) -> Self {
        let scale = 1.0 / self.values.len() as f64;
        self.values.iter_mut().for_each(|value| *value *= scale);
        self.transformed(FftDirection::Inverse)
    }

    fn transformed(mut self, direction: FftDirection) -> Self {
        /// Columns gathered at a time: two cache lines of each row.
        const COLUMNS: usize = 8;
        let (along_x, along_y) = (planned(self.width, direction), planned(self.height, direction));
        let mut scratch =
            vec![Complex64::ZERO; along_x.get_inplace_scratch_len().max(along_y.get_inplace_scratch_len())];
        along_x.process_with_scratch(&mut self.values, &mut scratch);
        let mut columns = vec![Complex64::ZERO; COLUMNS * self.height];
        for first in (0..self.width).step_by(COLUMNS) {
            let group = first..self.width.min(first + COLUMNS);
            for (y, row) in self.values.chunks(self.width).enumerate() {
                row[group.clone()]
                    .iter()
                    .enumerate()
                    .for_each(|(x, value)| columns[x * self.height + y] = *value);
            }
            along_y.process_with_scratch(&mut columns[..group.len() * self.height], &mut scratch);
            for (y, row) in self.values.chunks_mut(self.width).enumerate() {
                row[group.clone()]
                    .iter_mut()
                    .enumerate()
                    .for_each(|(x, value)| *value = columns[x * self.height + y]);
            }
        }
        self
    }
}

pub(crate) fn planned(length: usize, direction: FftDirection) -> Arc<dyn Fft<f64>> {
    static PLANNER: LazyLock<Mutex<FftPlanner<f64>>> = LazyLock::new(|| Mutex::new(FftPlanner::new()));
    PLANNER.lock().unwrap().plan_fft(length, direction)
}
