//! Checking a course for play.

use std::path::Path;

use js_sys::{Array, Object};
use kcol::author::{self, CheckOptions, FindingKind, Mark};
use wasm_bindgen::prelude::*;

use super::course::Course;
use crate::author::report;
use crate::js::{Result, array};

#[wasm_bindgen]
impl Course {
    /// What `kcol check` finds, given a file of marks.
    #[wasm_bindgen(unchecked_return_type = "CheckReport")]
    pub fn check(&self, marks: &[u8]) -> Result<Object> {
        let mut options = CheckOptions::default();
        options.kmp = self.kmp.clone();
        options.intended = Some(Mark::from_bytes(marks)?);
        report(&author::check(&self.source, &options)?)
    }
}

/// Fails if the file `name` is not one of marks.
#[wasm_bindgen(js_name = validateMarks)]
pub fn validate_marks(name: &str, bytes: &[u8]) -> Result<()> {
    Mark::from_bytes(bytes).map_err(|error| error.in_file(Path::new(name)))?;
    Ok(())
}

/// The kinds of finding that are faults of the KMP, and whose prism is only the nearest floor.
#[wasm_bindgen(js_name = kindsInKmp, unchecked_return_type = "string[]")]
pub fn kinds_in_kmp() -> Array {
    array(FindingKind::ALL.iter().filter(|kind| kind.is_in_kmp()).map(FindingKind::to_string))
}
