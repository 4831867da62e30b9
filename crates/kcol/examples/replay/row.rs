//! Writes one row of results.

use std::fmt::Display;

use kcol::game::{Collision, Deepest, LogEntry};

pub struct Row(Vec<String>);

impl Row {
    pub fn new(line_number: usize) -> Self {
        Self(vec![line_number.to_string()])
    }

    pub fn text(&mut self, field: impl Display) {
        self.0.push(field.to_string());
    }

    /// Writes `N` numbers, or `N` empty fields.
    pub fn numbers<const N: usize>(&mut self, numbers: Option<[f32; N]>) {
        self.0.extend((0..N).map(|index| numbers.map(|numbers| shortest(numbers[index])).unwrap_or_default()));
    }

    pub fn collision(&mut self, collision: &Collision, has_push: bool, log: &[LogEntry]) {
        let joined = |depth: f32, [x, y, z]: [f32; 3]| [depth, x, y, z];
        let deepest = |deepest: Deepest| joined(deepest.depth, deepest.normal);
        self.text(format_args!("{:x}", collision.types.0));
        self.numbers(has_push.then_some(collision.push));
        self.numbers(collision.floor.map(deepest));
        self.numbers(collision.wall.map(deepest));
        self.numbers(collision.wall.map(|_| [collision.crease]));
        self.numbers(collision.ride.map(|ride| joined(ride.depth, ride.velocity)));
        self.numbers(collision.soft_wall.map(|soft| joined(soft.depth, soft.normal)));
        self.numbers(collision.soft_wall.map(|soft| soft.push));
        let entries = log.iter().map(|entry| format!("{:x}:{}", entry.attribute, shortest(entry.depth)));
        self.text(entries.collect::<Vec<_>>().join(" "));
    }

    pub fn finish(self) -> String {
        self.0.join(",")
    }
}

/// The fewest digits that read back to the same bits. They are rounded as by C's `%g`, and a small number gets its
/// exponent too, so that `diff` can compare these results with a C++ simulator's.
fn shortest(number: f32) -> String {
    let mut roundings = (5..=8).map(|decimals| format!("{number:.decimals$e}"));
    let exact = roundings.find(|text| text.parse() == Ok(number));
    let rounded = exact.and_then(|text| text.parse().ok()).unwrap_or(f64::from(number));
    match format!("{rounded:e}").split_once("e-") {
        Some((digits, exponent)) if rounded.abs() < 1e-4 => format!("{digits}e-{exponent:0>2}"),
        _ => rounded.to_string(),
    }
}
