//! Choosing the size of a job's pieces, and how many threads to use, within its memory.

use std::iter::{once, successors};

use acutance_raster::{Block, Grain, Window};

use super::packed;
use crate::recipe::Recipe;
use crate::{Error, Result};

/// The program itself, its stacks and the allocator's slack.
pub(super) const RESERVE: usize = 12 << 20;
/// What NVIDIA's driver takes of the host's memory for itself.
pub(super) const DRIVER_BYTES: usize = 256 << 20;
/// A few milliseconds' work: enough to hide the cost of calling a GPU's driver, and little to wait for at the end.
const PIECE_SAMPLES: usize = 2 << 20;
/// A piece grows, up to so many times, if it takes more calls than this.
const PIECE_KERNELS: usize = 8;
const MOST_GROWTH: usize = 4;
/// A small job is cut finer, so that every thread gets this many pieces.
const PIECES_PER_THREAD: usize = 4;
/// The most lanes beyond one for each thread to fill or empty. With fewer, a GPU waits while threads
/// compute; more would only push the staged pixels out of the cache.
const LANES_IN_FLIGHT: usize = 8;

/// How much a job wants a GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Appetite {
    None,
    /// If memory is left once the CPU has what it needs.
    Spare,
    Needed,
}

/// How a job is cut and shared.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    /// The size of a piece's output.
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) bands: usize,
    pub(super) threads: usize,
    /// Lanes for all the GPUs together.
    pub(super) lanes: usize,
    /// The size of a piece's inputs or of its output, whichever is larger.
    pub(super) lane_bytes: usize,
    /// What is left for the sources and the sink to keep.
    pub(super) spare: usize,
}

/// What is being budgeted for.
pub(super) struct Demand<'a> {
    pub(super) plan: &'a dyn Recipe,
    /// The two ends of the job. `None` is an array in memory, which needs no buffer.
    pub(super) sources: Vec<Option<Grain>>,
    pub(super) sink: Option<Grain>,
    pub(super) gpu: Appetite,
    pub(super) memory: usize,
    /// How many times a lane holds its bytes on the host.
    pub(super) lane_copies: usize,
    /// The most that a GPU takes of a piece's inputs, or of its output.
    pub(super) largest_lane: usize,
}

impl Demand<'_> {
    /// The fastest way to do the job that fits the memory.
    pub(super) fn budget(&self, threads: usize) -> Result<Budget> {
        let halving = |from: usize| successors(Some(from), |count| (*count > 1).then(|| count.div_ceil(2)));
        let [across, down] = self.best_piece(threads);
        // An eighth of a row is still read and written in long runs, so that comes before fewer threads.
        let smaller = halving(threads)
            .flat_map(|threads| halving(across).take(4).map(move |across| ([across, 1], threads)));
        let smallest = halving(across).map(|across| ([across, 1], 1));

        let mut needed = 0;
        for (cells, threads) in once(([across, down], threads)).chain(smaller).chain(smallest) {
            match self.try_with(cells, threads) {
                Ok(budget) => return Ok(budget),
                Err(bytes) => needed = bytes,
            }
        }
        Err(Error::memory(needed))
    }

    /// The rows of each input that the threads, between them, are reading at any time.
    pub(super) fn rows_in_use(&self, budget: &Budget) -> Vec<usize> {
        let rows_of_pieces = budget.threads.div_ceil(self.plan.output().width.div_ceil(budget.width)) + 1;
        let blocks = self.most_needed(budget.width, rows_of_pieces * budget.height);
        blocks.iter().map(|block| block.window.height).collect()
    }

    fn grains(&self) -> impl Iterator<Item = Grain> {
        self.sources.iter().flatten().copied().chain(self.sink)
    }

    fn bands_in_piece(&self) -> usize {
        let are_stored_together = self.sink.is_some() && self.grains().any(|grain| grain.all_bands);
        if self.plan.joins_bands() || are_stored_together { self.plan.output().bands } else { 1 }
    }

    /// The cells across and down the output.
    fn cells(&self) -> [usize; 2] {
        let (shape, [width, height]) = (self.plan.output(), self.plan.cell());
        [shape.width.div_ceil(width), shape.height.div_ceil(height)]
    }

    /// The pieces in the job, if each is so many cells across and down.
    fn pieces(&self, [across, down]: [usize; 2]) -> usize {
        let [all_across, all_down] = self.cells();
        all_across.div_ceil(across)
            * all_down.div_ceil(down)
            * (self.plan.output().bands / self.bands_in_piece())
    }

    /// The cells across and down a piece, if memory were no object.
    fn best_piece(&self, threads: usize) -> [usize; 2] {
        let kernels = if self.gpu == Appetite::None { 1 } else { self.plan.kernels() };
        let growth = kernels.div_ceil(PIECE_KERNELS).min(MOST_GROWTH);
        let cell_samples = self.plan.cell().iter().product::<usize>() * self.bands_in_piece();
        let most = (self.pieces([1, 1]) / PIECES_PER_THREAD / threads).max(1);
        let cells = (growth * PIECE_SAMPLES / cell_samples).clamp(1, most);
        let [all_across, _] = self.cells();
        // Two rows of cells share a margin, which is then read and uploaded once.
        let across = if self.grains().any(|grain| grain.whole_rows) {
            all_across
        } else if self.gpu == Appetite::None && self.grains().next().is_none() {
            // Nothing is copied, and memory is quickest along its rows.
            all_across.min(MOST_GROWTH * cells).min(most)
        } else {
            all_across.min(cells.div_ceil(2))
        };
        [across, (cells / across).max(1)]
    }

    /// For each input, a block as wide and as high as any that a piece of this size needs.
    fn most_needed(&self, width: usize, height: usize) -> Vec<Block> {
        let whole = self.plan.output().window();
        let [across, down] = [whole.width.div_ceil(width), whole.height.div_ceil(height)];
        // The columns needed do not depend on the row, so a diagonal meets every case.
        let needs = (0..across.max(down)).map(|at| {
            let window = Window { col: at % across * width, row: at % down * height, width, height };
            self.plan.needs(&Block { window: window.clipped_to(&whole), bands: 0..self.bands_in_piece() })
        });
        let widen = |mut most: Vec<Block>, next: Vec<Block>| {
            for (Block { window: most, .. }, Block { window, .. }) in most.iter_mut().zip(next) {
                (most.width, most.height) = (most.width.max(window.width), most.height.max(window.height));
            }
            most
        };
        needs.reduce(widen).expect("no raster is empty")
    }

    /// The budget for pieces of about so many cells, or else the memory that it would take.
    fn try_with(&self, [across, down]: [usize; 2], threads: usize) -> Result<Budget, usize> {
        let (plan, shape, memory) = (self.plan, self.plan.output(), self.memory);
        // Pieces of even width, so that the last of a row is no sliver.
        let [all_across, _] = self.cells();
        let across = all_across.div_ceil(all_across.div_ceil(across));
        let (width, height, bands) = (across * plan.cell()[0], down * plan.cell()[1], self.bands_in_piece());
        let threads = threads.min(self.pieces([across, down]));

        let needed = self.most_needed(width, height);
        let (inputs, input_bytes) = packed(&needed, &plan.inputs());
        let made = width.min(shape.width) * height.min(shape.height) * bands;
        let output_bytes = made * shape.sample.bytes();
        let read = (self.sources.iter().zip(inputs).zip(needed)).map(|((grain, bytes), block)| {
            grain.map_or(0, |grain| bytes.len() + block.samples() * grain.bytes_per_sample)
        });
        let buffers =
            read.sum::<usize>() + self.sink.map_or(0, |grain| output_bytes + made * grain.bytes_per_sample);
        let each = self
            .grains()
            .map(|grain| grain.bytes_per_thread)
            .fold(buffers + plan.scratch_bytes(), usize::saturating_add);
        let on_cpu = each.saturating_mul(threads).saturating_add(RESERVE + plan.table_bytes());

        let lane_bytes = input_bytes.max(output_bytes);
        // The smallest piece is tried all the same, so that the GPU says what it lacks.
        if lane_bytes > self.largest_lane && across * down > 1 {
            return Err(on_cpu);
        }
        let with = |lanes: usize| on_cpu.saturating_add(lanes * self.lane_copies * lane_bytes);
        let most_lanes = |memory: usize| {
            (threads..=threads + LANES_IN_FLIGHT.min(threads + 1)).rfind(|lanes| with(*lanes) <= memory)
        };
        let lanes = match self.gpu {
            Appetite::None => 0,
            Appetite::Spare => most_lanes(memory.saturating_sub(DRIVER_BYTES)).unwrap_or(0),
            Appetite::Needed => most_lanes(memory).unwrap_or(threads),
        };
        let spare = memory.checked_sub(with(lanes)).ok_or(with(lanes))?;
        Ok(Budget { width, height, bands, threads, lanes, lane_bytes, spare })
    }
}
