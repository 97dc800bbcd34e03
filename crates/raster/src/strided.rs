//! Samples as other programs lay them out: with any steps between them, and in either byte order.

use crate::SampleType;
use crate::sample::with_word;

/// The side of the squares in which samples are transposed, so that both ends stay in cache.
const SQUARE: usize = 32;

/// How stored samples differ from a [`SampleType`] of this machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coding {
    /// They are in the other byte order.
    pub swapped: bool,
    /// They are 64-bit integers, signed or not, and are read as `float64`.
    pub wide_integers: Option<bool>,
}

impl Coding {
    /// The type that NumPy spells as `name`, such as `<u2`, and how it is stored.
    pub fn of_numpy(name: &str) -> Option<(SampleType, Self)> {
        let (order, code) = name.split_at_checked(1)?;
        let wide_integers = matches!(code, "i8" | "u8").then_some(code == "i8");
        let sample = SampleType::ALL.into_iter().find(|sample| sample.numpy_code() == code);
        let swapped = order == if cfg!(target_endian = "big") { "<" } else { ">" };
        Some((sample.or(wide_integers.map(|_| SampleType::F64))?, Self { swapped, wide_integers }))
    }

    /// Turns stored samples into this machine's `sample`s.
    pub(crate) fn decode(self, sample: SampleType, pixels: &mut [u8]) {
        if self.swapped {
            sample.swap_bytes(pixels);
        }
        if let Some(is_signed) = self.wide_integers {
            for sample in pixels.as_chunks_mut().0 {
                let value = if is_signed {
                    i64::from_ne_bytes(*sample) as f64
                } else {
                    u64::from_ne_bytes(*sample) as f64
                };
                *sample = value.to_ne_bytes();
            }
        }
    }
}

/// Fills `plane`, in rows of `width`, from the sample at byte `first` of `stored` and those `steps` bytes on
/// from it, down and across.
pub(crate) fn gather(
    sample: SampleType,
    (stored, first): (&[u8], usize),
    steps: [isize; 2],
    plane: &mut [u8],
    width: usize,
) {
    with_word!(sample.bytes(), U => gather_as::<{ size_of::<U>() }>(stored, first, steps, plane.as_chunks_mut().0, width));
}

fn gather_as<const N: usize>(
    stored: &[u8],
    first: usize,
    [down, across]: [isize; 2],
    plane: &mut [[u8; N]],
    width: usize,
) {
    let copy = |row: usize, col: usize, line: &mut [[u8; N]]| {
        let start = first.wrapping_add_signed(row as isize * down + col as isize * across);
        if across == N as isize {
            return line.copy_from_slice(&stored[start..].as_chunks().0[..line.len()]);
        }
        for (index, sample) in (0..).zip(line) {
            sample.copy_from_slice(&stored[start.wrapping_add_signed(index * across)..][..N]);
        }
    };
    let run = if down.abs() < across.abs() { SQUARE } else { width };
    for (top, rows) in (0..).step_by(SQUARE).zip(plane.chunks_mut(SQUARE * width)) {
        for col in (0..width).step_by(run) {
            for (row, line) in (top..).zip(rows.chunks_exact_mut(width)) {
                copy(row, col, &mut line[col..width.min(col + run)]);
            }
        }
    }
}
