//! A table of numbers under named columns, as editors, scripts and spreadsheets save it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use csv::StringRecord;

use super::decimal::{Convention, is_numeric};
use super::header::{Columns, Layout, trim_cell, with_separator};
use super::records::Doubts;
use crate::output;

/// The most bytes in a file of queries.
const MAX_SIZE: u64 = 1 << 30;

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
        self.record.get(self.layout.indices[column]?).map(trim_cell).filter(|cell| !cell.is_empty())
    }

    /// Whether the columns go by a header, rather than by their order.
    pub fn has_header(&self) -> bool {
        self.layout.has_header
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
    let warn = |message: &str| output::warn(format_args!("{}: {message}", kcol::printable(path)));
    let rows = || {
        let text = load(path)?;
        let (layout, body) = Layout::find(&text, columns)?;
        let preamble = &text[..text.len() - body.len()];
        let known = columns.names.join(",");
        if !layout.ignored.is_empty() {
            warn(&format!("ignoring `{:.200}`; the columns read are {known}", layout.ignored.join("`, `")));
        }
        if let Some(line) = layout.contradicting_remark(preamble) {
            warn(&format!(
                "line {line}: a remark is skipped, so the columns are {known}; if it is the header, remove the #"
            ));
        }
        let mut doubts = Doubts::default();
        layout.check_preamble(preamble, &mut doubts)?;
        let first_line = preamble.matches('\n').count() + 1;
        let rows = layout.rows(&with_separator(body, layout.separator), first_line, &mut doubts, parse)?;
        doubts.warnings(rows.len()).for_each(|warning| warn(&warning));
        anyhow::Ok(rows)
    };
    rows().with_context(|| kcol::printable(path))
}

/// The file's text, with every line ending as LF. Zeros are dropped: they are padding, or the high bytes of UTF-16.
fn load(path: &Path) -> anyhow::Result<String> {
    let input: Box<dyn Read> = if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    input.take(MAX_SIZE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_SIZE, "it is over 1 GiB, which is the limit; split it");
    ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a workbook or a zip archive; save the sheet as CSV");
    Ok(kcol_format::text::decode(&bytes).replace('\0', "").replace("\r\n", "\n").replace('\r', "\n"))
}

impl Layout<'_> {
    fn rows<T>(
        &self,
        body: &str,
        first_line: usize,
        doubts: &mut Doubts,
        parse: impl Fn(&Row<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<Vec<T>> {
        let mut convention = Convention::default();
        self.for_each_record(body, first_line, doubts, |record| {
            let known = self.indices.iter().flatten().filter_map(|&index| record.get(index)).map(trim_cell);
            known.filter(|cell| is_numeric(cell)).for_each(|cell| convention.observe(cell));
            Ok(())
        })?;
        let mut rows = Vec::new();
        self.for_each_record(body, first_line, &mut Doubts::default(), |record| {
            ensure!(
                record.iter().skip(self.width).all(|cell| trim_cell(cell).is_empty()),
                "there are {} values but {} columns; put quotes around a value that has a comma in it",
                record.len(),
                self.width
            );
            rows.push(parse(&Row { record, layout: self, convention: &convention })?);
            Ok(())
        })?;
        Ok(rows)
    }
}
