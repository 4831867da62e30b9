//! What a build tells the author, a sentence each.

use std::collections::BTreeSet;

use kcol_encode::{Assembly, tolerances};
use kcol_source::{Dialect, Name, Source, kcl_of};

use crate::loading::{self, MAX_MODEL_DEPTH};
use crate::metres::in_metres;
use crate::{BuildOptions, list_of, rows, strays};

pub(crate) fn of_build(assembly: &Assembly, source: &Source, options: &BuildOptions) -> Vec<String> {
    let warnings = [
        no_attributes(source),
        types_for_rows(assembly, source),
        degenerate(assembly, source),
        needles(assembly),
        moved_corners(assembly, source, options),
        switched_off(assembly),
        deep_models(assembly),
        kept_strays(assembly, source, options),
        unscaled_metres(assembly, source, options),
    ];
    warnings.into_iter().flatten().collect()
}

/// Reading a model warns of this only where some name has an attribute, since queries can do without.
fn no_attributes(source: &Source) -> Option<String> {
    let is_plain_model = kcl_of(source).is_none() && !source.has_wii_types();
    (is_plain_model && !source.names().is_empty() && !source.names().iter().any(Name::is_matched)).then(|| {
        "no name gives an attribute, so every triangle has 0; end each material's name in _Fxxxx, or give a flag file"
            .to_owned()
    })
}

/// An archive refuses these, but cannot tell them from rows once they are in a file of its game's dialect.
fn types_for_rows(Assembly { game, .. }: &Assembly, source: &Source) -> Option<String> {
    (rows::are_used_by(*game) && rows::keeps_wii_types(source)).then(|| rows::mismatch("a table"))
}

fn degenerate(Assembly { degenerate, .. }: &Assembly, source: &Source) -> Option<String> {
    (!degenerate.is_empty()).then(|| match kcl_of(source) {
        Some(_) => format!("left {} out of the octree's lists", list_of("degenerate prism", degenerate)),
        None => format!("dropped {}; `kcol check` on the model says where", list_of("degenerate triangle", degenerate)),
    })
}

fn needles(Assembly { kcl, needles, .. }: &Assembly) -> Option<String> {
    (!needles.is_empty()).then(|| {
        let which = list_of("needle", needles);
        format!("{} cannot store the corners of {which} exactly; use wider triangles there", kcl.dialect)
    })
}

fn moved_corners(Assembly { tolerance, .. }: &Assembly, source: &Source, options: &BuildOptions) -> Option<String> {
    (*tolerance > tolerances(options.tolerance, kcl_of(source).is_some())[0]).then(|| {
        format!(
            "corners have moved by up to {tolerance}, so that the normals fit; simplify the model to keep them in place"
        )
    })
}

fn switched_off(Assembly { kcl, game, numbers, .. }: &Assembly) -> Option<String> {
    let title = loading::game_that_switches_off(*game)?;
    // A triangle on a border has a prism in each model.
    let triangles: BTreeSet<u32> =
        loading::switched_off(kcl, *game).iter().map(|&(prism, _)| numbers[prism as usize]).collect();
    (!triangles.is_empty()).then(|| {
        format!(
            "{title} switches off {} on loading, so things pass through there; cut them shorter, until no angle is \
             under 1 degree",
            list_of("thin triangle", &Vec::from_iter(triangles))
        )
    })
}

fn deep_models(Assembly { kcl, game, .. }: &Assembly) -> Option<String> {
    let deepest = loading::deep_models(kcl, *game).into_iter().max_by_key(|model| model.depth)?;
    Some(format!(
        "models are nested {} levels deep near {}, and karts may fall through beyond {MAX_MODEL_DEPTH}; simplify the \
         model there, or remove geometry that is far from the course",
        deepest.depth, deepest.prism.corner
    ))
}

fn kept_strays(Assembly { numbers, .. }: &Assembly, source: &Source, options: &BuildOptions) -> Option<String> {
    let mut strays = strays::find(source, options.scale);
    if !strays.is_empty() {
        let kept: BTreeSet<&u32> = numbers.iter().collect();
        strays.retain(|stray| kept.contains(stray));
    }
    strays::describe(source, &strays)
}

/// An author who gives a scale or a radius has thought about units.
fn unscaled_metres(Assembly { game, .. }: &Assembly, source: &Source, options: &BuildOptions) -> Option<String> {
    let has_wii_units = *game == Dialect::Wii && options.scale == 1.0 && options.radius.is_none();
    has_wii_units.then(|| in_metres(source, "build")).flatten()
}
