//! The syntax of ENVI's text header.

use std::collections::BTreeMap;

use crate::Problem;

/// Keys that change how samples are read, and that some writers spell with `_` or with no space.
const VITAL_KEYS: [&str; 5] =
    ["header offset", "byte order", "data type", "data ignore value", "file compression"];

/// Each `key = value` of a header that has not been taken yet, with the key in lower case.
pub(super) struct Entries<'a>(pub(super) BTreeMap<String, &'a str>);

impl<'a> Entries<'a> {
    /// A value in braces may take several lines.
    pub(super) fn parse(text: &'a str) -> Self {
        let (mut entries, mut rest) = (BTreeMap::new(), text);
        while let Some((before, after)) = rest.split_once('=') {
            let key = before
                .rsplit(['\n', '\r'])
                .next()
                .unwrap_or_default()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            let after = after.trim_start_matches([' ', '\t']);
            let is_braced = after.starts_with('{') && !key.starts_with(';');
            let end = if is_braced { after.find('}').map(|at| at + 1) } else { after.find(['\n', '\r']) };
            let (value, later) = after.split_at(end.unwrap_or(after.len()));
            let (key, squashed) = (key.to_lowercase(), key.to_lowercase().replace([' ', '_'], ""));
            let key = VITAL_KEYS
                .iter()
                .find(|vital| vital.replace(' ', "") == squashed)
                .map_or(key, |vital| vital.to_string());
            entries.extend((!key.starts_with(';')).then(|| (key, value.trim())));
            rest = later;
        }
        Self(entries)
    }

    /// A value, without its braces.
    pub(super) fn take(&mut self, key: &str) -> Option<&'a str> {
        self.0.remove(key).map(|value| value.trim_matches(['{', '}']).trim())
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self, key: &str) -> Result<Option<T>, Problem> {
        self.take(key)
            .map(|value| value.parse().map_err(|_| wrong(&format!("gives {key} as {value:?}"))))
            .transpose()
    }

    pub(super) fn needed(&mut self, key: &str) -> Result<usize, Problem> {
        self.number(key)?.ok_or_else(|| wrong(&format!("does not give {key}")))
    }
}

pub(super) fn wrong(cause: &str) -> Problem {
    Problem::Unsupported(format!("its header {cause}"))
}
