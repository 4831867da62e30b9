//! Detects a format from the contents, since extensions cannot be trusted.

use crate::{archive, kcl, kmp, text};

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// A KCL of some dialect.
    Kcl,
    /// An archive, or compressed data.
    Packed,
    /// A Mario Kart Wii KMP.
    Kmp,
    /// A GLB, or JSON.
    Gltf,
    /// Text with a vertex or a face in it.
    Obj,
}

impl FileFormat {
    /// The format of `data`, if it is one that this crate knows.
    pub fn of(data: &[u8]) -> Option<Self> {
        match data {
            _ if kcl::is_kcl(data) => Some(Self::Kcl),
            _ if archive::is_packed(data) => Some(Self::Packed),
            _ if data.starts_with(kmp::MAGIC) => Some(Self::Kmp),
            _ if data.starts_with(b"glTF") => Some(Self::Gltf),
            _ => Self::of_text(text::trim(&text::plain(data)?)),
        }
    }

    fn of_text(text: &[u8]) -> Option<Self> {
        let is_geometry = |(_, line): (usize, &[u8])| matches!(line, [b'v' | b'V' | b'f' | b'F', b' ' | b'\t', ..]);
        match text {
            [b'{', ..] => Some(Self::Gltf),
            _ => text::lines(text).any(is_geometry).then_some(Self::Obj),
        }
    }
}
