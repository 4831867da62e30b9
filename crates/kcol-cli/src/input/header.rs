//! Finding a sheet's header, and from it the separator and the order of the columns.

use std::borrow::Cow;

use anyhow::{Context, bail, ensure};
use csv::StringRecord;

use super::decimal::is_numeric;

/// The most lines of titles and remarks above the header.
const MAX_PREAMBLE: usize = 1000;
/// A space stands for any run of blanks. The comma is last, since decimal commas would pass for separators.
const SEPARATORS: [u8; 5] = *b";\t| ,";

/// The columns that a command reads.
pub struct Columns {
    /// Their names, in the order that a file with no header has them.
    pub names: &'static [&'static str],
    /// How many of the first are required.
    pub required: usize,
}

impl Columns {
    fn required_header(&self) -> String {
        self.names[..self.required].join(",")
    }

    /// How many of them are among `cells`.
    fn count_in(&self, cells: &StringRecord) -> usize {
        self.names.iter().filter(|name| cells.iter().any(|cell| is_named(cell, name))).count()
    }

    /// Whether `cells` start with the required names, in the order of a file with no header.
    fn are_in_order(&self, cells: &StringRecord) -> bool {
        self.names[..self.required].iter().zip(cells).all(|(name, cell)| is_named(cell, name))
    }
}

/// What a file's header says of its rows, or else what a file with no header is taken to have.
pub struct Header {
    pub separator: u8,
    /// The number of the header's line, or 0 if there is none.
    pub header_line: usize,
    /// Where each of the columns is in a row.
    pub indices: Vec<Option<usize>>,
    /// The number of cells that a row may fill.
    pub width: usize,
    /// The header's other names.
    pub ignored: Vec<String>,
}

impl Header {
    /// Finds the header, or else a first row of numbers.
    pub fn find(text: &str, columns: &Columns) -> anyhow::Result<Self> {
        let required = columns.required_header();
        let mut has_title = false;
        let mut reordering_remark = None;
        for (number, line) in (1..).zip(text.lines()).take(MAX_PREAMBLE) {
            let is_remark = line.trim_start().starts_with('#');
            let splits = SEPARATORS.map(|separator| (separator, split(line.trim_start_matches(['#', ' ']), separator)));
            let best = splits.iter().max_by_key(|(separator, cells)| (columns.count_in(cells), *separator != b' '));
            let (separator, header) = best.expect("there are separators");
            let named = columns.count_in(header);
            // NumPy writes a header as a remark. Other remarks may mention columns too, so a header must name nothing else.
            if named >= if is_remark { header.len().max(columns.required) } else { 3 } {
                return Self::of_header(columns, *separator, header, number).with_context(|| format!("line {number}"));
            }
            if named >= columns.required && !columns.are_in_order(header) {
                reordering_remark = Some(number);
            }
            if let Some(&(separator, _)) = splits.iter().find(|(_, cells)| !is_remark && starts_with_numbers(cells)) {
                // What looked like a title may be a header with other names, in another order.
                ensure!(
                    !has_title,
                    "line {number}: there is no known header above these numbers; start with {required}"
                );
                if let Some(remark) = reordering_remark {
                    bail!("line {remark}: this remark may be the header; remove its #, or the whole line");
                }
                let width = columns.names.len();
                let indices = (0..width).map(Some).collect();
                return Ok(Self { separator, header_line: 0, indices, width, ignored: Vec::new() });
            }
            has_title |= !is_remark && !line.starts_with("sep=") && line.contains(char::is_alphanumeric);
        }
        bail!("line 1: there is no header and no row of numbers; start with the line {required}")
    }

    fn of_header(columns: &Columns, separator: u8, header: &StringRecord, header_line: usize) -> anyhow::Result<Self> {
        let mut indices = Vec::new();
        for (column, name) in columns.names.iter().enumerate() {
            let mut found = (0..header.len()).filter(|&index| is_named(&header[index], name));
            let index = found.next();
            ensure!(found.next().is_none(), "two columns are named {name}; rename or remove one");
            let is_optional = column >= columns.required;
            ensure!(
                index.is_some() || is_optional,
                "no column is named {name}; it needs {}",
                columns.required_header()
            );
            indices.push(index);
        }
        let named = || (0..).zip(header.iter().map(trim_cell)).filter(|(_, name)| !name.is_empty());
        let width = named().last().map_or(0, |(index, _)| index + 1);
        let ignored =
            named().filter(|(index, _)| !indices.contains(&Some(*index))).map(|(_, name)| name.into()).collect();
        Ok(Self { separator, header_line, indices, width, ignored })
    }
}

fn starts_with_numbers(cells: &StringRecord) -> bool {
    cells.iter().take(3).map(trim_cell).filter(|cell| is_numeric(cell)).count() == 3
}

pub fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

/// `text` with exactly one `separator` between cells, which matters only where blanks line the columns up.
pub fn with_separator(text: &str, separator: u8) -> Cow<'_, str> {
    let squeezed = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    if separator == b' ' { text.lines().map(squeezed).collect::<String>().into() } else { text.into() }
}

/// The cells of one line.
pub fn split(line: &str, separator: u8) -> StringRecord {
    reader(&with_separator(line, separator), separator).into_records().next().and_then(Result::ok).unwrap_or_default()
}

/// A cell without the blanks, quotes and invisible marks around it.
#[inline]
pub fn trim_cell(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'0'..=b'9' | b'-', .., b'0'..=b'9'] | [b'0'..=b'9'] | [] => cell,
        _ => trim_marks(cell),
    }
}

fn trim_marks(cell: &str) -> &str {
    cell.trim_matches(|letter: char| {
        letter.is_whitespace() || letter.is_control() || matches!(letter, '"' | '\'' | '\u{FEFF}' | '\u{200B}')
    })
}

/// Whether `cell` is `name`, apart from letter case and punctuation.
pub fn is_named(cell: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> + '_ {
        text.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase())
    }
    letters(cell).eq(letters(name)) || (name == "radius" && letters(cell).eq(['r']))
}
