//! GDAL's creation options.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{Compression, Interleave, Predictor};

/// One `NAME=VALUE` choice about how a file is stored, with GDAL's names, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CreationOption {
    /// `COMPRESS`
    Compress(Compression),
    /// `PREDICTOR`: `None` for the one that suits the samples.
    Predictor(Option<Predictor>),
    /// `LEVEL`, of whichever compression is used.
    Level(i32),
    /// `NBITS`
    Bits(u32),
    /// `BLOCKSIZE`, for both sides of a tile.
    BlockSize(usize),
    /// `ZLEVEL`
    DeflateLevel(i32),
    /// `ZSTD_LEVEL`
    ZstdLevel(i32),
    /// `TILED`
    Tiled(bool),
    /// `BLOCKXSIZE`
    BlockWidth(usize),
    /// `BLOCKYSIZE`
    BlockHeight(usize),
    /// `INTERLEAVE`
    Interleave(Interleave),
    /// `BIGTIFF`: `None` for `IF_NEEDED` and `IF_SAFER`.
    BigTiff(Option<bool>),
    /// `ENDIANNESS`
    BigEndian(bool),
    /// `NUM_THREADS`, which changes nothing: every thread of a job compresses.
    Threads,
}

const YES_NO: [(&str, bool); 6] =
    [("YES", true), ("NO", false), ("TRUE", true), ("FALSE", false), ("ON", true), ("OFF", false)];

impl FromStr for CreationOption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_uppercase();
        let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as COMPRESS=DEFLATE")?;
        let (name, value) = (name.trim(), value.trim());
        let setting = match name {
            "COMPRESS" => {
                use Compression::{Deflate, Lzw, None, PackBits, Zstd};
                let known = [
                    ("NONE", None),
                    ("DEFLATE", Deflate),
                    ("LZW", Lzw),
                    ("ZSTD", Zstd),
                    ("PACKBITS", PackBits),
                ];
                one_of(value, &known).map(Self::Compress)
            }
            "PREDICTOR" => {
                let [none, whole, float] =
                    [Predictor::None, Predictor::Horizontal, Predictor::Float].map(Some);
                let words = [("NO", none), ("YES", None), ("STANDARD", whole), ("FLOATING_POINT", float)];
                let known = [&[("1", none), ("2", whole), ("3", float)][..], &words].concat();
                one_of(value, &known).map(Self::Predictor)
            }
            "ZLEVEL" => within(value, 1..=12).map(|level| Self::DeflateLevel(level as i32)),
            "ZSTD_LEVEL" => within(value, 1..=22).map(|level| Self::ZstdLevel(level as i32)),
            "LEVEL" => within(value, 1..=22).map(|level| Self::Level(level as i32)),
            "NBITS" => within(value, 1..=32).map(|bits| Self::Bits(bits as u32)),
            "BLOCKSIZE" => within(value, 16..=65536).map(Self::BlockSize),
            "TILED" => one_of(value, &YES_NO).map(Self::Tiled),
            "BLOCKXSIZE" => within(value, 16..=65536).map(Self::BlockWidth),
            "BLOCKYSIZE" => within(value, 1..=1 << 24).map(Self::BlockHeight),
            "INTERLEAVE" => {
                let words =
                    [("PIXEL", Interleave::Pixel), ("BAND", Interleave::Band), ("LINE", Interleave::Line)];
                one_of(value, &[words, Interleave::NAMED].concat()).map(Self::Interleave)
            }
            "BIGTIFF" if matches!(value, "IF_NEEDED" | "IF_SAFER") => Ok(Self::BigTiff(None)),
            "BIGTIFF" => one_of(value, &YES_NO).map(|big| Self::BigTiff(Some(big))),
            "ENDIANNESS" => {
                let known = [("LITTLE", false), ("BIG", true), ("NATIVE", cfg!(target_endian = "big"))];
                one_of(value, &known).map(Self::BigEndian)
            }
            "NUM_THREADS" => Ok(Self::Threads),
            _ => {
                return Err(
                    "the known options are COMPRESS, PREDICTOR, ZLEVEL, ZSTD_LEVEL, LEVEL, NBITS, TILED, BLOCKSIZE, \
                            BLOCKXSIZE, BLOCKYSIZE, INTERLEAVE, BIGTIFF, ENDIANNESS and NUM_THREADS"
                        .into(),
                );
            }
        };
        setting.map_err(|expected| format!("{name} is {expected}"))
    }
}

fn one_of<T: Copy>(value: &str, known: &[(&str, T)]) -> Result<T, String> {
    let found = known.iter().find(|(name, _)| *name == value).map(|(_, setting)| *setting);
    found.ok_or_else(|| {
        format!("one of {}", known.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "))
    })
}

fn within(value: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
    let number = value.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("a whole number from {} to {}", range.start(), range.end()))
}
