//! Walks a sheet's records, and notes each row of numbers that it does not read as the user might expect.

use anyhow::{Context, anyhow, bail};
use csv::StringRecord;

use super::header::{Layout, is_named, reader, trim_cell};
use super::remark::Hashed;

/// The lines of a sheet that deserve a warning.
#[derive(Default)]
pub struct Doubts {
    titles: Vec<usize>,
    remarks: Vec<usize>,
    quoted: Vec<usize>,
    labelled: Vec<usize>,
}

impl Doubts {
    /// The warnings for a sheet that gave this many `rows`.
    pub fn warnings(&self, rows: usize) -> impl Iterator<Item = String> {
        // Where every row starts with `#`, none can have been meant as a remark.
        let labelled = if self.labelled.len() == rows { &[][..] } else { &self.labelled };
        let kinds = [
            (&self.titles[..], "a row of numbers above the header is skipped; move it below the header"),
            (&self.remarks, "a remark that looks like a row is skipped; if it is a query, remove the #"),
            (&self.quoted, "a row of numbers inside quotes is skipped; if it is a query, remove the stray quotes"),
            (labelled, "a row whose label starts with # is read; if it is a remark, put a space after the #"),
        ];
        kinds.into_iter().filter_map(|(lines, what)| {
            let (first, others) = lines.split_first()?;
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            Some(format!("line {first}{more}: {what}"))
        })
    }
}

impl Layout<'_> {
    /// Looks for rows among the titles and remarks above the first row.
    pub fn check_preamble(&self, preamble: &str, doubts: &mut Doubts) -> anyhow::Result<()> {
        for (number, line) in (1..).zip(preamble.lines()) {
            let record = self.split(line);
            match self.hashed(&record) {
                Some(Hashed::FailedRow) if !self.has_header && record.len() > 1 => {
                    bail!("line {number}: `{:.40}` is a spreadsheet's failed cell; give a number", &record[0])
                }
                Some(Hashed::RemarkLikeRow) => doubts.remarks.push(number),
                _ if self.looks_like_row(&record) => doubts.titles.push(number),
                _ => {}
            }
        }
        Ok(())
    }

    /// Visits each record that is not blank, a remark or the header again. An error gains its line.
    pub fn for_each_record(
        &self,
        body: &str,
        first_line: usize,
        doubts: &mut Doubts,
        mut visit: impl FnMut(&StringRecord) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut reader = reader(body, self.separator);
        let mut record = StringRecord::new();
        let mut start = 0;
        let mut next_line = first_line;
        while reader.read_record(&mut record)? {
            let end = reader.position().byte() as usize;
            let raw = body[start..end].trim_start_matches('\n');
            let line = next_line + (end - start - raw.len());
            let location = || format!("line {line}");
            if raw.trim_end().contains('\n') {
                if raw.matches('"').count() % 2 == 1 {
                    return Err(anyhow!("a quote is never closed; close or remove it").context(location()));
                }
                doubts.quoted.extend(self.rows_inside_cells(&record).map(|offset| line + offset));
            }
            match self.hashed(&record) {
                Some(Hashed::Remark) => {}
                Some(Hashed::RemarkLikeRow) => doubts.remarks.push(line),
                _ if record.iter().all(|cell| trim_cell(cell).is_empty()) || self.is_header(&record) => {}
                hashed => {
                    doubts.labelled.extend((hashed == Some(Hashed::LabelledRow)).then_some(line));
                    visit(&record).with_context(location)?;
                }
            }
            start = end;
            next_line = line + raw.matches('\n').count();
        }
        Ok(())
    }

    /// Which of a record's lines are rows that a pair of quotes has made part of a cell.
    fn rows_inside_cells(&self, record: &StringRecord) -> impl Iterator<Item = usize> {
        let later_lines = record.iter().flat_map(|cell| cell.split('\n').skip(1));
        (1..).zip(later_lines).filter(|(_, line)| self.looks_like_row(&self.split(line))).map(|(offset, _)| offset)
    }

    fn is_header(&self, record: &StringRecord) -> bool {
        let mut columns = self.columns.names.iter().zip(&self.indices);
        columns.all(|(name, index)| index.is_none_or(|index| is_named(record.get(index).unwrap_or(""), name)))
    }
}
