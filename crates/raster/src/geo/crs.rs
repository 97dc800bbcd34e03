use std::collections::BTreeMap;
use std::fmt;

use super::words;

pub(crate) const MODEL: u16 = 1024;
pub(crate) const GEOGRAPHIC: u16 = 2048;
pub(crate) const PROJECTED: u16 = 3072;
/// Keys from here on are about heights.
const VERTICAL: u16 = 4096;
pub(crate) const USER_DEFINED: f64 = 32767.0;
/// The EPSG code of latitude and longitude on WGS 84.
pub(crate) const WGS_84: u16 = 4326;

/// A coordinate system, known just well enough to tell it from another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crs {
    pub(crate) epsg: Option<u32>,
    /// Its well-known text, if that is how it was given.
    pub(crate) text: Option<String>,
    /// GeoTIFF's keys that have a number as their value.
    keys: BTreeMap<u16, f64>,
}

impl Crs {
    pub(crate) fn of_keys(mut keys: BTreeMap<u16, f64>) -> Self {
        keys.retain(|key, value| {
            (*key == MODEL || (GEOGRAPHIC..VERTICAL).contains(key)) && *value != USER_DEFINED
        });
        let code = keys.get(if keys.get(&MODEL) == Some(&2.0) { &GEOGRAPHIC } else { &PROJECTED });
        Self { epsg: code.map(|code| *code as u32).filter(|code| *code > 0), text: None, keys }
    }

    /// From well-known text, which is known only by the code that it ends with.
    pub(crate) fn of_text(text: &str) -> Self {
        let last =
            text.rsplit_once("EPSG").map(|(_, rest)| rest).filter(|rest| rest.matches(']').count() <= 2);
        Self {
            epsg: last.and_then(|rest| words(rest).find_map(|word| word.parse().ok())),
            text: Some(text.into()),
            keys: BTreeMap::new(),
        }
    }

    /// Whether the two are known to differ: by their codes, or else by anything that both spell out.
    pub fn differs_from(&self, other: &Self) -> bool {
        let differs = |(key, own): (&u16, &f64)| {
            other.keys.get(key).is_some_and(|theirs| (own - theirs).abs() > 1e-9 * own.abs().max(1.0))
        };
        self.epsg.zip(other.epsg).map_or_else(|| self.keys.iter().any(differs), |(own, theirs)| own != theirs)
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.epsg {
            Some(code) => write!(f, "EPSG:{code}"),
            None => f.write_str("a system of its own"),
        }
    }
}
