//! Making the files that the page offers for download.

use js_sys::{Array, Object};
use kcol::Name;
use kcol::author::{self, BuildOptions, Built, FixOptions, Fixed, Kmp};
use kcol_source::Labels;
use wasm_bindgen::prelude::*;

use super::track::Track;
use crate::author::{library_options, report};
use crate::js::{Result, array, object};
use crate::source::Source;

/// Builds `source` and mends it, as `kcol build --fix` does, and packs it into `track` along with `kmp`.
///
/// A KCL that needs only mending gets `kcol fix` instead, which also tells what findings that adds.
#[wasm_bindgen(js_name = buildCourse, unchecked_return_type = "BuiltCourse")]
pub fn build_course(
    source: &Source,
    #[wasm_bindgen(unchecked_param_type = "BuildOptions")] options: Object,
    track: Option<Track>,
    kmp: Option<Vec<u8>>,
) -> Result<Object> {
    let source = &source.0;
    let mut cures: FixOptions = library_options(Some(options.clone()))?;
    cures.kmp = kmp.as_deref().map(Kmp::from_bytes).transpose()?;
    let mut options: BuildOptions = library_options(Some(options))?;
    if let Some(track) = &track {
        options.match_archive(&track.archive, source);
    }
    let (built, added) = if keeps_kcl(&options, source) {
        let Fixed { mut built, added, warnings, .. } = author::fix(source, &cures)?;
        built.warnings = warnings;
        (built, added)
    } else {
        options.fix = Some(cures);
        (author::build(source, &options)?, Vec::new())
    };
    let files = object! {
        bytes: built.bytes().to_vec(),
        prismCount: built.prism_count(),
        nameIndices: name_indices(source, &built),
        archive: track.map(|track| track.pack(&built, kmp.as_deref())).transpose()?,
        added: array(added.iter().map(|finding| finding.kind.to_string())),
    };
    Ok(Object::assign(&report(&built)?, files.unchecked_ref()))
}

/// Each new prism's index among the names of `source`, which a KCL cannot store. It is empty if there are none.
fn name_indices(source: &kcol::Source, built: &Built) -> Vec<u32> {
    let of_triangles = &Labels::of(source).name_indices;
    built.source_indices().iter().filter_map(|&triangle| of_triangles.get(triangle as usize).copied()).collect()
}

/// Whether `source` is a KCL, and `options` ask for the same game and the same header.
fn keeps_kcl(options: &BuildOptions, source: &kcol::Source) -> bool {
    let mut plain = BuildOptions::default();
    plain.dialect = options.dialect.and(source.game());
    source.game().is_some() && *options == plain
}

/// The attribute that each of a model's names was given.
#[wasm_bindgen(js_name = attributesOfNames, unchecked_return_type = "NameData[]")]
pub fn attributes_of_names(source: &Source) -> Array {
    let describe = |name: &Name| {
        object! { label: name.label(), triangles: name.triangles, attribute: name.attribute, rule: &name.rule }
    };
    array(source.0.names().iter().map(describe))
}
