//! Writing ENVI's text header from tags.

use std::collections::HashSet;

use super::envi::{BAND_LISTS, DOMAIN, PACKING_KEYS, TYPES};
use super::envi_place;
use crate::tags::{Item, nodata_text};
use crate::{Interleave, Problem, Shape, Sidecars, Tags};

/// `text` in braces. ENVI has no way to escape one.
fn braced(text: &str) -> String {
    format!("{{{}}}", text.replace('{', "(").replace('}', ")"))
}

/// A value that lists `items`, a few to a line, since ENVI's own reader cuts long lines.
pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> =
        items.into_iter().map(|item| item.to_string().replace(',', ";").replace(['\n', '\r'], " ")).collect();
    braced(&items.chunks(8).map(|line| line.join(", ")).collect::<Vec<_>>().join(",\n  "))
}

pub(crate) fn envi_header(
    shape: Shape,
    interleave: Interleave,
    tags: &Tags,
    sidecars: &Sidecars,
) -> Result<String, Problem> {
    let Shape { width, height, bands, sample } = shape;
    let code = TYPES.iter().find(|(_, known)| *known == sample).map(|(code, _)| code);
    let code =
        code.ok_or_else(|| Problem::Unsupported(format!("ENVI has no type for {sample}\n  add --ot int16")))?;
    let mut entries = vec![
        ("description", braced(&tags.note().unwrap_or_default())),
        ("samples", width.to_string()),
        ("lines", height.to_string()),
        ("bands", bands.to_string()),
        ("header offset", "0".into()),
        ("file type", "ENVI Standard".into()),
        ("data type", code.to_string()),
        ("interleave", Interleave::NAMED[interleave as usize].0.to_lowercase()),
        ("byte order", u8::from(cfg!(target_endian = "big")).to_string()),
    ];
    entries.extend(envi_place::write(tags, sidecars)?);
    entries.extend(tags.nodata()?.map(|value| ("data ignore value", nodata_text(value))));

    let items: Vec<_> = tags.items().collect();
    let named = |name: &'static str| {
        items.iter().filter(move |item| item.name.eq_ignore_ascii_case(name) && item.domain.is_none())
    };
    entries.extend(
        named("wavelength_units")
            .next()
            .map(|unit| ("wavelength units", unit.text.replace(['\n', '\r', '{'], " "))),
    );
    for (key, name, _) in
        BAND_LISTS.into_iter().filter(|(_, name, _)| named(name).any(|item| item.band.is_some()))
    {
        let usual = |band: usize| match name {
            "description" => format!("Band {}", band + 1),
            _ => u8::from(name == "scale").to_string(),
        };
        let mut values: Vec<_> = (0..bands).map(usual).collect();
        for item in named(name) {
            item.band
                .and_then(|band| values.get_mut(band))
                .into_iter()
                .for_each(|value| value.clone_from(&item.text));
        }
        entries.push((key, list(values)));
    }

    // No item may stand in for an entry that says where the samples are.
    let mut keys: HashSet<_> = entries.iter().map(|(key, _)| key.to_string()).collect();
    keys.extend(PACKING_KEYS.map(String::from));
    let other = |item @ Item { name, text, domain, .. }: &Item| {
        let key = name
            .to_lowercase()
            .replace(['_', '=', '\n', '\r'], " ")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let is_word = !item.is_record() && !text.contains(['{', '\n', '\r']);
        let value = if is_word { text.clone() } else { braced(text.trim_matches(['{', '}'])) };
        let is_wanted = item.is_record() || domain.as_deref() == Some(DOMAIN);
        (is_wanted && keys.insert(key.clone())).then(|| format!("{key} = {value}\n"))
    };
    let lines = entries.iter().map(|(key, value)| format!("{key} = {value}\n"));
    Ok(["ENVI\n".into()].into_iter().chain(lines).chain(items.iter().filter_map(other)).collect())
}
