//! Running a plan on pixels that stay on the GPU.

use acutance_raster::{Block, Shape, Source};

use super::cuda::{self, Stream};
use super::driver::{Memory, Staging};
use super::launcher::{Launcher, Scratch};
use super::{Fault, Gpu};
use crate::AnyPlan;
use crate::recipe::{Held, Recipe};

/// While one stream's kernel drains, another's fills the GPU.
const STREAMS: usize = 3;
/// Pixels given to a stream at a time, and how many times that for a plan of many short kernels.
const PART_PIXELS: usize = 1 << 21;
const MOST_GROWTH: usize = 4;
/// What is read at a time, which is more than a survey's window.
const READ_BYTES: usize = 1 << 20;

/// A raster in a GPU's memory, band after band. A survey reads its few windows from there.
#[derive(Clone, Copy)]
pub struct OnGpu<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) address: u64,
    pub(super) shape: Shape,
}

impl<'a> OnGpu<'a> {
    pub(super) fn of(gpu: &'a Gpu, memory: &Memory, shape: Shape) -> Self {
        Self { gpu, address: memory.at(0), shape }
    }

    /// Fills it with what `plan` makes of `inputs`, and waits for that.
    ///
    /// # Panics
    /// If they or it are not of the plan's shapes.
    pub fn make<'p>(&self, plan: impl Into<AnyPlan<'p>>, inputs: &[Self]) -> crate::Result<()> {
        let AnyPlan(plan) = plan.into();
        let made = plan.on_gpu(self.gpu).and_then(|launcher| self.make_with(plan, &*launcher, inputs));
        made.map_err(|fault| self.gpu.unusable(&fault))
    }

    pub(super) fn make_with(
        &self,
        plan: &dyn Recipe,
        launcher: &dyn Launcher,
        inputs: &[Self],
    ) -> Result<(), Fault> {
        let (gpu, shape) = (self.gpu, self.shape);
        assert!(shape == plan.output() && inputs.iter().map(|input| input.shape).eq(plan.inputs()));
        let whole = |raster: &Self| Held { block: raster.shape.block(), samples: raster.address };
        let (inputs, output): (Vec<_>, _) = (inputs.iter().map(whole).collect(), whole(self));
        let rows = (PART_PIXELS * plan.kernels().min(MOST_GROWTH) / shape.width)
            .max(1)
            .next_multiple_of(plan.cell()[1]);

        let mut streams = std::mem::take(&mut *gpu.streams.lock().unwrap());
        while streams.len() < STREAMS {
            streams.push((Stream::new(gpu.context()?)?, Scratch::new(gpu)?));
        }
        for (index, window) in shape.window().cut(shape.width, rows).enumerate() {
            let (stream, scratch) = &mut streams[index % STREAMS];
            launcher.queue((stream, scratch), &inputs, &output, &Block { window, bands: 0..shape.bands })?;
        }
        streams.iter().try_for_each(|(stream, _)| stream.wait())?;
        *gpu.streams.lock().unwrap() = streams;
        Ok(())
    }

    /// Through page-locked memory, since the driver copies to any other a row at a time.
    fn download(&self, block: &Block, mut pixels: &mut [u8]) -> Result<(), Fault> {
        let (whole, window, size) = (self.shape.block(), block.window, self.shape.sample.bytes());
        let (width, spare) = (window.width * size, self.gpu.readers.lock().unwrap().pop());
        let mut reader = match spare.filter(|spare| spare.len() >= width) {
            Some(spare) => spare,
            None => cuda::Staging::new(self.gpu.context()?, READ_BYTES.max(width))?,
        };
        let (room, mut queued) = (reader.len() / width, 0);
        let mut parts = block
            .bands
            .clone()
            .flat_map(|band| window.cut(window.width, room).map(move |part| (band, part)))
            .peekable();
        while let Some((band, part)) = parts.next() {
            let address = self.address + (whole.index(band, part.col, part.row) * size) as u64;
            reader.download_rows(queued * width, address, self.shape.width * size, [width, part.height])?;
            queued += part.height;
            if parts.peek().is_none_or(|(_, next)| queued + next.height > room) {
                let filled =
                    pixels.split_off_mut(..std::mem::take(&mut queued) * width).expect("it has room");
                filled.copy_from_slice(&reader.received()?[..filled.len()]);
            }
        }
        self.gpu.readers.lock().unwrap().push(reader);
        Ok(())
    }
}

impl Source for OnGpu<'_> {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read(&self, block: &Block, pixels: &mut [u8]) -> acutance_raster::Result<()> {
        assert!(block.clipped_to(&self.shape.block()) == *block);
        assert_eq!(pixels.len(), block.samples() * self.shape.sample.bytes());
        self.download(block, pixels).map_err(|fault| acutance_raster::Error {
            path: self.gpu.name().into(),
            problem: std::io::Error::other(fault).into(),
        })
    }
}
