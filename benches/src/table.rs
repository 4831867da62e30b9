//! Markdown tables that also line up in a terminal.

use std::fmt;

/// Rows of cells under a header. The first column names the row, and the others hold figures.
pub struct Table {
    lines: Vec<Vec<String>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { lines: vec![header.into_iter().map(Into::into).collect()] }
    }

    /// Adds a row, which needs a figure for each column but the first.
    pub fn add(&mut self, name: &str, figures: impl IntoIterator<Item = String>) {
        self.lines.push([name.replace('|', "\\|")].into_iter().chain(figures).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width_of = |column: usize| self.lines.iter().map(|line| line[column].chars().count()).fold(3, usize::max);
        let widths: Vec<_> = (0..self.lines[0].len()).map(width_of).collect();
        let mut rule: Vec<_> = widths.iter().map(|&width| format!("{:->width$}", ':')).collect();
        rule[0] = "-".repeat(widths[0]);
        for line in [&self.lines[0], &rule].into_iter().chain(&self.lines[1..]) {
            write!(formatter, "| {:1$} |", line[0], widths[0])?;
            line.iter().zip(&widths).skip(1).try_for_each(|(cell, width)| write!(formatter, " {cell:>width$} |"))?;
            writeln!(formatter)?;
        }
        Ok(())
    }
}

/// A whole number with commas between its thousands.
pub fn count(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", count(number / 1000), number % 1000) }
}

/// A measurement, to about three digits.
pub fn figure(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ if value.is_finite() => count(value.round() as usize),
        _ => "-".to_owned(),
    }
}

/// kcol's speed-up over a peer. It is bold where the peer wins.
pub fn speed_up(value: f64) -> String {
    if value < 0.995 { format!("**{}**", ratio(value)) } else { ratio(value) }
}

/// A ratio, such as `4.20x`.
pub fn ratio(value: f64) -> String {
    figure(value) + "x"
}

/// Each item once, in the order that they first come.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
