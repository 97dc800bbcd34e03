use std::sync::Mutex;

use crate::strided::gather;
use crate::{Block, Coding, Grain, Result, Sample, Shape, Sink, Source};

/// A raster borrowed from memory.
#[derive(Clone, Copy, Debug)]
pub struct Array<'a> {
    shape: Shape,
    bytes: &'a [u8],
    /// Where the first sample is, and the bytes from there to the next band, row and column.
    first: usize,
    steps: [isize; 3],
    coding: Coding,
}

fn packed_steps(Shape { width, height, sample, .. }: Shape) -> [isize; 3] {
    [width * height, width, 1].map(|samples| (samples * sample.bytes()) as isize)
}

impl<'a> Array<'a> {
    /// Views `samples` as bands of `width` × `height` pixels, band after band and row after row.
    ///
    /// Returns `None` unless they make a whole number of bands, and at least one.
    pub fn new<T: Sample>(samples: &'a [T], width: usize, height: usize) -> Option<Self> {
        let bands = samples.len().checked_div(width.checked_mul(height)?)?;
        let shape = Shape { width, height, bands, sample: T::TYPE };
        (bands > 0 && shape.block().samples() == samples.len())
            .then(|| Self::of_bytes(shape, bytemuck::cast_slice(samples)))
    }

    /// The same for samples of any type.
    pub fn of_bytes(shape: Shape, bytes: &'a [u8]) -> Self {
        Self::strided(shape, bytes, 0, packed_steps(shape), Coding::default())
    }

    /// Views the sample at byte `first`, and those `steps` bytes on from it to the next band, row and column.
    /// Reading one that lies outside `bytes` panics.
    pub fn strided(shape: Shape, bytes: &'a [u8], first: usize, steps: [isize; 3], coding: Coding) -> Self {
        Self { shape, bytes, first, steps, coding }
    }

    /// Its samples, if they lie band after band and row after row, as this machine has them.
    pub fn packed(&self) -> Option<&'a [u8]> {
        let (sizes, packed) =
            ([self.shape.bands, self.shape.height, self.shape.width], packed_steps(self.shape));
        let is_packed = (0..3).all(|axis| sizes[axis] == 1 || self.steps[axis] == packed[axis]);
        (is_packed && self.coding == Coding::default())
            .then(|| &self.bytes[self.first..][..self.shape.bytes()])
    }
}

impl Source for Array<'_> {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        let (sample, window, [next_band, down, across]) = (self.shape.sample, block.window, self.steps);
        assert!(
            block.clipped_to(&self.shape.block()) == *block
                && pixels.len() == block.samples() * sample.bytes()
        );
        for (band, plane) in block.bands.clone().zip(pixels.chunks_exact_mut(window.area() * sample.bytes()))
        {
            let offset =
                band as isize * next_band + window.row as isize * down + window.col as isize * across;
            gather(
                sample,
                (self.bytes, self.first.wrapping_add_signed(offset)),
                [down, across],
                plane,
                window.width,
            );
            self.coding.decode(sample, plane);
        }
        Ok(())
    }

    fn in_memory(&self) -> Option<&[u8]> {
        self.packed()
    }
}

/// Memory that takes blocks, band after band and row after row.
pub struct Canvas<'a> {
    shape: Shape,
    rows: Vec<Mutex<&'a mut [u8]>>,
}

impl<'a> Canvas<'a> {
    /// # Panics
    /// If `pixels` are not of `shape`.
    pub fn new(shape: Shape, pixels: &'a mut [u8]) -> Self {
        assert_eq!(pixels.len(), shape.bytes());
        Self { shape, rows: pixels.chunks_mut(shape.width * shape.sample.bytes()).map(Mutex::new).collect() }
    }
}

impl Sink for Canvas<'_> {
    fn write(&self, block: &Block, pixels: &[u8]) -> Result<()> {
        let (window, size) = (block.window, self.shape.sample.bytes());
        let rows =
            block.bands.clone().flat_map(|band| window.rows().map(move |row| band * self.shape.height + row));
        for (row, line) in rows.zip(pixels.chunks(window.width * size)) {
            self.rows[row].lock().unwrap()[window.col * size..][..line.len()].copy_from_slice(line);
        }
        Ok(())
    }

    fn grain(&self) -> Grain {
        Grain::default()
    }

    fn allow(&self, _bytes: usize) {}
}
