//! Mends a KCL, and leaves the rest of it as it was.

mod draft;
mod options;

use std::collections::HashSet;

use draft::Draft;
use kcol_core::attribute::SOFT;
use kcol_core::{Error, Result, Vec3};
use kcol_game::GameMesh;
use kcol_source::{Content, Provenance, Source, kcl_of};
pub use options::{AttributeEdit, BeanCure, FixOptions, HorizontalWallCure};
use serde::Serialize;

use crate::build::build_without;
use crate::play::{bean_corners, faces, is_for_wii};
use crate::{BuildOptions, Built, CheckOptions, CheckReport, Finding, FindingKind, FixChange};
use crate::{change, check, strays, triangles};

const DROPPED_STRAYS: &str = "dropped strays";

/// The bits of an attribute that choose its lighting.
const LIGHT: u16 = 0x0700;

/// A mended KCL, and a report of what was done.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fixed {
    /// The new file, in the source's dialect.
    pub built: Built,
    /// What was changed, in order. Every other prism has the bits that it had, and prisms keep their order.
    pub changes: Vec<FixChange>,
    /// What [`check`] finds in the new file.
    pub report: CheckReport,
    /// The findings of `report` that the source did not have. A phantom counts only if a kart meets it, and its prism
    /// had none.
    pub added: Vec<Finding>,
    /// What the author should know, a sentence each.
    pub warnings: Vec<String>,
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
/// If the source is a model, if an option is not valid, if a KCL in an archive would be moved, if no prism would be
/// left, or if a stray prism makes the course too large and is not to be dropped.
pub fn fix(source: &Source, options: &FixOptions) -> Result<Fixed> {
    check_move(source, options)?;
    let Mended { mut built, result, mut warnings } = mend(source, options, BuildOptions::default().leaf_size, None)?;
    built.changes = change::since_file(source, built.changes);
    built.origin.inputs.extend(options.kmp.as_ref().and_then(|kmp| kmp.file()).map(Into::into));

    let play = CheckOptions { kmp: options.kmp.clone(), ..CheckOptions::default() };
    let report = check(&result, &play)?;
    // An octree that is too large to check is one of the things that a fix mends.
    let added = added_findings(check(source, &play).ok(), &report, &built.numbers);
    warnings.extend(built.warnings.iter().chain(&report.warnings).cloned());
    Ok(Fixed { changes: built.changes.clone(), built, report, added, warnings })
}

/// Builds a KCL, and then makes the changes that [`fix`] would. They are numbered as in `source`.
pub(crate) fn build_and_fix(source: &Source, build_options: &BuildOptions, options: &FixOptions) -> Result<Built> {
    check_move(source, options)?;
    // A stray may keep the first build from succeeding, so it cannot wait for the fix.
    let strays = if options.drop_slivers { strays::find(source, build_options.scale) } else { Vec::new() };
    let built = build_without(source, build_options, &strays);
    let mut built = built.map_err(|error| match options.drop_slivers {
        true => error,
        false => strays::blame(error, source, build_options.scale),
    })?;
    let kcl = Content::Kcl(built.decode()?).built_from(source, built.game());
    let mut as_built = built.clone();
    as_built.numbers = (0..built.prism_count() as u32).collect();
    as_built.changes.clear();
    let Mended { built: mended, warnings, .. } = mend(&kcl, options, build_options.leaf_size, Some(as_built))?;

    let mut changes = Vec::from_iter(FixChange::of(DROPPED_STRAYS, strays));
    changes.append(&mut built.changes);
    changes.extend(mended.changes.into_iter().map(|change| change.renumbered(&built.numbers)));
    built.changes = changes;
    built.numbers = mended.numbers.iter().map(|&prism| built.numbers[prism as usize]).collect();
    built.bytes = mended.bytes;
    built.models = mended.models;
    built.warnings.extend(warnings);
    Ok(built)
}

fn check_move(source: &Source, options: &FixOptions) -> Result<()> {
    if options.translation != [0.0; 3] && Provenance::of(source).archive.is_some() {
        let message = "only a bare KCL can be moved, since the archive's model and KMP would stay behind; \
                       take the KCL out with `kcol fix ARCHIVE -o course.kcl`";
        return Err(Error::bad_input(message).in_file(source.path()));
    }
    Ok(())
}

/// A KCL with all its changes made.
struct Mended {
    /// Its prisms and its changes are numbered as in the source.
    built: Built,
    /// What it reads back as.
    result: Source,
    warnings: Vec<String>,
}

/// A source that has just been built comes with `as_built`, and needs no new octree until it is changed.
fn mend(source: &Source, options: &FixOptions, leaf_size: usize, as_built: Option<Built>) -> Result<Mended> {
    let refuse = |message: &str| Error::bad_input(message).in_file(source.path());
    let kcl = kcl_of(source).ok_or_else(|| refuse("this is a model; build it with `kcol build --fix`"))?;
    options.validate(is_for_wii(source)).map_err(|error| error.in_file(source.path()))?;

    let mut draft = Draft::new(source, kcl);
    let warnings = edit(&mut draft, options);
    if draft.numbers.is_empty() {
        return Err(refuse("every prism would be dropped; check the course's scale, or drop less"));
    }
    // Bean corners come last, since the other changes can make them, and a hole in the old octree can hide one.
    let (mut built, mut result) = match as_built {
        Some(built) if draft.changes.is_empty() => (built, source.clone()),
        _ => draft.build(leaf_size)?,
    };
    let cures: &[BeanCure] = match options.bean_corners {
        BeanCure::Soften if is_for_wii(source) => &[BeanCure::Soften],
        BeanCure::Lower => &[BeanCure::Lower, BeanCure::Soften],
        _ => &[],
    };
    let distance = options.lower_by;
    for cure in cures {
        let walls = bean_corners::walls(&crate::track_mesh(&result), &GameMesh::new(&result)?);
        match cure {
            _ if walls.is_empty() => break,
            BeanCure::Lower => {
                draft.translate(&walls, format!("lowered bean corners by {distance}"), Vec3::NEG_Y * distance)
            }
            _ => draft.edit_attributes(&walls, "softened bean corners".to_owned(), |attribute| attribute | SOFT),
        }
        (built, result) = draft.build(leaf_size)?;
    }

    let Draft { numbers, mut changes, .. } = draft;
    changes.extend(built.changes.into_iter().map(|change| change.renumbered(&numbers)));
    built.changes = changes;
    built.numbers.iter_mut().for_each(|number| *number = numbers[*number as usize]);
    Ok(Mended { built, result, warnings })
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
        draft.remove(&strays::find(&draft.source(), 1.0), DROPPED_STRAYS);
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
fn added_findings(before: Option<CheckReport>, after: &CheckReport, numbers: &[u32]) -> Vec<Finding> {
    // A fault in the KMP is known by its message, since its prism is only the nearest floor.
    let identity = |finding: &Finding, prism: Option<u32>| match finding.kind {
        kind if kind.is_in_kmp() => (kind, None, finding.message.clone()),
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
        let identity = identity(finding, numbers.get(finding.prism as usize).copied());
        match finding.kind {
            // A phantom comes from a triangle's shape, which no fix changes. The octree decides only how far out it is
            // found, so any new octree shows some and hides others, and tries a kart at other points of the rest.
            FindingKind::Phantom => is_reachable && !known.contains(&(identity, false)),
            _ => !known.contains(&(identity, is_reachable)),
        }
    };
    all.filter(is_new).map(|(finding, _)| finding.clone()).collect()
}
