//! Tables of numbers, as other tools and spreadsheets save them.

use crate::error::require;
use crate::{Error, Result};

/// What spreadsheets and statistics programs write in place of a number.
const MISSING: [&str; 7] = ["n/a", "na", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"];
/// Words that change what a column's numbers mean.
const UNITS: [&str; 9] = ["nm", "um", "µm", "μm", "mm", "cm", "nyquist", "mrad", "ph"];

/// A line that has something in it.
struct Row {
    /// Its number, from 1.
    line: usize,
    /// It starts with `#` or `%`, which is not among its cells.
    is_comment: bool,
    /// Without any empty ones at the end.
    cells: Vec<String>,
}

impl Row {
    fn has_numbers(&self, least: usize) -> bool {
        !self.is_comment && self.cells.iter().filter(|cell| number(cell).is_some()).count() >= least
    }

    /// Whether it would be all numbers, but for some that are marked as missing.
    fn lacks_numbers(&self) -> bool {
        let mut others = self.cells.iter().filter(|cell| number(cell).is_none()).peekable();
        !self.is_comment
            && others.peek().is_some()
            && others.all(|cell| MISSING.contains(&&*cell.to_lowercase()))
    }

    fn starts_with_number(&self) -> bool {
        !self.is_comment
            && self.cells.iter().find(|cell| !cell.is_empty()).is_some_and(|cell| number(cell).is_some())
    }
}

fn number(cell: &str) -> Option<f64> {
    let (digits, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |digits| (digits.trim_end(), 0.01));
    // A space before three digits sets off the thousands.
    let groups: Vec<_> = digits.split(char::is_whitespace).collect();
    let is_grouped =
        groups[1..].iter().all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3);
    let digits = if is_grouped
        && groups[0].trim_start_matches(['-', '−']).bytes().all(|byte| byte.is_ascii_digit())
    {
        groups.concat()
    } else {
        digits.to_owned()
    };
    let value: f64 = digits.replace(',', ".").replace('−', "-").parse().ok()?;
    // A comma at the end comes before an empty cell.
    (!digits.ends_with(',')).then_some(value * scale)
}

/// The words of `text`, where what is in brackets belongs to the word before it, as in `OPD (nm)`.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut is_open): (Vec<String>, _) = (Vec::new(), false);
    for word in text.split_whitespace().map(|word| word.trim_matches('"')) {
        let is_bracketed = is_open || word.starts_with(['(', '[']);
        // A row of units has nothing but brackets.
        match words.last_mut().filter(|last| is_open || (is_bracketed && !last.ends_with([')', ']']))) {
            Some(last) => last.extend([" ", word]),
            None => words.push(word.to_owned()),
        }
        is_open = is_bracketed && !word.ends_with([')', ']']);
    }
    words
}

fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric()).any(|word| words.contains(&word))
}

/// Splits `text` at `separator`, where a space stands for any run of white space.
fn rows(text: &str, separator: u8) -> Vec<Row> {
    let row = |(line, whole): (usize, &str)| {
        let is_error_cell =
            whole.starts_with('#') && MISSING.iter().any(|cell| whole.to_lowercase().starts_with(cell));
        let text = if is_error_cell { whole } else { whole.trim_start_matches(['#', '%']) };
        let mut cells: Vec<String> = if separator == b' ' {
            words(text)
        } else if !text.contains('"') {
            // A reader takes far longer to set up than a row does to read.
            text.split(char::from(separator)).map(|cell| cell.trim().to_owned()).collect()
        } else {
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(separator)
                .has_headers(false)
                .from_reader(text.as_bytes());
            reader.records().next()?.ok()?.iter().map(|cell| cell.trim().to_owned()).collect()
        };
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Row { line, is_comment: text.len() < whole.len(), cells })
    };
    (1..).zip(text.lines().flat_map(|line| line.split('\r'))).filter_map(row).collect()
}

/// Whether `rows` are pairs of whole numbers, under a name for each.
fn are_named_pairs(rows: &[Row]) -> bool {
    let (above, data) = rows.split_at(rows.iter().position(Row::starts_with_number).unwrap_or(0));
    // What is as short as the end of `OPD, nm` is a unit, and no name.
    let has_names = |row: &Row| matches!(&row.cells[..], [_, last] if last.chars().count() > 2);
    let is_pair =
        |row: &Row| row.cells.len() == 2 && row.cells.iter().all(|cell| cell.parse::<i64>().is_ok());
    above.iter().rev().take(2).any(has_names)
        && data.iter().filter(|row| row.starts_with_number()).all(is_pair)
}

/// Of the rows `above` a table of `width` columns, its heading and any row of units under that. Only where
/// cells `are_parted` by more than spaces can a heading go on over empty columns, or the units stop short.
fn headings(above: &[Row], width: usize, are_parted: bool, least: usize) -> Result<Vec<&Row>> {
    let mut nearest = above.iter().rev().take(2).map(|row| Some(row).filter(|row| !row.has_numbers(least)));
    let [last, before] = [(); 2].map(|()| nearest.next().flatten());
    let spans = |row: &&Row| row.cells.len() == width || (are_parted && row.cells.len() > width);
    let has_gaps = |row: &Row| row.cells.len() < width || row.cells.iter().any(String::is_empty);
    let found: Vec<_> = match (before.filter(spans), last) {
        (Some(names), Some(units)) if are_parted && has_gaps(units) => vec![names, units],
        // Above a whole heading, a row of another length is a title.
        (Some(names), Some(units)) if spans(&units) && names.cells.len() != units.cells.len() => vec![units],
        (names, last) => names.into_iter().chain(last.filter(spans)).collect(),
    };
    if let Some(row) = last.filter(|row| found.is_empty() && !row.has_numbers(1)) {
        require!(
            !has_word(&row.cells.join(" ").to_lowercase(), &UNITS),
            "row {}: it is not clear which column this names the unit of\n  give each column a heading, with commas or tabs between them",
            row.line
        );
    }
    Ok(found)
}

/// A column's heading, in lower case, and its cells.
pub(crate) struct Column {
    pub(crate) heading: String,
    pub(crate) cells: Vec<(usize, String)>,
}

impl Column {
    pub(crate) fn has_word(&self, words: &[&str]) -> bool {
        has_word(&self.heading, words)
    }

    pub(crate) fn mentions(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.heading.contains(part))
    }

    pub(crate) fn numbers(&self) -> Result<Vec<f64>> {
        let is_percent = self.mentions(&["%", "percent"]);
        // Among whole hundreds, 1,200 and 1.200 are more likely thousands than decimals.
        let is_whole = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit());
        let is_thousands = |cell: &str| {
            cell.split_once([',', '.'])
                .is_some_and(|(before, after)| is_whole(before) && is_whole(after) && after.len() == 3)
        };
        let (whole, others): (Vec<_>, Vec<_>) = self.cells.iter().partition(|(_, cell)| is_whole(cell));
        if let Some((line, cell)) = others.first().filter(|_| whole.iter().any(|(_, cell)| cell.len() == 3)) {
            require!(
                is_percent || !others.iter().all(|(_, cell)| is_thousands(cell)),
                "row {line}: {cell:?} may have a mark for thousands or for decimals\n  save the table with none for thousands"
            );
        }
        let parse = |(line, cell): &(usize, String)| {
            let scale = if is_percent && !cell.ends_with('%') { 0.01 } else { 1.0 };
            let value = number(cell).filter(|value| value.is_finite());
            value
                .map(|value| value * scale)
                .ok_or_else(|| Error::Invalid(format!("row {line}: {cell:?} is not a number")))
        };
        self.cells.iter().map(parse).collect()
    }
}

/// The columns of a table whose rows are `what`, and have at `least` so many numbers. A column with no
/// numbers is left out, unless its heading has one of the `keywords`.
pub(crate) fn columns(text: &str, what: &str, least: usize, keywords: &[&str]) -> Result<Vec<Column>> {
    // Of the separators that find the most rows of numbers, the last: a comma may be a decimal mark, unless the
    // heading names what is on each side of it.
    let splits = [b' ', b',', b'|', b';', b'\t'].map(|separator| (separator, rows(text, separator)));
    let count =
        |rows: &[Row]| rows.iter().filter(|row| row.has_numbers(least) && row.starts_with_number()).count();
    let (separator, mut above) = splits
        .into_iter()
        .max_by_key(|(separator, rows)| (count(rows), *separator == b',' && are_named_pairs(rows)))
        .unwrap_or_default();
    require!(count(&above) > 0, "there are no rows of {what}");

    // Titles above the table and notes below it go. A row of its width with a number in it stays, to be found wanting.
    above.truncate(above.iter().rposition(Row::starts_with_number).map_or(0, |last| last + 1));
    let width =
        above.iter().filter(|row| row.starts_with_number()).map(|row| row.cells.len()).max().unwrap_or(0);
    let is_data = |row: &Row| match row.cells.len() == width {
        true => row.has_numbers(least) || row.lacks_numbers(),
        false => row.has_numbers(least) && row.starts_with_number(),
    };
    let mut data = above.split_off(above.iter().position(is_data).unwrap_or(0));
    let headings = headings(&above, width, separator != b' ', least)?;
    // The heading may come again further down.
    data.retain(|row| !row.is_comment && headings.iter().all(|heading| heading.cells != row.cells));

    let is_whole = |cell: &String| cell.bytes().all(|byte| byte.is_ascii_digit());
    require!(
        separator != b',' || width <= 2 || !data.iter().flat_map(|row| &row.cells).all(is_whole),
        "row {}: commas seem to both separate the columns and mark the decimals\n  save the table with semicolons, or with decimal points",
        data[data.len().min(2) - 1].line
    );
    let column = |index: usize| Column {
        heading: headings
            .iter()
            .filter_map(|row| Some(row.cells.get(index)?.to_lowercase()))
            .collect::<Vec<_>>()
            .join(" ")
            .trim()
            .to_owned(),
        cells: data.iter().map(|row| (row.line, row.cells.get(index).cloned().unwrap_or_default())).collect(),
    };
    let is_wanted = |column: &Column| {
        column.mentions(keywords) || column.cells.iter().any(|(_, cell)| number(cell).is_some())
    };
    let named = headings.iter().map(|row| row.cells.len()).fold(width, usize::max);
    Ok((0..named).map(column).filter(is_wanted).collect())
}
