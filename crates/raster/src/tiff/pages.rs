//! A TIFF file that holds a series of images.

use super::reader::Reader;
use crate::{Block, Grain, Problem, Result, Shape, Source};

/// The pages of a file as the bands of one raster.
pub(super) struct Pages(Vec<Reader>);

impl Pages {
    pub(super) fn new(pages: Vec<Reader>) -> Result<Self, Problem> {
        match pages.iter().position(|page| page.shape() != pages[0].shape()) {
            Some(odd) => {
                Err(Problem::Unsupported(format!("page {} differs from the first in size or type", odd + 1)))
            }
            None if pages[0].shape().bands > 1 => {
                Err(Problem::Unsupported("its pages have several bands each".into()))
            }
            None => Ok(Self(pages)),
        }
    }
}

impl Source for Pages {
    fn shape(&self) -> Shape {
        Shape { bands: self.0.len(), ..self.0[0].shape() }
    }

    fn read(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        let (part, bytes) = (Block { window: block.window, bands: 0..1 }, pixels.len() / block.bands.len());
        self.0[block.bands.clone()]
            .iter()
            .zip(pixels.chunks_mut(bytes))
            .try_for_each(|(page, pixels)| page.read_page(&part, pixels))
    }

    fn grain(&self) -> Grain {
        self.0[0].grain()
    }
}
