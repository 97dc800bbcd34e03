use acutance_raster::SampleType;

use crate::InstructionSet;
use crate::cpu::convert;
use crate::cpu::pack::pack;
use crate::shared::pointwise::HUGE;

/// Which samples are fill, and which values the others may take.
///
/// A valid pixel is clamped, and kept off the fill value.
#[derive(Clone, Copy, Debug)]
pub struct Levels {
    pub(crate) sample: SampleType,
    /// The declared fill value, or NaN, which equals nothing.
    pub(crate) fill: f32,
    /// The same, exactly, for writing.
    pub(crate) nodata: f64,
    /// How far a valid pixel stays from `fill`.
    pub(crate) guard: f32,
    pub(crate) low: f32,
    pub(crate) high: f32,
}

impl Levels {
    /// Levels for samples with this `nodata`. Integers are clamped to `bits`, if given.
    pub fn new(sample: SampleType, nodata: Option<f64>, bits: Option<u32>) -> Self {
        let bits = (!sample.is_float()).then(|| bits.unwrap_or(64).min(8 * sample.bytes() as u32));
        Self::of_integers(sample, nodata, bits.map(|bits| (bits, !sample.is_unsigned())))
    }

    /// The same for samples that will be rounded to integers of so many bits, signed or not, if any.
    pub fn of_integers(sample: SampleType, nodata: Option<f64>, integers: Option<(u32, bool)>) -> Self {
        let (low, high) = integers.map_or(sample.range(), |(bits, is_signed)| {
            let span = 2f64.powi(bits as i32 - i32::from(is_signed));
            (if is_signed { -span } else { 0.0 }, (span - 1.0).min(span.next_down()))
        });
        // The top of a 32-bit range rounds up, out of the range.
        let (mut low, mut high) =
            (low as f32, if f64::from(high as f32) > high { (high as f32).next_down() } else { high as f32 });

        let nodata = nodata.filter(|nodata| sample.holds(*nodata)).unwrap_or(f64::NAN);
        let fill = nodata as f32;
        // GDAL takes floats within a few units in the last place of nodata for nodata.
        let guard = (fill.abs() * 2e-6).max(if integers.is_none() { f32::MIN_POSITIVE } else { 1.0 });
        if (fill - low).abs() < guard {
            low = fill + guard;
        }
        if (fill - high).abs() < guard {
            high = fill - guard;
        }
        Self { sample, fill, nodata, guard, low, high }
    }

    /// Whether `value` stands for no measurement: the declared value, NaN, or beyond ±10³⁰.
    #[inline(always)]
    pub(crate) fn is_fill(&self, value: f32) -> bool {
        (value == self.fill) | value.is_nan() | (value.abs() >= HUGE)
    }

    /// Whether any sample can be fill.
    pub fn may_have_fill(&self) -> bool {
        self.sample.is_float() || !self.fill.is_nan()
    }

    /// Converts `samples` to `values`, with NaN for fill.
    pub fn unpack(&self, samples: &[u8], values: &mut [f32]) {
        if convert::unpack(InstructionSet::best(), self, samples, values) {
            convert::blank_fill(InstructionSet::best(), self, values);
        }
    }

    /// Converts `values` to `samples`, and NaN to the fill value. Integers that have none get 0.
    pub fn pack(&self, values: &[f32], samples: &mut [u8]) {
        pack(InstructionSet::best(), self, values, samples);
    }

    /// Whether clamping alone leaves the fill value within reach.
    #[inline(always)]
    pub(crate) fn fill_is_in_range(&self) -> bool {
        (self.low..=self.high).contains(&self.fill)
    }
}
