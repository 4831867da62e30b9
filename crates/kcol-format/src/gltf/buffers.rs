//! A glTF's buffers. Each is loaded on first use, so one that holds only images or animations may be missing.

use std::cell::{Cell, OnceCell, RefCell};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::json::Json;
use super::{GltfError, Result, extensions};
use crate::text;

/// The most bytes in all the buffers that hold a glTF's geometry.
pub const MAX_BUFFERS: usize = 2047 << 20;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Given a relative path and a length, returns at most that many bytes of the file, or the reason why it cannot.
pub type LoadFile<'a> = &'a mut dyn FnMut(&str, usize) -> Result<Vec<u8>, String>;

pub struct Buffers<'a> {
    /// A GLB's binary chunk, which is the buffer that has no URI.
    binary: &'a [u8],
    load_file: RefCell<LoadFile<'a>>,
    /// The contents of the buffers that have a URI, by buffer index.
    loaded: Vec<OnceCell<Vec<u8>>>,
    bytes_left: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(root: Json<'_>, binary: &'a [u8], load_file: LoadFile<'a>) -> Result<Self> {
        let loaded = vec![OnceCell::new(); root.list::<Json>("buffers")?.len()];
        Ok(Self { binary, load_file: RefCell::new(load_file), loaded, bytes_left: Cell::new(MAX_BUFFERS) })
    }

    /// The bytes of a buffer view.
    pub fn view(&self, view: Json<'_>) -> Result<&[u8]> {
        let bytes = self.plain_view(view);
        // A compressed view may also have plain data to fall back on.
        match extensions::MESHOPT.into_iter().find(|name| extensions::find(view, name).is_some()) {
            Some(name) => bytes.map_err(|_| extensions::unsupported(name)),
            None => bytes,
        }
    }

    fn plain_view(&self, view: Json<'_>) -> Result<&[u8]> {
        let buffer = self.buffer(view.required("buffer")?)?;
        let offset: usize = view.optional("byteOffset")?.unwrap_or(0);
        let length: usize = view.required("byteLength")?;
        let bytes = buffer.get(offset..).and_then(|rest| rest.get(..length));
        bytes.ok_or_else(|| view.error("runs past the end of its buffer"))
    }

    fn buffer(&self, index: Json<'_>) -> Result<&[u8]> {
        let buffer = index.resolve("buffers")?;
        let Some(uri) = buffer.optional("uri")? else {
            // Only the first buffer can be the binary chunk.
            return if index.parse::<usize>()? == 0 { Ok(self.binary) } else { Err(buffer.error("has no `uri`")) };
        };
        let cache = &self.loaded[index.parse::<usize>()?];
        if let Some(contents) = cache.get() {
            return Ok(contents);
        }
        let length = buffer.required("byteLength")?;
        self.bytes_left.set(self.bytes_left.get().checked_sub(length).ok_or(GltfError::TooLarge)?);
        match self.load(uri, length) {
            Ok(contents) => Ok(cache.get_or_init(|| contents)),
            Err(reason) => Err(GltfError::Buffer { uri: text::excerpt(uri.as_bytes()), reason }),
        }
    }

    fn load(&self, uri: &str, length: usize) -> Result<Vec<u8>, String> {
        if let Some((_, encoded)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            return BASE64.decode(encoded).map_err(|error| error.to_string());
        }
        let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if path.starts_with('/') || path.contains(':') {
            return Err("only a relative path is followed".into());
        }
        self.load_file.borrow_mut()(&path, length)
    }
}
