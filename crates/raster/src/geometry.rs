use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::SampleType;

/// The size of a raster and the type of its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// Pixels in a row.
    pub width: usize,
    /// Rows in a band.
    pub height: usize,
    /// Number of bands.
    pub bands: usize,
    /// The type of every sample.
    #[serde(rename = "type")]
    pub sample: SampleType,
}

impl Shape {
    /// The window that covers a whole band.
    pub fn window(&self) -> Window {
        Window { col: 0, row: 0, width: self.width, height: self.height }
    }

    /// The block that covers the whole raster.
    pub fn block(&self) -> Block {
        Block { window: self.window(), bands: 0..self.bands }
    }

    /// A raster of the same bands and type that is as large as `window`.
    pub fn sized_as(self, window: Window) -> Self {
        Self { width: window.width, height: window.height, ..self }
    }

    /// A raster of the same type that is as large as `block`.
    pub fn holding(self, block: &Block) -> Self {
        Self { bands: block.bands.len(), ..self.sized_as(block.window) }
    }

    /// The raster's size in memory.
    pub fn bytes(&self) -> usize {
        self.block().samples() * self.sample.bytes()
    }
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    /// The leftmost column.
    pub col: usize,
    /// The top row.
    pub row: usize,
    /// Columns covered.
    pub width: usize,
    /// Rows covered.
    pub height: usize,
}

impl Window {
    /// The window over these columns and rows.
    pub fn spanning(cols: Range<usize>, rows: Range<usize>) -> Self {
        Self { col: cols.start, row: rows.start, width: cols.len(), height: rows.len() }
    }

    /// The columns covered.
    #[inline]
    pub fn cols(&self) -> Range<usize> {
        self.col..self.col + self.width
    }

    /// The rows covered.
    #[inline]
    pub fn rows(&self) -> Range<usize> {
        self.row..self.row + self.height
    }

    /// The number of pixels covered.
    #[inline]
    pub fn area(&self) -> usize {
        self.width * self.height
    }

    /// The part that `other` covers too.
    #[inline]
    pub fn clipped_to(&self, other: &Self) -> Self {
        let shared = |a: Range<usize>, b: Range<usize>| a.start.max(b.start)..a.end.min(b.end);
        Self::spanning(shared(self.cols(), other.cols()), shared(self.rows(), other.rows()))
    }

    /// This window with `x` more columns and `y` more rows on each side, down to zero.
    pub fn widened(&self, x: usize, y: usize) -> Self {
        Self::spanning(
            self.col.saturating_sub(x)..self.cols().end + x,
            self.row.saturating_sub(y)..self.rows().end + y,
        )
    }

    /// The same window, counted from the corner of `outer`, which it does not start before.
    pub fn within(self, outer: Self) -> Self {
        Self { col: self.col - outer.col, row: self.row - outer.row, ..self }
    }

    /// The reverse of [`Window::within`].
    pub fn out_of(self, outer: Self) -> Self {
        Self { col: self.col + outer.col, row: self.row + outer.row, ..self }
    }

    /// Its parts of at most `width` × `height`, row after row.
    pub fn cut(self, width: usize, height: usize) -> impl Iterator<Item = Self> + Clone {
        self.rows().step_by(height).flat_map(move |row| {
            self.cols().step_by(width).map(move |col| Self { col, row, width, height }.clipped_to(&self))
        })
    }

    /// Where the raster's pixel (`col`, `row`) comes among this window's, row after row.
    #[inline]
    pub fn index(&self, col: usize, row: usize) -> usize {
        (row - self.row) * self.width + (col - self.col)
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.col, self.row, self.width, self.height)
    }
}

impl FromStr for Window {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Result<Vec<u32>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        let [col, row, width, height] = numbers
            .ok()
            .and_then(|numbers| <[u32; 4]>::try_from(numbers).ok())
            .ok_or("a window is COL,ROW,WIDTH,HEIGHT, in whole pixels")?
            .map(|number| number as usize);
        Ok(Self { col, row, width, height })
    }
}

/// The same window of consecutive bands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The window of each band.
    pub window: Window,
    /// The bands, counted from 0.
    pub bands: Range<usize>,
}

impl Block {
    /// The number of samples in all the bands.
    pub fn samples(&self) -> usize {
        self.window.area() * self.bands.len()
    }

    /// Whether it covers all of `other`.
    pub fn covers(&self, other: &Self) -> bool {
        other.clipped_to(self) == *other
    }

    /// The same block, counted from the start of `outer`, which it does not start before.
    pub fn within(&self, outer: &Self) -> Self {
        let first = outer.bands.start;
        Self {
            window: self.window.within(outer.window),
            bands: self.bands.start - first..self.bands.end - first,
        }
    }

    /// The reverse of [`Block::within`].
    pub fn out_of(&self, outer: &Self) -> Self {
        let first = outer.bands.start;
        Self {
            window: self.window.out_of(outer.window),
            bands: self.bands.start + first..self.bands.end + first,
        }
    }

    /// Where a sample of the raster comes among this block's, band after band.
    #[inline]
    pub fn index(&self, band: usize, col: usize, row: usize) -> usize {
        (band - self.bands.start) * self.window.area() + self.window.index(col, row)
    }

    /// The part that `other` covers too.
    #[inline]
    pub fn clipped_to(&self, other: &Self) -> Self {
        Self {
            window: self.window.clipped_to(&other.window),
            bands: self.bands.start.max(other.bands.start)..self.bands.end.min(other.bands.end),
        }
    }
}
