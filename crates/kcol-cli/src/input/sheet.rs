//! A table of numbers under named columns, as editors, scripts and spreadsheets save it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use csv::StringRecord;

use super::decimal::{Convention, NOT_A_NUMBER, is_numeric};
use super::header::{Columns, Header, is_named, reader, split, trim_cell, with_separator};
use crate::output;

/// The most bytes in a file of queries.
const MAX_SIZE: u64 = 1 << 30;
/// What spreadsheets call a row that sums up the others.
const TOTALS: [&str; 5] = ["total", "totals", "subtotal", "grand total", "sum"];

/// Reads the file at `path`, or standard input for `-`, and gives each row to `parse`.
pub fn read<T>(
    path: &Path,
    columns: &Columns,
    parse: impl Fn(&Row<'_>) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<T>> {
    let warn = |message: &str| output::warn(format_args!("{}: {message}", kcol::printable(path)));
    let rows = || {
        let bytes = load(path)?;
        let text = decode(&bytes)?;
        let header = Header::find(&text, columns)?;
        if !header.ignored.is_empty() {
            let known = columns.names.join(",");
            warn(&format!("ignoring `{:.200}`; the columns read are {known}", header.ignored.join("`, `")));
        }
        let sheet = Sheet { text: &with_separator(&text, header.separator), columns, header };
        // Nearly every file has only plain numbers, and is read once. Any other is first searched for its convention.
        let (rows, doubts) = sheet.rows(None, &parse).or_else(|_| sheet.rows(Some(&sheet.convention()?), &parse))?;
        doubts.warnings(rows.len()).for_each(|warning| warn(&warning));
        anyhow::Ok(rows)
    };
    rows().with_context(|| kcol::printable(path))
}

fn load(path: &Path) -> anyhow::Result<Vec<u8>> {
    let input: Box<dyn Read> = if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    input.take(MAX_SIZE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_SIZE, "it is over 1 GiB, which is the limit; split it");
    ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a workbook or a zip archive; save the sheet as CSV");
    Ok(bytes)
}

/// A file's text, with every line ending as LF.
fn decode(bytes: &[u8]) -> anyhow::Result<Cow<'_, str>> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text };
    if let Some((before, _)) = text.trim_end_matches('\0').split_once('\0') {
        let line = before.split('\n').count();
        bail!("line {line}: there is a zero byte, as in UTF-16 with no byte order mark; save the file as UTF-8");
    }
    Ok(text)
}

struct Sheet<'a> {
    text: &'a str,
    columns: &'a Columns,
    header: Header,
}

impl Sheet<'_> {
    /// Without a `convention`, only plain numbers are read.
    fn rows<T>(
        &self,
        convention: Option<&Convention>,
        parse: impl Fn(&Row<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<(Vec<T>, Doubts)> {
        let width = self.header.width;
        let mut rows = Vec::new();
        let doubts = self.for_each_row(|record| {
            ensure!(
                record.iter().skip(width).all(|cell| trim_cell(cell).is_empty()),
                "there are {} values but {width} columns; put quotes around a value that has a comma in it",
                record.len()
            );
            rows.push(parse(&Row { sheet: self, record, convention })?);
            Ok(())
        })?;
        Ok((rows, doubts))
    }

    fn convention(&self) -> anyhow::Result<Convention> {
        let mut convention = Convention::default();
        self.for_each_row(|record| {
            self.cells(record).for_each(|cell| convention.observe(cell));
            Ok(())
        })?;
        Ok(convention)
    }

    /// Visits each record below the header that is not blank, a remark or the header again. An error gains its line.
    fn for_each_row(&self, mut visit: impl FnMut(&StringRecord) -> anyhow::Result<()>) -> anyhow::Result<Doubts> {
        let Header { separator, header_line, .. } = self.header;
        let mut doubts = Doubts::default();
        // Titles are split one by one, since a quote in one need not be closed.
        let mut body = self.text;
        for (line, title) in (1..=header_line).zip(self.text.split_inclusive('\n')) {
            doubts.titles.extend(self.looks_like_row(&split(title, separator)).then_some(line));
            body = &body[title.len()..];
        }
        let mut reader = reader(body, separator);
        let mut record = StringRecord::new();
        while reader.read_record(&mut record)? {
            // A record's position is before any empty lines above it.
            let start = record.position().expect("a reader gives positions");
            let empty_lines = body.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n').count();
            let line = header_line + start.line() as usize + empty_lines;
            let is_row = self.is_row(&record, line, &mut doubts);
            is_row
                .and_then(|is_row| if is_row { visit(&record) } else { Ok(()) })
                .with_context(|| format!("line {line}"))?;
        }
        Ok(doubts)
    }

    fn is_row(&self, record: &StringRecord, line: usize, doubts: &mut Doubts) -> anyhow::Result<bool> {
        if record.as_slice().contains('\n') {
            let mut quoted_lines = record.iter().flat_map(|cell| cell.lines().skip(1));
            let takes_rows = quoted_lines.any(|quoted| self.looks_like_row(&split(quoted, self.header.separator)));
            ensure!(!takes_rows, "a quote takes in the rows below; close or remove it");
        }
        let first = trim_cell(&record[0]);
        if let Some(rest) = first.strip_prefix('#') {
            let is_first_read = self.header.indices.contains(&Some(0));
            let is_disabled =
                rest.chars().next().is_none_or(char::is_whitespace) || (is_first_read && is_numeric(rest));
            // What is left is a label such as `#1`, or a spreadsheet's failed cell, which will be refused as a number.
            let is_like_row = self.looks_like_row(record);
            let list = if is_disabled { &mut doubts.remarks } else { &mut doubts.labels };
            list.extend(is_like_row.then_some(line));
            return Ok(is_like_row && !is_disabled);
        }
        if first.starts_with(char::is_alphabetic) {
            let is_total = TOTALS.iter().any(|total| is_named(first, total));
            ensure!(!is_total, "this row may be a total; remove it, or give it another label");
        }
        let is_header =
            || self.cells(record).zip(self.columns.names).all(|(cell, name)| cell.is_empty() || is_named(cell, name));
        let is_skipped = match self.cells(record).next() {
            Some("") => record.iter().all(|cell| trim_cell(cell).is_empty()),
            // No name ends with a digit.
            Some(cell) if cell.ends_with(|last: char| last.is_ascii_digit()) => first.starts_with("sep="),
            _ => is_header() || first.starts_with("sep="),
        };
        Ok(!is_skipped)
    }

    /// Whether all the required columns but one hold a number, or a failed cell such as `#N/A`.
    fn looks_like_row(&self, record: &StringRecord) -> bool {
        let required = self.cells(record).take(self.columns.required);
        required.filter(|cell| cell.starts_with('#') || is_numeric(cell)).count() + 1 >= self.columns.required
    }

    /// The text in a column, which is empty if the record does not have it.
    #[inline]
    fn cell<'r>(&self, record: &'r StringRecord, column: usize) -> &'r str {
        self.header.indices[column].and_then(|index| record.get(index)).map_or("", trim_cell)
    }

    fn cells<'r>(&self, record: &'r StringRecord) -> impl Iterator<Item = &'r str> {
        (0..self.columns.names.len()).map(move |column| self.cell(record, column))
    }
}

/// The lines that may not be read as the user expects.
#[derive(Default)]
struct Doubts {
    titles: Vec<usize>,
    remarks: Vec<usize>,
    labels: Vec<usize>,
}

impl Doubts {
    /// The warnings for a sheet that gave this many `rows`.
    fn warnings(&self, rows: usize) -> impl Iterator<Item = String> {
        // Where every row starts with `#`, none can have been meant as a remark.
        let labels = if self.labels.len() == rows { &[][..] } else { &self.labels };
        let kinds = [
            (&self.titles[..], "a title that looks like a row is skipped; if it is a query, move it below the header"),
            (&self.remarks, "a remark that looks like a row is skipped; if it is a query, remove the #"),
            (labels, "a row whose label starts with # is read; if it is a remark, put a space after the #"),
        ];
        kinds.into_iter().filter_map(|(lines, what)| {
            let (first, others) = lines.split_first()?;
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            Some(format!("line {first}{more}: {what}"))
        })
    }
}

/// One row of a sheet. A column is given by its index in [`Columns::names`].
pub struct Row<'a> {
    sheet: &'a Sheet<'a>,
    record: &'a StringRecord,
    convention: Option<&'a Convention>,
}

impl Row<'_> {
    /// The text in a column, or `None` if it is blank or the file has no such column.
    #[inline]
    pub fn text(&self, column: usize) -> Option<&str> {
        Some(self.sheet.cell(self.record, column)).filter(|cell| !cell.is_empty())
    }

    /// Whether the columns go by a header, rather than by their order.
    pub fn has_header(&self) -> bool {
        self.sheet.header.header_line > 0
    }

    /// The number in a column, which must be within [`kcol::Sphere::LIMIT`].
    #[inline]
    pub fn number(&self, column: usize) -> anyhow::Result<f32> {
        let text = self.sheet.cell(self.record, column);
        match self.convention.map_or_else(|| fast_float2::parse(text).or(Err(NOT_A_NUMBER)), |it| it.parse(text)) {
            Ok(value) if value.abs() <= kcol::Sphere::LIMIT => Ok(value),
            parsed => Err(self.refuse_number(column, parsed.err())),
        }
    }

    /// With no `fault`, the number could be read.
    #[cold]
    fn refuse_number(&self, column: usize, fault: Option<&str>) -> anyhow::Error {
        let name = self.sheet.columns.names[column];
        let Some(text) = self.text(column) else { return anyhow!("{name} is missing; give it a number") };
        let fault = match fault {
            None => "is out of range; give a finite number from -1e18 to 1e18",
            Some(_) if text.contains(char::REPLACEMENT_CHARACTER) => "is in another encoding; save the file as UTF-8",
            Some(fault) => fault,
        };
        anyhow!("{name} `{text:.40}` {fault}")
    }
}
