//! A projection on a GPU: one kernel for each frame, between an upload and a download.

use std::sync::Arc;

use acutance_raster::SampleType;

use super::cuda;
use super::driver::{Arguments, Memory, Module, Scalars, Staging, Stream};
use super::launcher::sample_number;
use super::{Fault, Gpu, OnGpu};
use crate::engine::streaming;
use crate::projection::Projection;
use crate::shared::launch::THREADS;
use crate::shared::sampling::{BLOCK_ROWS, Casting, RUN, SLAB};

impl Scalars for Casting {
    const SHARED_BYTES: usize = (SLAB * RUN + THREADS) * size_of::<f32>();
}

/// A projection's kernel and tables on one GPU.
pub(crate) struct LoadedProjection<'a> {
    gpu: &'a Gpu,
    /// In the order of `Tables` in `crates/kernels`.
    tables: [Memory; 6],
    scalars: Casting,
}

/// What one thread's frames pass through.
pub(crate) struct CastLane {
    staging: Box<dyn Staging>,
    frame: Memory,
    made: Memory,
}

/// The same for frames that are on the GPU already.
pub(crate) struct ResidentLane {
    stream: cuda::Stream,
    made: Memory,
}

impl<'a> LoadedProjection<'a> {
    /// Each value that it makes is multiplied by its own of any `gains`.
    pub(crate) fn new(gpu: &'a Gpu, projection: &Projection, gains: Option<&[f32]>) -> Result<Self, Fault> {
        let Projection { sampling, matrices, matrix_of_run, order, turns, .. } = projection;
        // A kernel on wgpu can have no more buffers.
        let (after_turns, turns) = (turns.len() + 1, [turns, &[0.0][..], gains.unwrap_or_default()].concat());
        let (floats, words) = (bytemuck::cast_slice::<f32, u8>, bytemuck::cast_slice::<u32, u8>);
        let [places, levels, matrix_of_run, order, matrices, turns] = [
            words(sampling.places.as_flattened()),
            words(sampling.levels.as_flattened()),
            words(matrix_of_run),
            words(order),
            floats(matrices),
            floats(&turns),
        ]
        .map(|bytes| Memory::holding(gpu, bytes));
        let [darkest, dark_unit, gain_unit] = sampling.units;
        let scalars = Casting {
            darkest,
            dark_unit,
            gain_unit,
            frame_width: sampling.frame[0] as u32,
            width: sampling.width as u32,
            height: sampling.height as u32,
            runs: sampling.runs() as u32,
            samples: sampling.samples as u32,
            bands: projection.direct as u32,
            all_bands: projection.order.len() as u32,
            deriving: (projection.deriving / BLOCK_ROWS) as u32,
            blocks: projection.blocks() as u32,
            reading: projection.reading as u32,
            after_turns: gains.map_or(0, |_| after_turns as u32),
            ..Casting::default()
        };
        Ok(Self { gpu, tables: [places?, levels?, matrix_of_run?, order?, matrices?, turns?], scalars })
    }

    fn launch(&self, stream: &dyn Stream, input: u64, sample: SampleType, output: u64) -> Result<(), Fault> {
        let arguments = Arguments { input, output, others: self.tables.each_ref().map(|table| table.at(0)) };
        let scalars @ Casting { runs, height, blocks, .. } =
            Casting { sample: sample_number(sample), ..self.scalars };
        let blocks = [(runs * height) as usize, (blocks as usize).div_ceil(THREADS / RUN)];
        stream.launch(Module::PROJECTION, c"project", blocks, arguments, scalars)
    }

    /// Makes `cube` of band `index` of `frames`, with nothing but the peaks leaving the GPU. It is made NaN at
    /// the points that `flawed` names, given the peaks.
    pub(crate) fn cast_resident(
        &self,
        lane: &mut Option<ResidentLane>,
        (frames, index): (&OnGpu, usize),
        cube: &OnGpu,
        flawed: impl FnOnce(&[f32]) -> Vec<usize>,
    ) -> Result<(), Fault> {
        let (gpu, shape, points) = (self.gpu, cube.shape, cube.shape.window().area());
        let lane = match lane.take() {
            Some(earlier) => lane.insert(earlier),
            None => lane.insert(ResidentLane {
                stream: cuda::Stream::new(gpu.context()?)?,
                made: Memory::new(gpu, shape.bytes() + points * size_of::<f32>())?,
            }),
        };
        let frame = frames.address + (index * frames.shape.bytes() / frames.shape.bands) as u64;
        self.launch(&lane.stream, frame, frames.shape.sample, lane.made.at(0))?;
        lane.stream.copy(&lane.made, cube)?;
        lane.stream.wait()?;
        let mut peaks = vec![0.0; points];
        gpu.context()?.read(lane.made.at(shape.bytes()), bytemuck::cast_slice_mut(&mut peaks))?;

        for run in flawed(&peaks).chunk_by(|point, next| point + 1 == *next) {
            lane.stream.blank(cube, run[0]..run[0] + run.len())?;
        }
        lane.stream.wait()
    }

    /// Makes the bands and the peaks of `frame`, and waits for them.
    pub(crate) fn cast(
        &self,
        lane: &mut Option<CastLane>,
        frame: &[u8],
        sample: SampleType,
        made: [&mut [f32]; 2],
    ) -> Result<(), Fault> {
        let mut made = made.map(bytemuck::cast_slice_mut::<f32, u8>);
        let (gpu, made_len) = (self.gpu, made[0].len() + made[1].len());
        let lane = match lane.take().filter(|lane| lane.frame.len() >= frame.len()) {
            Some(earlier) => lane.insert(earlier),
            None => lane.insert(CastLane {
                staging: Arc::clone(&gpu.driver).staging(frame.len().max(made_len))?,
                frame: Memory::new(gpu, frame.len())?,
                made: Memory::new(gpu, made_len)?,
            }),
        };
        streaming::copy_rows(&mut [&mut lane.staging.bytes()?[..frame.len()]], frame);
        {
            let _turn = self.gpu.driver.take_turn();
            lane.staging.upload(&lane.frame, frame.len())?;
            self.launch(lane.staging.stream(), lane.frame.at(0), sample, lane.made.at(0))?;
            lane.staging.download(&lane.made, made_len)?;
        }
        streaming::copy_rows(&mut made, &lane.staging.received()?[..made_len]);
        Ok(())
    }
}
