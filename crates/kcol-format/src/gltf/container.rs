//! Splits a glTF or GLB file into its JSON document and its binary chunk.

use serde_json::Value;

use super::{GltfError, Result};
use crate::bytes::Bytes;
use crate::text;

const GLB_HEADER_SIZE: usize = 12;
const CHUNK_HEADER_SIZE: usize = 8;

pub struct GltfFile<'a> {
    pub document: Value,
    /// A GLB's binary chunk. It is empty if there is none.
    pub binary: &'a [u8],
}

impl<'a> GltfFile<'a> {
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
    check_version(document.get("asset").ok_or_else(|| GltfError::Syntax("it has no `asset`".into()))?)?;
    Ok(document)
}

/// A later 2.x can be read as 2.0, unless its `minVersion` says otherwise.
fn check_version(asset: &Value) -> Result<()> {
    let version = |key: &str| match &asset[key] {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()),
        other => Some(other.to_string()),
    };
    let refuse =
        |what: &str, version: &str| Err(GltfError::Syntax(format!("{what} {}", text::excerpt(version.as_bytes()))));
    let is_other_major = |version: &String| {
        version.split('.').next().and_then(|major| major.parse::<u32>().ok()).is_some_and(|major| major != 2)
    };
    let is_later = |version: &String| !version.parse::<f32>().is_ok_and(|number| number <= 2.0);
    if let Some(version) = version("version").filter(is_other_major) {
        return refuse("it is version", &version);
    }
    version("minVersion").filter(is_later).map_or(Ok(()), |version| refuse("its `asset.minVersion` is", &version))
}
