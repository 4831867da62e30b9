//! Tells remarks from rows that only start like one.

use csv::StringRecord;

use super::decimal::is_numeric;
use super::header::{Layout, reader, trim_cell, with_separator};

/// What a record that starts with `#` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hashed {
    Remark,
    /// A remark with a row's numbers in it, which the user may expect an answer for.
    RemarkLikeRow,
    /// A row whose first cell is not read, and has a label such as `#1`.
    LabelledRow,
    /// A row whose first cell is a spreadsheet's failed formula.
    FailedRow,
}

impl Layout<'_> {
    /// What `record` is, if it starts with `#`.
    pub fn hashed(&self, record: &StringRecord) -> Option<Hashed> {
        let first = trim_cell(record.get(0)?);
        let after_hash = first.strip_prefix('#')?;
        let is_first_read = self.indices.contains(&Some(0));
        let is_label = !is_first_read && after_hash.starts_with(|next: char| !next.is_whitespace());
        let has_failed_cell = self.required_cells(record).any(could_be_failure);
        Some(match self.looks_like_row(record) {
            is_row if is_label && (is_row || has_failed_cell) => Hashed::LabelledRow,
            _ if has_failed(record) => Hashed::FailedRow,
            true => Hashed::RemarkLikeRow,
            false if is_label && self.count_numbers(record) >= 2 => Hashed::RemarkLikeRow,
            false => Hashed::Remark,
        })
    }

    /// The cells of one line.
    pub fn split(&self, line: &str) -> StringRecord {
        let line = with_separator(line, self.separator);
        reader(&line, self.separator).into_records().next().and_then(Result::ok).unwrap_or_default()
    }

    /// Whether all the required columns hold numbers, but for one that a `#` may have spoilt or shifted.
    pub fn looks_like_row(&self, record: &StringRecord) -> bool {
        self.count_numbers(record) + 1 >= self.columns.required
    }

    fn count_numbers(&self, record: &StringRecord) -> usize {
        self.required_cells(record).filter(|cell| is_numeric(cell.trim_start_matches('#'))).count()
    }

    fn required_cells<'r>(&self, record: &'r StringRecord) -> impl Iterator<Item = &'r str> {
        let required = self.indices[..self.columns.required].iter().flatten();
        required.filter_map(|&index| record.get(index)).map(trim_cell)
    }
}

/// Whether the first cell is a failed formula.
///
/// Each language has its own words for those, such as `#N/A`, `#NV` and `#¡VALOR!`, and a narrow column shows `####`.
/// A word in capitals could also be a remark, so it counts only beside a number or another such word.
fn has_failed(record: &StringRecord) -> bool {
    let first = trim_cell(&record[0]);
    let is_certain = matches!(first, "#N/A" | "#NV") || (first.ends_with(['!', '?']) && !first.contains(' '));
    let mut others = record.iter().skip(1).map(trim_cell);
    is_certain || (could_be_failure(first) && others.any(|cell| is_numeric(cell) || could_be_failure(cell)))
}

fn could_be_failure(cell: &str) -> bool {
    let Some(word) = cell.strip_prefix('#') else { return false };
    let is_overflow = word.len() >= 2 && word.bytes().all(|byte| byte == b'#');
    let is_in_capitals = !word.contains(|letter: char| letter.is_lowercase() || letter.is_whitespace());
    is_overflow || (is_in_capitals && word.contains(char::is_alphabetic) && !is_numeric(word))
}
