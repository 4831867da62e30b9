//! Numbers as spreadsheets write them, where a comma or a point may mark either decimals or thousands.

/// Marks that can only group thousands.
const THOUSANDS_SEPARATORS: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '\u{2019}'];

pub const NOT_A_NUMBER: &str = "is not a number; write it as in -1234.5";

/// What a file's numbers have shown about its two marks. It decides whether `1,234` is about one or about a thousand.
#[derive(Default)]
pub struct Convention {
    point: Uses,
    comma: Uses,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    decimal: bool,
    thousands: bool,
}

impl Convention {
    /// Learns from one of the file's cells.
    pub fn observe(&mut self, text: &str) {
        if !is_numeric(text) || is_ambiguous(text) {
            return;
        }
        let decimal = decimal_mark(text);
        for (mark, uses) in [('.', &mut self.point), (',', &mut self.comma)] {
            uses.decimal |= decimal == Some(mark);
            uses.thousands |= decimal != Some(mark) && text.contains(mark);
        }
    }

    /// Reads a number, which may be infinite or NaN. The error completes "`text` ...".
    pub fn parse(&self, text: &str) -> Result<f32, &'static str> {
        let decimal = if is_ambiguous(text) { self.disambiguate(text)? } else { decimal_mark(text) };
        let (whole, fraction) = decimal.and_then(|mark| text.rsplit_once(mark)).unwrap_or((text, ""));
        let mut groups = whole.split(|letter| matches!(letter, '.' | ',') || THOUSANDS_SEPARATORS.contains(&letter));
        let mut plain = groups.next().unwrap_or_default().to_owned();
        for group in groups {
            if group.len() != 3 || !plain.ends_with(|last: char| last.is_ascii_digit()) {
                return Err(NOT_A_NUMBER);
            }
            plain += group;
        }
        let plain = if decimal.is_some() { format!("{plain}.{fraction}") } else { plain };
        plain.replace('\u{2212}', "-").parse().map_err(|_| NOT_A_NUMBER)
    }

    /// The decimal mark of an ambiguous number, or `None` if its mark groups thousands.
    fn disambiguate(&self, text: &str) -> Result<Option<char>, &'static str> {
        let mark = if text.contains(',') { ',' } else { '.' };
        let uses = if mark == ',' { self.comma } else { self.point };
        match (uses.decimal, uses.thousands) {
            (true, false) => Ok(Some(mark)),
            (false, true) => Ok(None),
            (false, false) if mark == '.' && !self.comma.decimal => Ok(Some(mark)),
            _ => Err("could have a decimal mark or a thousands separator; save the file with decimal points and no \
                      thousands separators"),
        }
    }
}

/// Whether `text` has the look of a number in some convention. A mask such as `road,wall-2` does not.
pub fn is_numeric(text: &str) -> bool {
    let is_mark = |letter| ".,+-\u{2212}eE".contains(letter) || THOUSANDS_SEPARATORS.contains(&letter);
    text.trim_end_matches('.').ends_with(|last: char| last.is_ascii_digit())
        && !text.starts_with(['e', 'E'])
        && text.chars().all(|letter| letter.is_ascii_digit() || is_mark(letter))
}

/// The last comma or point, unless it is repeated and so groups thousands.
fn decimal_mark(text: &str) -> Option<char> {
    let last = text.chars().rfind(|letter| matches!(letter, '.' | ','))?;
    (text.matches(last).count() == 1).then_some(last)
}

/// Whether `text` is like `1,234` or `12.345`.
fn is_ambiguous(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['-', '+', '\u{2212}']);
    unsigned.split_once(['.', ',']).is_some_and(|(before, after)| {
        let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && digits(before)
            && digits(after)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_among(text: &str, others: &[&str]) -> Option<f32> {
        let mut convention = Convention::default();
        others.iter().chain([&text]).for_each(|number| convention.observe(number));
        convention.parse(text).ok()
    }

    #[test]
    fn a_number_that_can_mean_one_thing_needs_no_others() {
        for text in ["-1234.5", "-1234,5", "-1,234.5", "-1.234,5", "-1 234,5", "-1'234.5", "\u{2212}1,2345E+03"] {
            assert_eq!(parse_among(text, &[]), Some(-1234.5), "{text}");
        }
        assert_eq!(parse_among("1,234,567", &[]), Some(1_234_567.0));
        for text in ["", ".", "1,2,3", "1 2", "12 kg", "1.2.3", ",123,456"] {
            assert_eq!(parse_among(text, &[]), None, "{text}");
        }
    }

    #[test]
    fn the_rest_of_the_file_settles_three_digits_after_a_mark() {
        assert_eq!(parse_among("1.234", &[]), Some(1.234));
        assert_eq!(parse_among("1.234", &["9.876,5"]), Some(1234.0));
        assert_eq!(parse_among("1.234", &["0,5"]), None);
        assert_eq!(parse_among("1,234", &[]), None);
        assert_eq!(parse_among("1,234", &["0,5"]), Some(1.234));
        assert_eq!(parse_among("1,234", &["9,876.5"]), Some(1234.0));
    }
}
