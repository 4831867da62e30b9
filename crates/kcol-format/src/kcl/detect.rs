//! Detects the dialect. Version 1 has no magic, and floats and fixed point share their first bytes.

use super::error::{KclFault, ReadError};
use super::structure::{MAGIC, file_header, model_header};
use super::{Dialect, Layout};
use crate::bytes::Bytes;

/// Whether `data` starts as a KCL of some dialect does.
pub fn is_kcl(data: &[u8]) -> bool {
    candidates(data).next().is_some()
}

/// The dialect that the header of `data` shows, whether or not the rest is valid.
pub fn dialect_of(data: &[u8]) -> Option<Dialect> {
    dialect(data, None).ok()
}

/// The dialect of `data`. If one was `asked` for, it is used provided that the first bytes allow it.
pub(super) fn dialect(data: &[u8], asked: Option<Dialect>) -> Result<Dialect, ReadError> {
    if let Some(asked) = asked {
        if candidates(data).any(|dialect| dialect == asked) || has_padded_header(data, &Layout::of(asked)) {
            return Ok(asked);
        }
        return Err(KclFault::OtherDialect { asked, found: dialect(data, None)? }.at(0));
    }
    let mut candidates = candidates(data);
    let Some(first) = candidates.next() else {
        return Err(if data.is_empty() { KclFault::Empty } else { KclFault::Foreign }.at(0));
    };
    let Some(second) = candidates.next() else { return Ok(first) };

    let thickness = Bytes::little(data).u32(model_header::THICKNESS).ok_or(KclFault::Truncated.at(data.len()))?;
    // No real thickness is a float this small, so such a word is 0, or fixed point beyond the usual range.
    let is_ambiguous = !is_fixed_thickness(thickness) && f32::from_bits(thickness).abs() < 1e-6;
    let fits = |dialect| match is_ambiguous {
        true => has_unit_normal(data, &Layout::of(dialect)),
        false => Layout::of(dialect).is_fixed() == is_fixed_thickness(thickness),
    };
    match (fits(first), fits(second)) {
        (true, false) => Ok(first),
        (false, true) => Ok(second),
        _ => Err(KclFault::Ambiguous(first, second).at(model_header::THICKNESS)),
    }
}

/// The rule by which every tool tells fixed point from floats.
pub(super) fn is_fixed_thickness(word: u32) -> bool {
    (1..=0xFF_FFFF).contains(&word)
}

/// The dialects whose files start as `data` does: at most one with floats and one with fixed point.
pub(super) fn candidates(data: &[u8]) -> impl Iterator<Item = Dialect> + '_ {
    Dialect::ALL.iter().copied().filter(move |&dialect| {
        let layout = Layout::of(dialect);
        let bytes = Bytes { data, big_endian: layout.big_endian };
        match layout.version_2 {
            true => {
                let places = file_header::SIZE..=data.len().max(file_header::SIZE);
                data.starts_with(&MAGIC) && bytes.size(file_header::PARTITION).is_some_and(|at| places.contains(&at))
            }
            false if has_padded_header(data, &layout) => layout.has_radius() == has_plausible_radius(bytes),
            false => bytes.size(model_header::POSITIONS) == Some(layout.header_size()),
        }
    })
}

/// Whether `data` has a version 1 header that the positions do not follow at once.
///
/// The first word is then no clue, so the grid's three masks identify the file.
fn has_padded_header(data: &[u8], layout: &Layout) -> bool {
    let bytes = Bytes { data, big_endian: layout.big_endian };
    let is_mask = |axis: usize| {
        bytes.u32(model_header::MASKS + axis * 4).is_some_and(|mask| mask.wrapping_neg().is_power_of_two())
    };
    let after_longest_header = model_header::RADIUS + 5..=data.len();
    !layout.version_2
        && bytes.size(model_header::POSITIONS).is_some_and(|at| after_longest_header.contains(&at))
        && (0..3).all(is_mask)
}

/// Whether the word after the shorter header is a sphere radius, rather than padding.
fn has_plausible_radius(bytes: Bytes<'_>) -> bool {
    let radius = bytes.u32(model_header::RADIUS).unwrap_or(0);
    let next_word = bytes.u32(model_header::RADIUS + 4).unwrap_or(0);
    match bytes.u32(model_header::THICKNESS).is_some_and(is_fixed_thickness) {
        // Padding of zeros would go on, so a zero before a tool's signature is part of the header.
        _ if radius == 0 => next_word != 0 && bytes.size(model_header::POSITIONS) > Some(model_header::RADIUS + 4),
        true => is_fixed_thickness(radius),
        false => (1e-3..1e6).contains(&f32::from_bits(radius)),
    }
}

fn has_unit_normal(data: &[u8], layout: &Layout) -> bool {
    let bytes = Bytes { data, big_endian: layout.big_endian };
    let normal = bytes.size(model_header::NORMALS).and_then(|at| layout.normal.read_vector(bytes, at));
    normal.is_some_and(|normal| (normal.length() - 1.0).abs() < 0.01)
}
