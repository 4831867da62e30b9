//! Decoding text files, and splitting them into lines.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// Decodes a text file: UTF-8, or UTF-16 with a byte order mark. Invalid bytes become U+FFFD.
pub fn decode(data: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(data).0
}

/// The text of an OBJ or a flag file, or `None` if it has a zero byte, as binary files and UTF-16 with no mark do.
///
/// Names may be in any encoding and must match byte for byte. A file with no byte order mark is therefore not decoded,
/// and each name goes through [`name`].
pub(crate) fn plain(data: &[u8]) -> Option<Cow<'_, [u8]>> {
    let text = match Encoding::for_bom(data) {
        Some(_) => Cow::Owned(decode(data).into_owned().into_bytes()),
        None => Cow::Borrowed(data),
    };
    memchr::memchr(0, trim(&text)).is_none().then_some(text)
}

/// A name, with each byte that is not UTF-8 written as in `%F6`. Unlike U+FFFD, that keeps different names apart.
pub(crate) fn name(bytes: &[u8]) -> String {
    let mut name = String::new();
    for chunk in bytes.utf8_chunks() {
        name += chunk.valid();
        name.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    name
}

/// The start of `bytes`, short and printable enough for a message.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const LENGTH: usize = 60;
    let text = name(&bytes[..bytes.len().min(4 * LENGTH)]);
    let mut printable = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = printable.by_ref().take(LENGTH).collect();
    if printable.next().is_some() { start + "..." } else { start }
}

/// The lines, numbered from 1 and trimmed. A line ends with LF, CRLF or CR.
pub(crate) fn lines(mut text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        text = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        Some(trim(line))
    });
    (1..).zip(lines)
}

/// Whether `byte` separates words. Control bytes do, since old tools pad files with them.
#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

/// `text` without blanks at its ends, or the byte order mark that joining files leaves at the start of a line.
#[inline]
pub(crate) fn trim(mut text: &[u8]) -> &[u8] {
    while let [0..=b' ', rest @ ..] | [0xEF, 0xBB, 0xBF, rest @ ..] | [0xC2, 0xA0, rest @ ..] = text {
        text = rest;
    }
    while let [rest @ .., 0..=b' '] | [rest @ .., 0xC2, 0xA0] = text {
        text = rest;
    }
    text
}

/// `text` up to its comment. The `#` in a name such as `Material #25` or `part#a` does not start a comment.
pub(crate) fn before_comment(text: &[u8]) -> &[u8] {
    let starts_comment = |&at: &usize| at == 0 || is_blank(text[at - 1]);
    let is_numbering = |at: usize| text.get(at + 1).is_some_and(u8::is_ascii_digit);
    let comment = memchr::memchr_iter(b'#', text).filter(starts_comment).find(|&at| !is_numbering(at));
    trim(&text[..comment.unwrap_or(text.len())])
}
