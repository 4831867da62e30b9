//! The tables that attributes index in Super Mario Galaxy and Odyssey. Only their numbers of rows are read.

use crate::bytes::Bytes;

/// What follows a KCL's name, without `.kcl`, in the name of Galaxy's table, which is a BCSV.
const BCSV_ENDING: &str = ".pa";
/// The same for Odyssey's, which is a BYML.
const BYML_ENDING: &str = "attribute.byml";

/// A BCSV's header has its numbers of rows and of fields, the offset of the rows, and the size of one.
const BCSV_HEADER_SIZE: usize = 16;
/// Where a BYML keeps the offset of its root.
const BYML_ROOT: usize = 12;
const BYML_ARRAY: u8 = 0xC0;

/// Why a table's rows cannot be counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("byte {offset:#x}: {what}; the table is damaged, so copy or pack the archive again")]
pub struct TableError {
    offset: usize,
    what: &'static str,
}

/// Whether `path` names the table of the KCL whose path without its extension is `stem`.
pub fn is_table_of(path: &str, stem: &str) -> bool {
    path.split_at_checked(stem.len()).is_some_and(|(start, ending)| {
        start.eq_ignore_ascii_case(stem)
            && [BCSV_ENDING, BYML_ENDING].iter().any(|own| own.eq_ignore_ascii_case(ending))
    })
}

/// The number of rows in the table at `path`. A BCSV has no mark of its byte order, so it is taken to be its KCL's.
pub fn rows(path: &str, data: &[u8], is_kcl_big_endian: bool) -> Result<usize, TableError> {
    let (rows, offset) = match path.to_ascii_lowercase().ends_with(BCSV_ENDING) {
        true => (bcsv_rows(Bytes { data, big_endian: is_kcl_big_endian })?, 0),
        false => byml_rows(data)?,
    };
    // A count that is believed too readily would let any attribute through.
    if rows > data.len() {
        return Err(TableError { offset, what: "it counts more rows than it has bytes" });
    }
    Ok(rows)
}

fn bcsv_rows(bytes: Bytes<'_>) -> Result<usize, TableError> {
    bytes.size(0).filter(|_| bytes.data.len() >= BCSV_HEADER_SIZE).ok_or(cut_short(bytes))
}

/// The length of the root array, and that array's offset.
fn byml_rows(data: &[u8]) -> Result<(usize, usize), TableError> {
    let bytes = match data {
        [b'B', b'Y', ..] => Bytes::big(data),
        [b'Y', b'B', ..] => Bytes::little(data),
        _ => return Err(TableError { offset: 0, what: "it does not start as a BYML does" }),
    };
    let root = bytes.size(BYML_ROOT).ok_or(cut_short(bytes))?;
    if root == 0 {
        return Ok((0, root));
    }
    // A node starts with a byte for its kind, and then three for its length.
    let word = bytes.size(root).ok_or(cut_short(bytes))?;
    if data[root] != BYML_ARRAY {
        return Err(TableError { offset: root, what: "its root is not an array" });
    }
    Ok((if bytes.big_endian { word & 0xFF_FFFF } else { word >> 8 }, root))
}

fn cut_short(bytes: Bytes<'_>) -> TableError {
    TableError { offset: bytes.data.len(), what: "it ends within a header" }
}
