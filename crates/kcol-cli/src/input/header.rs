//! Finding a sheet's header, and from it the separator and the order of the columns.

use std::borrow::Cow;

use anyhow::{Context, bail, ensure};

/// The most lines of titles and comments above the header.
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
    fn count_in(&self, cells: &[String]) -> usize {
        self.names.iter().filter(|name| cells.iter().any(|cell| is_named(cell, name))).count()
    }
}

/// How one file lays out its rows.
pub struct Layout<'a> {
    pub columns: &'a Columns,
    pub separator: u8,
    pub has_header: bool,
    /// Where each of `columns` is in a row.
    pub indices: Vec<Option<usize>>,
    /// The number of cells that a row may fill.
    pub width: usize,
    /// The header's other names.
    pub ignored: Vec<String>,
}

impl<'a> Layout<'a> {
    /// Finds the header, or else a first row of numbers, and returns the text from the first row on.
    pub fn find<'t>(text: &'t str, columns: &'a Columns) -> anyhow::Result<(Self, &'t str)> {
        let mut rest = text;
        let mut has_title = false;
        for (number, line) in (1..).zip(text.split_inclusive('\n')).take(MAX_PREAMBLE) {
            let location = || format!("line {number}");
            let is_comment = line.trim_start().starts_with('#');
            let candidates = SEPARATORS.map(|separator| (separator, cells(line, separator)));
            let best = candidates.iter().max_by_key(|(separator, cells)| (columns.count_in(cells), *separator != b' '));
            let (separator, header) = best.expect("there are separators");
            // NumPy writes a header as a comment. Other comments may mention columns too, so a header must name nothing else.
            if columns.count_in(header) >= if is_comment { header.len().max(columns.required) } else { 3 } {
                return Ok((Self::of_header(columns, *separator, header).with_context(location)?, &rest[line.len()..]));
            }
            if let Some((separator, row)) = candidates.iter().find(|(_, cells)| !is_comment && are_numbers(cells)) {
                return Ok((Self::of_first_row(columns, *separator, row, has_title).with_context(location)?, rest));
            }
            has_title |= !is_comment && !line.starts_with("sep=") && line.contains(char::is_alphanumeric);
            rest = &rest[line.len()..];
        }
        bail!("line 1: there is no header and no row of numbers; start with the line {}", columns.required_header())
    }

    /// In a file with no header, the line of a remark that lists the columns in other places than they are read from.
    pub fn contradicting_remark(&self, preamble: &str) -> Option<usize> {
        let required = &self.columns.names[..self.columns.required];
        let contradicts = |line: &str| {
            let cells = cells(line, self.separator);
            let names_all = required.iter().all(|name| cells.iter().any(|cell| is_named(cell, name)));
            names_all && !required.iter().zip(&cells).all(|(name, cell)| is_named(cell, name))
        };
        let lines = (1..).zip(preamble.lines());
        lines.filter(|&(_, line)| !self.has_header && contradicts(line)).map(|(number, _)| number).last()
    }

    fn of_header(columns: &'a Columns, separator: u8, header: &[String]) -> anyhow::Result<Self> {
        let index_of = |(column, name): (usize, &&str)| {
            let mut found = (0..header.len()).filter(|&index| is_named(&header[index], name));
            let index = found.next();
            ensure!(found.next().is_none(), "two columns are named {name}; rename or remove one");
            let is_optional = column >= columns.required;
            ensure!(
                index.is_some() || is_optional,
                "no column is named {name}; it needs {}",
                columns.required_header()
            );
            Ok(index)
        };
        let indices: Vec<_> = columns.names.iter().enumerate().map(index_of).collect::<anyhow::Result<_>>()?;
        let unused = (0..).zip(header).filter(|(index, name)| !name.is_empty() && !indices.contains(&Some(*index)));
        let ignored = unused.map(|(_, name)| name.clone()).collect();
        Ok(Self { columns, separator, has_header: true, indices, width: filled_width(header), ignored })
    }

    fn of_first_row(columns: &'a Columns, separator: u8, row: &[String], has_title: bool) -> anyhow::Result<Self> {
        let required = columns.required_header();
        let filled = filled_width(row);
        let width = columns.names.len();
        // What looked like a title may be a header with other names, in another order.
        ensure!(!has_title, "there is no known header above these numbers; start with the line {required}");
        ensure!(filled >= columns.required, "there are only {filled} values; give {required}");
        Ok(Self {
            columns,
            separator,
            has_header: false,
            indices: (0..width).map(Some).collect(),
            width,
            ignored: Vec::new(),
        })
    }
}

fn filled_width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// Whether `cells` start as a row of queries does.
fn are_numbers(cells: &[String]) -> bool {
    let is_number = |cell: &String| !cell.ends_with(',') && cell.replace(',', ".").parse::<f32>().is_ok();
    cells.len() >= 3 && cells[..3].iter().all(is_number)
}

pub fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

/// `text` with exactly one `separator` between cells, which matters only where blanks line the columns up.
pub fn with_separator(text: &str, separator: u8) -> Cow<'_, str> {
    let squeezed = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    if separator == b' ' { text.lines().map(squeezed).collect::<String>().into() } else { text.into() }
}

fn cells(line: &str, separator: u8) -> Vec<String> {
    let line = with_separator(line.trim_start_matches(['#', ' ']), separator);
    let record = reader(&line, separator).into_records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|cell| trim_cell(cell).to_owned()).collect()
}

/// A cell without the blanks, quotes and invisible marks around it.
pub fn trim_cell(cell: &str) -> &str {
    cell.trim_matches(|letter: char| {
        letter.is_whitespace() || letter.is_control() || matches!(letter, '"' | '\'' | '\u{FEFF}' | '\u{200B}')
    })
}

/// Whether a header's `cell` is `name`, apart from letter case and punctuation.
pub fn is_named(cell: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> + '_ {
        text.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase())
    }
    letters(cell).eq(letters(name)) || (name == "radius" && letters(cell).eq(['r']))
}
