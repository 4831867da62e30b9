//! Splits a glTF or GLB file into its JSON document and its binary chunk.

use serde_json::Value;

use super::{GltfError, Result};
use crate::bytes::Bytes;
use crate::text;

const GLB_HEADER_SIZE: usize = 12;
const CHUNK_HEADER_SIZE: usize = 8;

pub struct Container<'a> {
    pub document: Value,
    /// A GLB's binary chunk. It is empty if there is none.
    pub binary: &'a [u8],
}

impl<'a> Container<'a> {
    pub fn read(data: &'a [u8]) -> Result<Self> {
        if !data.starts_with(b"glTF") {
            return Ok(Self { document: parse_document(data)?, binary: &[] });
        }
        let bytes = Bytes::little(data);
        if let Some(version) = bytes.u32(4).filter(|&version| version != 2) {
            return Err(GltfError::Syntax(format!("the GLB is version {version}")));
        }
        let json = chunk(bytes, GLB_HEADER_SIZE)?;
        let next_chunk = GLB_HEADER_SIZE + CHUNK_HEADER_SIZE + json.len();
        let has_binary = bytes.slice(next_chunk + 4, 4) == Some(b"BIN\0");
        let binary = if has_binary { chunk(bytes, next_chunk)? } else { &[] };
        Ok(Self { document: parse_document(json)?, binary })
    }
}

/// The contents of the chunk whose header is at `offset`.
fn chunk(bytes: Bytes<'_>, offset: usize) -> Result<&[u8]> {
    let contents = bytes.size(offset).and_then(|size| bytes.slice(offset + CHUNK_HEADER_SIZE, size));
    contents.ok_or(GltfError::Truncated(offset))
}

fn parse_document(json: &[u8]) -> Result<Value> {
    let json = text::decode(json);
    // Some exporters pad the JSON chunk with zeros rather than spaces.
    let document: Value =
        serde_json::from_slice(text::trim(json.as_bytes())).map_err(|error| GltfError::Syntax(error.to_string()))?;
    match document.get("asset").map(|asset| asset["version"].as_str()) {
        None => Err(GltfError::Syntax("it has no `asset`".into())),
        Some(Some("1" | "1.0")) => Err(GltfError::Syntax("it is version 1".into())),
        Some(_) => Ok(document),
    }
}
