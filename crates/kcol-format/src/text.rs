//! Text files as editors and exporters save them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// `data` without its byte order mark, and as UTF-8 if it was UTF-16. Any other encoding passes through.
pub fn narrow(data: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark) = match (Encoding::for_bom(data), data) {
        (Some(marked), _) => marked,
        (None, [1..128, 0, 1..128, 0, ..]) => (UTF_16LE, 0),
        (None, [0, 1..128, 0, 1..128, ..]) => (UTF_16BE, 0),
        (None, _) => (UTF_8, 0),
    };
    match encoding == UTF_8 {
        true => Cow::Borrowed(&data[mark..]),
        false => Cow::Owned(encoding.decode_without_bom_handling(&data[mark..]).0.into_owned().into_bytes()),
    }
}

/// A name as text. One that is not UTF-8 is taken as Windows-1252, which keeps different bytes different, so that
/// names in any other encoding still match themselves.
pub fn name(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}

/// The start of `bytes`, short and printable enough for a message.
pub fn excerpt(bytes: &[u8]) -> String {
    const LENGTH: usize = 60;
    let text = name(&bytes[..bytes.len().min(4 * LENGTH)]);
    let mut printable = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = printable.by_ref().take(LENGTH).collect();
    if printable.next().is_some() { start + "..." } else { start }
}

/// The lines, numbered from 1 and trimmed. A line ends with LF, CRLF or CR.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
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
pub fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

/// `text` without blanks at its ends. Joining files leaves a byte order mark at the start of a line, so that goes too.
#[inline]
pub fn trim(mut text: &[u8]) -> &[u8] {
    while let [0..=b' ', rest @ ..] | [0xEF, 0xBB, 0xBF, rest @ ..] | [0xC2, 0xA0, rest @ ..] = text {
        text = rest;
    }
    while let [rest @ .., 0..=b' '] | [rest @ .., 0xC2, 0xA0] = text {
        text = rest;
    }
    text
}

/// Text that holds a name, up to its comment. The `#` in `Material #25` or `part#a` starts none.
pub fn before_comment(text: &[u8]) -> &[u8] {
    let starts_comment = |&at: &usize| at == 0 || is_blank(text[at - 1]);
    let is_numbering = |at: usize| text.get(at + 1).is_some_and(u8::is_ascii_digit);
    let comment = memchr::memchr_iter(b'#', text).filter(starts_comment).find(|&at| !is_numbering(at));
    trim(&text[..comment.unwrap_or(text.len())])
}
