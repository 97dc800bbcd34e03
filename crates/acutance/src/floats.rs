//! Rasters as `f32` with NaN for fill, which is how masks and changes of type reach the engine.

use acutance_compute::Levels;
use acutance_raster::{Block, Grain, Result, SampleType, Shape, Sink, Source};

/// The samples, of bands that are stored apart, that are converted at a time, in the cache.
const AT_ONCE: usize = 1 << 16;

/// A source, with NaN for its fill and for what its mask hides.
#[derive(Clone, Copy)]
pub(crate) struct Floats<'a> {
    pub(crate) source: &'a dyn Source,
    pub(crate) levels: Levels,
}

impl Floats<'_> {
    pub(crate) fn read_unmasked(&self, block: &Block, values: &mut [f32]) -> Result<()> {
        let (area, size) = (block.window.area().max(1), self.source.shape().sample.bytes());
        let at_once = if self.source.grain().all_bands { block.bands.len() } else { AT_ONCE / area }.max(1);
        let mut samples = vec![0; at_once.min(block.bands.len()) * area * size];
        for (first, values) in block.bands.clone().step_by(at_once).zip(values.chunks_mut(at_once * area)) {
            let some = Block { window: block.window, bands: first..block.bands.end.min(first + at_once) };
            let samples = &mut samples[..some.samples() * size];
            self.source.read(&some, samples)?;
            self.levels.unpack(samples, values);
        }
        Ok(())
    }

    pub(crate) fn read_values(&self, block: &Block, values: &mut [f32]) -> Result<()> {
        self.read_unmasked(block, values)?;
        self.source.hide(block, values)
    }
}

impl Source for Floats<'_> {
    fn shape(&self) -> Shape {
        Shape { sample: SampleType::F32, ..self.source.shape() }
    }

    fn read(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        self.read_values(block, bytemuck::cast_slice_mut(pixels))
    }

    fn grain(&self) -> Grain {
        let grain = self.source.grain();
        Grain { bytes_per_sample: grain.bytes_per_sample + self.source.shape().sample.bytes(), ..grain }
    }

    fn allow(&self, bytes: usize, rows: usize) -> usize {
        self.source.allow(bytes, rows)
    }
}

/// Takes `f32` for a sink of any type.
pub(crate) struct Recast<'a> {
    pub(crate) sink: &'a dyn Sink,
    pub(crate) sample: SampleType,
    pub(crate) levels: Levels,
    /// A source whose masked pixels keep their values, and the sink's place in it.
    pub(crate) masked: Option<(Floats<'a>, &'a Block)>,
    /// The bands of opacity, which has the whole range of its type whatever the sensor's bit depth.
    pub(crate) alpha: Vec<usize>,
}

impl Sink for Recast<'_> {
    fn write(&self, block: &Block, pixels: &[u8]) -> Result<()> {
        let (mut values, mut before): (&[f32], _) = (bytemuck::cast_slice(pixels), Vec::new());
        if let Some((source, place)) = self.masked.filter(|_| values.iter().any(|value| value.is_nan())) {
            before.resize(values.len(), 0.0);
            source.read_unmasked(&block.out_of(place), &mut before)?;
            before
                .iter_mut()
                .zip(values)
                .for_each(|(kept, value)| *kept = if value.is_nan() { *kept } else { *value });
            values = &before;
        }
        let mut samples = vec![0; values.len() * self.sample.bytes()];
        let (area, whole_range) = (block.window.area(), Levels::new(self.sample, None, None));
        for ((band, values), samples) in
            block.bands.clone().zip(values.chunks(area)).zip(samples.chunks_mut(area * self.sample.bytes()))
        {
            if self.alpha.contains(&band) { &whole_range } else { &self.levels }.pack(values, samples);
        }
        self.sink.write(block, &samples)
    }

    fn grain(&self) -> Grain {
        let (grain, again) = (self.sink.grain(), self.masked.map_or(0, |_| size_of::<f32>()));
        Grain { bytes_per_sample: grain.bytes_per_sample + self.sample.bytes() + again, ..grain }
    }

    fn allow(&self, bytes: usize) {
        self.sink.allow(bytes);
    }
}
