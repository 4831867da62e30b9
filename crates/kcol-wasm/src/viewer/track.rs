//! The archive that a course comes from, or goes into.

use js_sys::Array;
use kcol::author::{Archive, Built};
use kcol_format::archive::{self, ArchiveError, File};
use wasm_bindgen::prelude::*;

use crate::js::{Result, array};

/// An archive, with one of its KCLs chosen.
#[wasm_bindgen]
pub struct Track {
    pub(super) archive: Archive,
    name: String,
    kmp: Option<File>,
}

#[wasm_bindgen]
impl Track {
    /// Opens the archive `name`. With no `member`, it takes the KCL that stands out as the course.
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, bytes: &[u8], member: Option<String>) -> Result<Track> {
        let path = member.as_ref().map_or(name.clone(), |member| format!("{name}/{member}"));
        let archive = Archive::from_files(path, &[(&name, bytes)])?;
        let kmp = archive::unpack(bytes, &name, &member.unwrap_or_default())?.route;
        Ok(Self { archive, name, kmp })
    }

    /// The KCL's path in the archive. It is empty if the KCL is only compressed.
    #[wasm_bindgen(getter)]
    pub fn member(&self) -> String {
        self.archive.member().to_owned()
    }

    /// The path of its KMP, if it has one.
    #[wasm_bindgen(getter, js_name = kmpPath)]
    pub fn kmp_path(&self) -> Option<String> {
        self.kmp.as_ref().map(|kmp| kmp.path.clone())
    }

    /// The bytes of its KMP, if it has one.
    #[wasm_bindgen(unchecked_return_type = "Uint8Array<ArrayBuffer> | undefined")]
    pub fn kmp(&self) -> Option<Vec<u8>> {
        self.kmp.as_ref().map(|kmp| kmp.data.clone())
    }
}

impl Track {
    /// The archive with `built` in place of its KCL, and with `kmp` in place of its KMP if it has one.
    pub(super) fn pack(&self, built: &Built, kmp: Option<&[u8]>) -> Result<Vec<u8>> {
        let packed = built.pack_into(&self.archive)?;
        let (Some(old), Some(new)) = (&self.kmp, kmp) else { return Ok(packed) };
        Ok(archive::replace(&packed, &archive::unpack(&packed, &self.name, &old.path)?.location, new)?)
    }
}

/// Whether the file is compressed, or is an archive.
#[wasm_bindgen(js_name = isArchive)]
pub fn is_archive(bytes: &[u8]) -> bool {
    archive::is_packed(bytes)
}

/// The paths of the KCLs that can be chosen in an archive.
#[wasm_bindgen(js_name = kclsIn, unchecked_return_type = "string[]")]
pub fn kcls_in(bytes: &[u8]) -> Array {
    let choices_for = |wanted| match archive::unpack(bytes, "", wanted) {
        Err(ArchiveError::NotFound { choices, .. } | ArchiveError::Several(choices)) => choices,
        _ => Vec::new(),
    };
    // No path holds a NUL, so asking for one lists the archive's own KCLs. Only if it has none are those inside it wanted.
    let own = choices_for("\0");
    array(if own.is_empty() { choices_for("") } else { own })
}
