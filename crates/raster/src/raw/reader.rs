use std::fs::File;
use std::path::{Path, PathBuf};

use super::Storage;
use crate::chunks::runs::Strips;
use crate::error::At;
use crate::input::{Input, input};
use crate::{Array, Block, Coding, Grain, Interleave, Problem, Result, Shape, Source, Window, limits};

/// How a file orders its samples.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// Row after row.
    Rows(Interleave),
    /// Column after column, with a pixel's bands together.
    Fortran,
}

/// The samples of an open ENVI or NPY file.
pub(super) struct Reader {
    path: PathBuf,
    file: Input,
    storage: Storage,
    coding: Coding,
    /// The storage's rows are the raster's columns, as in an array of Fortran's order.
    is_transposed: bool,
}

impl Reader {
    /// Fails unless the file holds all the samples from `offset` on.
    pub(super) fn new(
        path: &Path,
        shape: Shape,
        order: Order,
        offset: u64,
        coding: Coding,
    ) -> Result<Self, Problem> {
        limits::check(shape, limits::LONGEST_SIDE)?;
        let file = File::open(path)?;
        if file.metadata()?.len() < offset.saturating_add(shape.bytes() as u64) {
            return Err(Problem::Truncated);
        }
        let storage = match order {
            Order::Rows(interleave) => Storage::new(shape, interleave, offset),
            Order::Fortran => {
                Storage::new(shape.sized_as(transposed(shape.window())), Interleave::Pixel, offset)
            }
        };
        Ok(Self {
            path: path.into(),
            file: input(file)?,
            storage,
            coding,
            is_transposed: order == Order::Fortran,
        })
    }

    fn read_stored(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        let strips = Strips {
            layout: &self.storage.layout,
            file: &self.file,
            start: |index| self.storage.start(index),
        };
        strips.read(block, pixels).at(&self.path)?;
        self.coding.decode(self.shape().sample, pixels);
        Ok(())
    }
}

fn transposed(Window { col, row, width, height }: Window) -> Window {
    Window { col: row, row: col, width: height, height: width }
}

impl Source for Reader {
    fn shape(&self) -> Shape {
        let stored = self.storage.layout.shape;
        if self.is_transposed { stored.sized_as(transposed(stored.window())) } else { stored }
    }

    fn read(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        if !self.is_transposed {
            return self.read_stored(block, pixels);
        }
        let (shape, mut stored) = (self.shape().holding(block), vec![0; pixels.len()]);
        self.read_stored(&Block { window: transposed(block.window), ..block.clone() }, &mut stored)?;
        let steps =
            [block.window.area(), 1, shape.height].map(|samples| (samples * shape.sample.bytes()) as isize);
        Array::strided(shape, &stored, 0, steps, Coding::default()).read(&shape.block(), pixels)
    }

    fn grain(&self) -> Grain {
        let bytes_per_sample = if self.is_transposed { self.shape().sample.bytes() } else { 0 };
        Grain { whole_rows: !self.is_transposed, bytes_per_sample, ..self.storage.layout.grain() }
    }
}
