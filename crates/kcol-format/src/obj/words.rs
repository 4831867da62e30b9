//! The words of one OBJ statement.

use kcol_core::Vec3;

use super::ObjFault;
use crate::text::{self, is_blank};

/// The numbered lines that follow a statement's first.
type Lines<'a, 'l> = &'l mut dyn Iterator<Item = (usize, &'a [u8])>;

/// The unread part of a statement.
pub struct Words<'a, 'l> {
    rest: &'a [u8],
    following: Lines<'a, 'l>,
}

impl<'a, 'l> Words<'a, 'l> {
    pub fn new(line: &'a [u8], following: Lines<'a, 'l>) -> Self {
        Self { rest: line, following }
    }

    /// The first word, which is empty on a blank line.
    #[inline]
    pub fn keyword(&mut self) -> &'a [u8] {
        self.take_until(is_blank)
    }

    /// The rest of the line as one name. A final `\` does not continue it: it can be half of a Shift JIS character.
    pub fn name(&self) -> String {
        text::name(text::before_comment(self.rest))
    }

    /// A vertex's position. A weight or a colour may follow it.
    #[inline]
    pub fn vertex(&mut self) -> Result<Vec3, ObjFault> {
        let mut coordinate = |axis| {
            let word = self.next_word().ok_or(ObjFault::ShortVertex(axis))?;
            let value = fast_float2::parse(word).ok().or_else(|| with_decimal_comma(word));
            value.filter(|value| value.is_finite()).ok_or_else(|| ObjFault::BadNumber(text::excerpt(word)))
        };
        Ok(Vec3::new(coordinate(0)?, coordinate(1)?, coordinate(2)?))
    }

    /// The vertex of a face's next corner, which is written `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline]
    pub fn index(&mut self) -> Result<Option<i64>, ObjFault> {
        let Some(word) = self.next_word() else { return Ok(None) };
        let vertex = word.split(|&byte| byte == b'/').next().unwrap_or(word);
        integer(vertex).map(Some).ok_or_else(|| ObjFault::BadIndex(text::excerpt(word)))
    }

    /// The next word before any comment. A `\` at the end of a line joins it to the next.
    #[inline]
    fn next_word(&mut self) -> Option<&'a [u8]> {
        loop {
            match self.rest {
                [] | [b'#', ..] => return None,
                [b'\\'] => self.rest = self.following.next()?.1,
                [first, rest @ ..] if is_blank(*first) => self.rest = rest,
                [b'\\', ..] => return Some(self.take_until(is_blank)),
                _ => return Some(self.take_until(|byte| is_blank(byte) || byte == b'#' || byte == b'\\')),
            }
        }
    }

    #[inline]
    fn take_until(&mut self, ends: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().position(|&byte| ends(byte)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        word
    }
}

/// Reads `1,5`, which exporters write by mistake in some locales. It can mean nothing else here.
#[cold]
fn with_decimal_comma(word: &[u8]) -> Option<f32> {
    let word = str::from_utf8(word).ok().filter(|word| !word.ends_with(','))?;
    word.replacen(',', ".", 1).parse().ok()
}

#[inline]
fn integer(word: &[u8]) -> Option<i64> {
    let (sign, digits) = match word {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let is_number = (1..=18).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    is_number.then(|| sign * digits.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0')))
}
