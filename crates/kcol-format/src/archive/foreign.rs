//! Compression that kcol recognises but does not decode.

use super::ArchiveError;

/// The error that names the compression of `data` and its cure, if it is one of these.
pub fn refusal(data: &[u8]) -> Option<ArchiveError> {
    const WSZST: &str = "convert it with `wszst compress --szs FILE`";
    let (format, cure) = match data {
        [b'W', b'B', b'Z', b'a', ..] => ("WBZ (bzip2)", WSZST),
        [b'W', b'L', b'Z', b'a', ..] => ("WLZ (LZMA)", WSZST),
        // No Yaz0 stream starts so, since its first item would be a copy.
        [b'Y', b'a', b'z', ..] if data.get(16..19) == Some(b"BZh") => ("YBZ (bzip2)", WSZST),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => ("zstd", "unpack it with `zstd -d FILE`"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => ("bzip2", "unpack it with `bzip2 -d FILE`"),
        [0x1F, 0x8B, 0x08, ..] => ("gzip", "unpack it with `gzip -d FILE`"),
        [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => ("xz", "unpack it with `xz -d FILE`"),
        [b'P', b'K', 3, 4, ..] => ("ZIP", "extract the course from it first"),
        [b'7', b'z', 0xBC, 0xAF, ..] => ("7z", "extract the course from it first"),
        [b'R', b'a', b'r', b'!', 0x1A, ..] => ("RAR", "extract the course from it first"),
        _ => return None,
    };
    Some(ArchiveError::Foreign { format, cure })
}
