//! A table of numbers under named columns, as editors, scripts and spreadsheets save it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use csv::StringRecord;

use super::decimal::Convention;
use crate::output;

/// The most bytes in a file of queries.
const MAX_SIZE: u64 = 1 << 30;
/// The most lines of titles and remarks above the header.
const MAX_PREAMBLE: usize = 1000;
/// A space stands for any run of blanks.
const SEPARATORS: [u8; 5] = *b",;\t| ";

/// The columns that a command reads.
pub struct Columns {
    /// Their names, in the order that a file with no header has them.
    pub names: &'static [&'static str],
    /// How many of the first are required.
    pub required: usize,
}

/// One row of a sheet.
pub struct Row<'a> {
    record: &'a StringRecord,
    layout: &'a Layout<'a>,
    convention: &'a Convention,
}

impl Row<'_> {
    /// The text in a column, or `None` if it is blank or the file has no such column.
    pub fn text(&self, name: &str) -> Option<&str> {
        let column = self.layout.columns.names.iter().position(|known| *known == name)?;
        self.record.get(self.layout.places[column]?).map(clean).filter(|cell| !cell.is_empty())
    }

    /// The number in a column, which must be within [`kcol::Sphere::LIMIT`].
    pub fn number(&self, name: &str) -> anyhow::Result<f32> {
        let text = self.text(name).with_context(|| format!("{name} is missing; give it a number"))?;
        let in_range = |value: &f32| value.abs() <= kcol::Sphere::LIMIT;
        let value = self.convention.parse(text).and_then(|value| {
            Some(value).filter(in_range).ok_or("is out of range; give a finite number from -1e18 to 1e18")
        });
        value.map_err(|fault| anyhow!("{name} `{text:.40}` {fault}"))
    }
}

/// Reads the file at `path`, or standard input for `-`, and gives each row to `parse`.
pub fn read<T>(
    path: &Path,
    columns: &Columns,
    parse: impl Fn(&Row<'_>) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<T>> {
    let rows = || {
        let text = load(path)?;
        let (layout, body) = Layout::find(&text, columns)?;
        if !layout.ignored.is_empty() {
            let (ignored, known) = (layout.ignored.join("`, `"), columns.names.join(","));
            output::warn(format_args!("{}: ignoring `{ignored:.200}`; the columns read are {known}", path.display()));
        }
        let first_line = text[..text.len() - body.len()].matches('\n').count() + 1;
        layout.rows(&with_separator(body, layout.separator), first_line, parse)
    };
    rows().with_context(|| path.display().to_string())
}

/// The file's text, with every line ending as LF.
fn load(path: &Path) -> anyhow::Result<String> {
    let input: Box<dyn Read> = if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    input.take(MAX_SIZE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_SIZE, "it is over 1 GiB, which is the limit; split it");
    ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a workbook or a zip archive; save the sheet as CSV");
    let unmarked = match bytes[..] {
        [1..128, 0, 1..128, 0, ..] => encoding_rs::UTF_16LE,
        [0, 1..128, 0, 1..128, ..] => encoding_rs::UTF_16BE,
        _ if str::from_utf8(&bytes).is_ok() => encoding_rs::UTF_8,
        _ => encoding_rs::WINDOWS_1252,
    };
    // `decode` lets a byte order mark overrule the guess.
    Ok(unmarked.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// How one file lays out its rows.
struct Layout<'a> {
    columns: &'a Columns,
    separator: u8,
    /// Where each of `columns` is in a row.
    places: Vec<Option<usize>>,
    /// The number of cells that a row may fill.
    width: usize,
    ignored: Vec<String>,
}

impl<'a> Layout<'a> {
    /// Finds the header, or else a first row of numbers, and returns the text from the first row on.
    fn find<'t>(text: &'t str, columns: &'a Columns) -> anyhow::Result<(Self, &'t str)> {
        let required = columns.names[..columns.required].join(",");
        let (mut start, mut has_title) = (0, false);
        for (number, line) in (1..).zip(text.split_inclusive('\n')).take(MAX_PREAMBLE) {
            let readings = SEPARATORS.map(|separator| (separator, cells(line, separator)));
            let names_in =
                |cells: &[String]| columns.names.iter().filter(|name| cells.iter().any(|it| is(it, name))).count();
            let (separator, header) =
                readings.iter().rev().max_by_key(|(_, cells)| names_in(cells)).expect("never empty");
            // A remark may name some columns in passing.
            let is_remark = line.trim_start().starts_with('#');
            if names_in(header) >= if is_remark { header.len().max(columns.required) } else { 3 } {
                let layout = Self::of_header(columns, *separator, header).with_context(|| format!("line {number}"))?;
                return Ok((layout, &text[start + line.len()..]));
            }
            // Decimal commas would pass for separators, so the comma is tried last.
            let mut comma_last = readings[1..].iter().chain(&readings[..1]);
            if let Some((separator, cells)) = comma_last.find(|(_, cells)| !is_remark && are_numbers(cells)) {
                // What looked like a title may be a header with other names, in another order.
                ensure!(
                    !has_title,
                    "line {number}: there is no header above these numbers; start with the line {required}"
                );
                let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
                ensure!(filled >= columns.required, "line {number}: there are only {filled} values; give {required}");
                let (places, width) = ((0..columns.names.len()).map(Some).collect(), columns.names.len());
                return Ok((
                    Self { columns, separator: *separator, places, width, ignored: Vec::new() },
                    &text[start..],
                ));
            }
            has_title |= !is_remark && !line.starts_with("sep=") && line.contains(char::is_alphanumeric);
            start += line.len();
        }
        bail!("line 1: there is no header and no row of numbers; start with the line {required}")
    }

    fn of_header(columns: &'a Columns, separator: u8, header: &[String]) -> anyhow::Result<Self> {
        let required = &columns.names[..columns.required];
        let place = |name: &&str| {
            let mut found = (0..header.len()).filter(|&place| is(&header[place], name));
            let place = found.next();
            ensure!(found.next().is_none(), "two columns are named {name}; rename or remove one");
            ensure!(
                place.is_some() || !required.contains(name),
                "no column is named {name}; it needs {}",
                required.join(",")
            );
            Ok(place)
        };
        let places: Vec<_> = columns.names.iter().map(place).collect::<anyhow::Result<_>>()?;
        let unused = (0..).zip(header).filter(|(place, name)| !name.is_empty() && !places.contains(&Some(*place)));
        let ignored = unused.map(|(_, name)| name.clone()).collect();
        let width = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Ok(Self { columns, separator, places, width, ignored })
    }

    fn rows<T>(
        &self,
        body: &str,
        first_line: usize,
        parse: impl Fn(&Row<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        let mut convention = Convention::default();
        self.for_each_record(body, first_line, |record| {
            let known = self.places.iter().flatten().filter_map(|&place| record.get(place)).map(clean);
            known.filter(|cell| is_numeric(cell)).for_each(|cell| convention.observe(cell));
            Ok(())
        })?;
        let mut rows = Vec::new();
        self.for_each_record(body, first_line, |record| {
            ensure!(
                record.iter().skip(self.width).all(|cell| clean(cell).is_empty()),
                "there are {} values but {} columns; put quotes around a value that has a comma in it",
                record.len(),
                self.width
            );
            rows.push(parse(&Row { record, layout: self, convention: &convention })?);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Visits each record that is not blank, a remark or the header again. An error gains its line.
    fn for_each_record(
        &self,
        body: &str,
        first_line: usize,
        mut visit: impl FnMut(&StringRecord) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let (mut reader, mut record) = (reader(body, self.separator), StringRecord::new());
        let mut start = 0;
        while reader.read_record(&mut record)? {
            let end = reader.position().byte() as usize;
            let raw = body[start..end].trim_start_matches('\n');
            let line = || format!("line {}", first_line + body[..end - raw.len()].matches('\n').count());
            let is_header =
                |(name, place): (&&str, &Option<usize>)| place.is_none_or(|it| is(record.get(it).unwrap_or(""), name));
            if raw.trim_end().contains('\n') && raw.matches('"').count() % 2 == 1 {
                return Err(anyhow!("a quote is never closed; close or remove it").context(line()));
            }
            let skipped = record.iter().all(|cell| clean(cell).is_empty())
                || is_remark(&record[0])
                || self.columns.names.iter().zip(&self.places).all(is_header);
            if !skipped {
                visit(&record).with_context(line)?;
            }
            start = end;
        }
        Ok(())
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

/// `text` with exactly one `separator` between cells, which matters only where blanks line the columns up.
fn with_separator(text: &str, separator: u8) -> std::borrow::Cow<'_, str> {
    let squeezed = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    if separator == b' ' { text.lines().map(squeezed).collect::<String>().into() } else { text.into() }
}

fn cells(line: &str, separator: u8) -> Vec<String> {
    let line = with_separator(line.trim_start_matches(['#', ' ']), separator);
    let record = reader(&line, separator).into_records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|cell| clean(cell).to_owned()).collect()
}

/// A cell without the blanks, quotes and invisible marks around it.
fn clean(cell: &str) -> &str {
    cell.trim_matches(|letter: char| {
        letter.is_whitespace() || letter.is_control() || matches!(letter, '"' | '\'' | '\u{FEFF}' | '\u{200B}')
    })
}

/// Whether a header's `cell` is `name`, apart from letter case and punctuation.
fn is(cell: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> + '_ {
        text.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase())
    }
    letters(cell).eq(letters(name)) || (name == "radius" && letters(cell).eq(['r']))
}

/// A spreadsheet's `#N/A` or `#REF!` is a failed value, and must not pass for a remark.
fn is_remark(first_cell: &str) -> bool {
    let cell = clean(first_cell);
    cell.starts_with('#') && !(cell == "#N/A" || cell.ends_with(['!', '?']) && !cell.contains(' '))
}

fn is_numeric(cell: &str) -> bool {
    cell.ends_with(|last: char| last.is_ascii_digit())
}

/// Whether `cells` start as a row of queries does.
fn are_numbers(cells: &[String]) -> bool {
    let is_number = |cell: &String| !cell.ends_with(',') && cell.replace(',', ".").parse::<f32>().is_ok();
    cells.len() >= 3 && cells[..3].iter().all(is_number)
}
