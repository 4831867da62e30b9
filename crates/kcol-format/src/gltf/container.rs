//! A glTF's JSON, and the buffers that it names.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf_json::{Root, Value, deserialize};

use super::{GltfError, Result};
use crate::bytes::Bytes;
use crate::text;

/// The most bytes in all of a glTF's buffers.
pub const MAX_BUFFERS: usize = 2047 << 20;

/// The members that bear on triangles. A fault in any other, such as a texture, should stop no one.
const USED: [&str; 11] = [
    "accessors",
    "asset",
    "bufferViews",
    "buffers",
    "extensionsRequired",
    "extensionsUsed",
    "materials",
    "meshes",
    "nodes",
    "scene",
    "scenes",
];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The document, and a GLB's binary chunk.
pub fn parse(data: &[u8]) -> Result<(Root, Option<&[u8]>)> {
    let (json, binary) = if data.starts_with(b"glTF") { split_glb(data)? } else { (data, None) };
    let syntax = |error: gltf_json::Error| GltfError::Syntax(error.to_string());
    let mut document: Value = deserialize::from_slice(text::trim(&text::narrow(json))).map_err(syntax)?;
    if let Some(members) = document.as_object_mut() {
        members.retain(|name, _| USED.contains(&name.as_str()));
    }
    objects(&mut document, "materials").for_each(|material| material.retain(|name, _| name == "name"));
    // The format lets an empty scene leave its nodes out, but the library does not.
    objects(&mut document, "scenes").for_each(|scene| _ = scene.entry("nodes").or_insert(Value::Array(Vec::new())));
    Ok((deserialize::from_value(document).map_err(syntax)?, binary))
}

fn objects<'a>(document: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut serde_json::Map<String, Value>> {
    document.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

fn split_glb(data: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let bytes = Bytes::little(data);
    if let Some(version) = bytes.u32(4).filter(|&version| version != 2) {
        return Err(GltfError::Syntax(format!("the GLB is version {version}")));
    }
    let chunk = |at: usize| bytes.size(at).and_then(|size| bytes.slice(at + 8, size)).ok_or(GltfError::Truncated(at));
    let json = chunk(12)?;
    let next = 20 + json.len();
    let has_binary = bytes.slice(next + 4, 4) == Some(b"BIN\0");
    Ok((json, has_binary.then(|| chunk(next)).transpose()?))
}

/// Every buffer's bytes: from the GLB, from a data URI, or through `load`.
pub fn buffers<'a>(
    root: &Root,
    binary: Option<&'a [u8]>,
    mut load: impl FnMut(&str, usize) -> std::result::Result<Vec<u8>, String>,
) -> Result<Vec<Cow<'a, [u8]>>> {
    if root.buffers.iter().map(|buffer| buffer.byte_length.0).fold(0, u64::saturating_add) > MAX_BUFFERS as u64 {
        return Err(GltfError::TooLarge);
    }
    let contents = |buffer: &gltf_json::Buffer| {
        let Some(uri) = &buffer.uri else { return Ok(Cow::Borrowed(binary.unwrap_or_default())) };
        let bytes = match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((_, encoded)) => BASE64.decode(encoded).map_err(|error| error.to_string()),
            None => relative_path(uri).and_then(|path| load(&path, buffer.byte_length.0 as usize)),
        };
        bytes.map(Cow::Owned).map_err(|reason| GltfError::Buffer { uri: text::excerpt(uri.as_bytes()), reason })
    };
    root.buffers.iter().map(contents).collect()
}

fn relative_path(uri: &str) -> std::result::Result<String, String> {
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if path.starts_with('/') || path.contains(':') { Err("only a relative path is followed".into()) } else { Ok(path) }
}
