use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The type of a raster's samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[allow(missing_docs)]
pub enum SampleType {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F32,
    F64,
}

/// Evaluates `$body` with `$T` naming the Rust type behind a [`SampleType`].
#[macro_export]
macro_rules! with_sample {
    ($sample:expr, $T:ident => $body:expr) => {
        $crate::with_sample!($sample, $T, $body, U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, F32 f32, F64 f64)
    };
    ($sample:expr, $T:ident, $body:expr, $($variant:ident $type:ty),+) => {
        match $sample {
            $($crate::SampleType::$variant => {
                type $T = $type;
                $body
            })+
        }
    };
}

/// Evaluates `$body` with `$U` naming the unsigned integer of `$bytes` bytes.
macro_rules! with_word {
    ($bytes:expr, $U:ident => $body:expr) => {
        with_word!($bytes, $U, $body, 1 u8, 2 u16, 4 u32, 8 u64)
    };
    ($bytes:expr, $U:ident, $body:expr, $($size:literal $type:ty),+) => {
        match $bytes {
            $($size => {
                type $U = $type;
                $body
            })+
            _ => unreachable!("samples have 1, 2, 4 or 8 bytes"),
        }
    };
}

pub(crate) use with_word;

impl SampleType {
    /// Every type.
    pub const ALL: [Self; 8] =
        [Self::U8, Self::I8, Self::U16, Self::I16, Self::U32, Self::I32, Self::F32, Self::F64];

    /// The size of one sample.
    #[inline]
    pub const fn bytes(self) -> usize {
        with_sample!(self, T => size_of::<T>())
    }

    /// Whether samples are floating-point numbers.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether samples are integers that cannot be negative.
    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// The least and the greatest finite sample.
    #[allow(clippy::unnecessary_cast)]
    pub const fn range(self) -> (f64, f64) {
        with_sample!(self, T => (T::MIN as f64, T::MAX as f64))
    }

    /// The smallest type that holds every value of this one and of `other`.
    pub fn joined(self, other: Self) -> Self {
        let holds = |wide: Self, narrow: Self| match wide {
            Self::F32 => narrow == wide || narrow.bytes() <= 2,
            _ => wide.range().0 <= narrow.range().0 && narrow.range().1 <= wide.range().1,
        };
        Self::ALL.into_iter().find(|wide| holds(*wide, self) && holds(*wide, other)).unwrap_or(Self::F64)
    }

    /// Puts `samples` in the other byte order.
    pub(crate) fn swap_bytes(self, samples: &mut [u8]) {
        with_word!(self.bytes(), U => for word in samples.as_chunks_mut().0 {
            *word = U::from_be_bytes(*word).to_le_bytes();
        });
    }

    /// NumPy's name for it, without a byte order.
    pub(crate) fn numpy_code(self) -> String {
        format!("{}{}", &self.to_string()[..1], self.bytes())
    }

    /// Whether a sample can have this value (for floats, the nearest one).
    pub fn holds(self, value: f64) -> bool {
        let (least, greatest) = self.range();
        self.is_float() || (value.fract() == 0.0 && (least..=greatest).contains(&value))
    }
}

impl fmt::Display for SampleType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self {
            _ if self.is_float() => "float",
            _ if self.is_unsigned() => "uint",
            _ => "int",
        };
        write!(f, "{kind}{}", 8 * self.bytes())
    }
}

impl FromStr for SampleType {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let known = Self::ALL.into_iter().find(|sample| sample.to_string().eq_ignore_ascii_case(text));
        known
            .or(text.eq_ignore_ascii_case("byte").then_some(Self::U8))
            .ok_or("the types are uint8, int8, uint16, int16, uint32, int32, float32 and float64")
    }
}

impl From<SampleType> for String {
    fn from(sample: SampleType) -> Self {
        sample.to_string()
    }
}

impl TryFrom<String> for SampleType {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A Rust type that samples can have.
pub trait Sample: bytemuck::Pod + Send + Sync {
    /// Its name at run time.
    const TYPE: SampleType;

    /// The nearest `f32`.
    fn to_f32(self) -> f32;

    /// The sample nearest to `value`, which must be in range. Ties go to even.
    fn from_f32(value: f32) -> Self;

    /// The samples in `bytes`, which need not be aligned.
    #[inline(always)]
    fn each(bytes: &[u8]) -> impl ExactSizeIterator<Item = Self> {
        bytes.chunks_exact(size_of::<Self>()).map(bytemuck::pod_read_unaligned)
    }
}

/// 1.5 × 2²³. Adding it to a small `f32` leaves the nearest integer in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// Rounds to a small integer type without `as`, which does not vectorise. The clamp lets the compiler narrow it
/// with one instruction.
#[inline(always)]
fn round_small<T: Sample>(value: f32) -> i32 {
    let (least, greatest) = const { T::TYPE.range() };
    ((value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32).clamp(least as i32, greatest as i32)
}

macro_rules! samples {
    ($($variant:ident $type:ty: $round:expr;)+) => {$(
        impl Sample for $type {
            const TYPE: SampleType = SampleType::$variant;

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self as f32
            }

            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                $round(value) as Self
            }
        }
    )+};
}

samples! {
    U8 u8: round_small::<Self>;
    I8 i8: round_small::<Self>;
    U16 u16: round_small::<Self>;
    I16 i16: round_small::<Self>;
    U32 u32: f32::round_ties_even;
    I32 i32: f32::round_ties_even;
    F32 f32: f32::from;
    F64 f64: f64::from;
}
