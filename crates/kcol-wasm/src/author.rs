//! Building and checking.

use js_sys::{Object, Reflect};
use kcol::author::{self, BuildOptions, CheckOptions, FixOptions, Kmp, Mark};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::js::{self, Result, object};
use crate::source::Source;

/// Reads the library's options from an object that names them in camel case. An undefined one keeps its default.
pub fn library_options<T: DeserializeOwned + Default>(options: Option<Object>) -> Result<T> {
    let snake_case = |key: &str| {
        let letter = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
        key.chars().flat_map(letter).collect()
    };
    js::options(options.map(|options| with_keys(&options, snake_case)))
}

/// One of the library's reports as an object, with its own fields in camel case.
pub fn report(report: &impl Serialize) -> Result<Object> {
    let camel_case = |key: &str| {
        let mut words = key.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        words.fold(first, |key, word| key + &word[..1].to_uppercase() + &word[1..])
    };
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);
    Ok(with_keys(report.serialize(&serializer)?.unchecked_ref(), camel_case))
}

/// A copy of `object` with its keys renamed, and without its null and undefined fields.
fn with_keys(object: &Object, rename: impl Fn(&str) -> String) -> Object {
    let copy = Object::new();
    for key in Object::keys(object) {
        if let Some(value) = Reflect::get(object, &key).ok().filter(|value| !value.is_null_or_undefined()) {
            let key = rename(&key.as_string().unwrap_or_default());
            Reflect::set(&copy, &key.into(), &value).expect("a new object takes any field");
        }
    }
    copy
}

/// The options that ask for a fix, even if they are its defaults.
#[derive(Default, Deserialize)]
struct FixRequest {
    fix: Option<bool>,
    bean_corners: Option<IgnoredAny>,
}

/// Builds a KCL from a model, or from another KCL. The bytes are searched for holes before they are returned.
#[wasm_bindgen(unchecked_return_type = "Built")]
pub fn build(
    source: &Source,
    #[wasm_bindgen(unchecked_optional_param_type = "BuildOptions")] options: Option<Object>,
) -> Result<Object> {
    let FixRequest { fix, bean_corners } = library_options(options.clone())?;
    let cures: FixOptions = library_options(options.clone())?;
    let mut options: BuildOptions = library_options(options)?;
    options.fix = (fix == Some(true) || bean_corners.is_some() || cures != FixOptions::default()).then_some(cures);
    let built = author::build(&source.0, &options)?;
    let file = object! { bytes: built.bytes().to_vec(), prismCount: built.prism_count() };
    Ok(Object::assign(&report(&built)?, file.unchecked_ref()))
}

#[derive(Default, Deserialize)]
struct CheckFiles {
    kmp: Option<Vec<u8>>,
    intended: Option<String>,
}

/// Finds the holes in a course, the faults in its triangles, and what else spoils a race, as `kcol check` does.
#[wasm_bindgen(unchecked_return_type = "CheckReport")]
pub fn check(
    source: &Source,
    #[wasm_bindgen(unchecked_optional_param_type = "CheckOptions")] options: Option<Object>,
) -> Result<Object> {
    let CheckFiles { kmp, intended } = js::options(options)?;
    let mut options = CheckOptions::default();
    options.kmp = kmp.map(|bytes| Kmp::from_bytes(&bytes)).transpose()?;
    options.intended = intended.map(|text| Mark::from_bytes(text.as_bytes())).transpose()?;
    report(&author::check(&source.0, &options)?)
}
