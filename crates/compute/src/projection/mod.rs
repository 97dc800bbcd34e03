//! Turning a frame of sub-images into bands: each point is sampled in every sub-image, and the
//! samples are multiplied by a matrix.
//!
//! Unlike a raster, a frame is one piece of work, and there are many. So a [`Projector`] is handed whole
//! frames, from any number of threads, and keeps its tables and its buffers from one to the next.

mod projector;
mod sampling;

pub use projector::Projector;
pub use sampling::{Sampled, Sampling, SamplingRow};

use crate::shared::sampling::BLOCK_ROWS;
pub use crate::shared::sampling::{MOST_SOURCES, RUN, Reading};

/// Everything that decides what is made of a frame.
pub struct Projection {
    pub(crate) sampling: Sampling,
    pub(crate) reading: Reading,
    /// The bands in the order that they are made, and how many of them come from the samples.
    pub(crate) order: Vec<u32>,
    pub(crate) direct: usize,
    /// Every matrix, block after block, and which of them each run has. The one that derives bands starts at `deriving`.
    pub(crate) matrices: Vec<f32>,
    pub(crate) matrix_of_run: Vec<u32>,
    pub(crate) deriving: usize,
    /// For [`Reading::Turned`]: for each run and band, its points' cosines and then their sines.
    pub(crate) turns: Vec<f32>,
}

/// Appends a matrix of so many `rows`, given column after column, as blocks.
fn push_blocks(blocks: &mut Vec<f32>, matrix: &[f32], rows: usize) {
    for first in (0..rows).step_by(BLOCK_ROWS) {
        for column in matrix.chunks(rows) {
            blocks.extend((first..first + BLOCK_ROWS).map(|row| column.get(row).unwrap_or(&0.0)));
        }
    }
}

impl Projection {
    /// With `matrices` that have, column after column, a row for each sum that `reading` takes for each
    /// band. `matrix_of_run` and `turn` are asked about each [`RUN`] of points and each point, by their
    /// first column and their row. `turn` also gets the band, and gives a cosine and a sine.
    pub fn new(
        sampling: Sampling,
        reading: Reading,
        matrices: &[Vec<f32>],
        matrix_of_run: impl Fn(usize, usize) -> usize,
        turn: impl Fn(usize, usize, usize) -> [f32; 2],
    ) -> Self {
        let (Sampling { samples, width, height, .. }, rows) =
            (&sampling, matrices[0].len() / sampling.samples);
        let mut blocked = Vec::with_capacity(matrices.len() * rows.next_multiple_of(BLOCK_ROWS) * samples);
        matrices.iter().for_each(|matrix| push_blocks(&mut blocked, matrix, rows));
        let (bands, mut turns) = (rows / reading.sums(), Vec::new());
        let runs = (0..*height).flat_map(|row| (0..*width).step_by(RUN).map(move |col| (col, row)));
        for (col, row) in runs.clone().filter(|_| reading == Reading::Turned) {
            for band in 0..bands {
                let both: [_; RUN] =
                    std::array::from_fn(|point| turn((col + point).min(width - 1), row, band));
                turns.extend([0, 1].into_iter().flat_map(|part| both.map(|both| both[part])));
            }
        }
        let matrix_of_run: Vec<_> = runs.map(|(col, row)| matrix_of_run(col, row) as u32).collect();
        assert!(matrix_of_run.iter().all(|matrix| (*matrix as usize) < matrices.len()));
        let (order, deriving) = ((0..bands as u32).collect(), blocked.len());
        Self { sampling, reading, order, direct: bands, matrices: blocked, matrix_of_run, deriving, turns }
    }

    /// With more bands, each a weighted sum of the first. `weights` has, column after column, a row for each.
    /// `order` says which band of the result each of them all is.
    ///
    /// # Panics
    /// Unless the first are [`Reading::Real`], and at most [`MOST_SOURCES`].
    pub fn deriving(mut self, weights: &[f32], order: &[usize]) -> Self {
        assert!(
            self.reading == Reading::Real
                && self.direct <= MOST_SOURCES
                && order.iter().all(|band| *band < order.len())
        );
        assert_eq!(weights.len(), self.direct * (order.len() - self.direct));
        push_blocks(&mut self.matrices, weights, order.len() - self.direct);
        Self { order: order.iter().map(|band| *band as u32).collect(), ..self }
    }

    /// The memory that its tables take.
    pub fn table_bytes(&self) -> usize {
        let Sampling { places, levels, .. } = &self.sampling;
        size_of_val(&**places)
            + size_of_val(&**levels)
            + size_of_val(&*self.matrices)
            + size_of_val(&*self.turns)
    }

    pub(crate) fn blocks(&self) -> usize {
        (self.direct * self.reading.sums()).div_ceil(BLOCK_ROWS)
    }

    pub(crate) fn points(&self) -> usize {
        self.sampling.width * self.sampling.height
    }
}
