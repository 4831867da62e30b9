//! Mends a KCL, and leaves the rest of it as it was.

mod draft;
mod options;

use std::collections::HashSet;
use std::fmt;

use draft::Draft;
use kcol_math::Vec3;
use kcol_query::{GameMesh, Mesh};
use kcol_source::{Error, Result, Source};
pub use options::{AttributeEdit, BeanCure, FixOptions, HorizontalWallCure};

use crate::play::course::SOFT;
use crate::play::{bean_corners, faces, is_for_wii};
use crate::{Built, Finding, FindingKind, PlayOptions, PlayReport, check_play, list_of, triangles};

/// The bits of an attribute that choose its lighting.
const LIGHT: u16 = 0x0700;

/// A mended KCL, and a report of what was done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// The new file, in the source's dialect.
    pub built: Built,
    /// What was changed, in order. Every other prism has the bits that it had, and prisms keep their order.
    pub changes: Vec<FixChange>,
    /// What [`check_play`] finds in the new file.
    pub report: PlayReport,
    /// The findings of `report` that the source did not have.
    pub added: Vec<Finding>,
    /// What the author should know, a sentence each.
    pub warnings: Vec<String>,
}

/// One thing that [`fix`] did to some prisms. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FixChange {
    /// What was done, such as `softened bean corners`.
    pub action: String,
    /// The prisms, by their indices in the source.
    pub prisms: Vec<u32>,
}

impl fmt::Display for FixChange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.action, list_of("prism", &self.prisms))
    }
}

/// Rebuilds a KCL's octree, softens its bean corners, makes the other changes that `options` ask for, and checks it.
///
/// ```no_run
/// use kcol::{Source, author};
///
/// let fixed = author::fix(&Source::open("course.kcl")?, &author::FixOptions::default())?;
/// fixed.changes.iter().for_each(|change| println!("{change}"));
/// fixed.built.save("fixed.kcl")?;
/// # Ok::<(), kcol::Error>(())
/// ```
///
/// # Errors
///
/// If the source is a model, if an option is not valid, if a KCL in an archive would be moved, or if no prism would be
/// left.
pub fn fix(source: &Source, options: &FixOptions) -> Result<Fixed> {
    let refuse = |message: &str| Error::bad_input(message).in_file(source.path());
    let kcl = source.kcl().ok_or_else(|| refuse("this is a model; build it with `kcol build`, and fix the result"))?;
    options.validate(is_for_wii(source)).map_err(|error| error.in_file(source.path()))?;
    if options.translation != [0.0; 3] && source.archive_origin().is_archive() {
        return Err(refuse(
            "only a bare KCL can be moved, since the archive's model and KMP would stay behind; \
             take the KCL out with `kcol fix ARCHIVE -o course.kcl`",
        ));
    }

    let mut draft = Draft::new(source, kcl);
    let mut warnings = edit(&mut draft, options);
    if draft.numbers.is_empty() {
        return Err(refuse("every prism would be dropped; check the course's scale, or drop less"));
    }
    // Bean corners come last, since the other changes can make them, and a hole in the old octree can hide one.
    let (mut built, mut result) = draft.build()?;
    let cures = match options.bean_corners {
        BeanCure::Soften if is_for_wii(source) => vec![BeanCure::Soften],
        lower @ BeanCure::Lower(_) => vec![lower, BeanCure::Soften],
        _ => Vec::new(),
    };
    for cure in cures {
        let walls = bean_corners::walls(&Mesh::new(&result), &GameMesh::new(&result)?);
        match cure {
            _ if walls.is_empty() => break,
            BeanCure::Lower(distance) => {
                draft.translate(&walls, format!("lowered bean corners by {distance}"), Vec3::NEG_Y * distance)
            }
            _ => draft.edit_attributes(&walls, "softened bean corners".to_owned(), |attribute| attribute | SOFT),
        }
        (built, result) = draft.build()?;
    }

    if let Some(kmp) = &options.kmp {
        built.inputs.extend(kmp.inputs());
    }

    let play = PlayOptions { kmp: options.kmp.clone(), ..PlayOptions::default() };
    let report = check_play(&result, &play)?;
    // An octree that is too large to check is one of the things that a fix mends.
    let added = added_findings(check_play(source, &play).ok(), &report, &draft.numbers);
    warnings.extend(report.warnings.iter().cloned());
    Ok(Fixed { built, changes: draft.changes, report, added, warnings })
}

/// Makes every change but the cure of bean corners, and gives its warnings.
fn edit(draft: &mut Draft<'_>, options: &FixOptions) -> Vec<String> {
    let mut warnings = Vec::new();
    for edit @ AttributeEdit { set, clear, .. } in &options.edits {
        let prisms = draft.select(|_, face| edit.applies_to(face));
        if prisms.is_empty() {
            warnings.push("no prism has those types within that region, so no bit was set or cleared".to_owned());
        }
        let parts = [("cleared", clear), ("set", set)].into_iter().filter(|(_, bits)| **bits != 0);
        let action = parts.map(|(verb, bits)| format!("{verb} {bits:#06X}")).collect::<Vec<_>>().join(" and ");
        draft.edit_attributes(&prisms, action, |attribute| attribute & !clear | set);
    }
    if options.translation != [0.0; 3] {
        let [x, y, z] = options.translation;
        let all: Vec<u32> = (0..draft.numbers.len() as u32).collect();
        draft.translate(&all, format!("moved by {x},{y},{z}"), options.translation.into());
        warnings.push(format!("only the collision has moved; move the course's model and its KMP by {x},{y},{z} too"));
    }
    if options.drop_slivers {
        let mesh = draft.mesh();
        let is_sliver = |&prism: &u32| mesh.face(prism).is_none_or(|face| faces::is_sliver(&face));
        draft.remove(&(0..mesh.prism_count() as u32).filter(is_sliver).collect::<Vec<_>>(), "dropped slivers");
    }
    if options.drop_undersides {
        draft
            .remove(&draft.select(|mesh, face| triangles::face_down_road(mesh, *face).is_some()), "dropped undersides");
    }
    let horizontal_walls = |draft: &Draft<'_>| draft.select(|_, face| faces::is_horizontal_wall(face));
    match options.horizontal_walls {
        HorizontalWallCure::Keep => {}
        HorizontalWallCure::Drop => draft.remove(&horizontal_walls(draft), "dropped horizontal walls"),
        HorizontalWallCure::Road => {
            draft.edit_attributes(&horizontal_walls(draft), "made horizontal walls road".to_owned(), |attribute| {
                attribute & LIGHT
            });
        }
    }
    warnings
}

/// The findings that are new, or that a kart can newly reach. `numbers` has each prism's index in the source.
fn added_findings(before: Option<PlayReport>, after: &PlayReport, numbers: &[u32]) -> Vec<Finding> {
    // A fault in the KMP is known by its message, since its prism is only the nearest floor.
    let identity = |finding: &Finding, prism: Option<u32>| match finding.kind {
        FindingKind::NoFloor | FindingKind::MissingTarget => (finding.kind, None, finding.message.clone()),
        kind => (kind, prism, String::new()),
    };
    let mut known = HashSet::new();
    for place in before.iter().flat_map(|report| &report.places) {
        for identity in place.findings.iter().map(|finding| identity(finding, Some(finding.prism))) {
            known.extend([(identity.clone(), place.is_reachable), (identity, false)]);
        }
    }
    let all = after.places.iter().flat_map(|place| place.findings.iter().map(|finding| (finding, place.is_reachable)));
    let is_new = |&(finding, is_reachable): &(&Finding, bool)| {
        !known.contains(&(identity(finding, numbers.get(finding.prism as usize).copied()), is_reachable))
    };
    all.filter(is_new).map(|(finding, _)| finding.clone()).collect()
}
