//! Assigns attributes to a model's triangles by their names, and remaps a KCL's attributes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use kcol_core::abridged;
use kcol_format::Kcl;
use kcol_format::flags::{Flag, FlagFile, Match};
use kcol_format::named::NamedTriangles;

use crate::names::NO_MATCH;
use crate::naming::{Choice, Chooser, Claim};
use crate::{Content, Error, Labels, Name, OpenOptions, Provenance, Remap, Result, Source};

/// The most names that one warning lists.
const MAX_SHOWN: usize = 5;

/// A flag file, and where it came from.
pub(crate) struct Flags {
    file: FlagFile,
    path: PathBuf,
}

impl Flags {
    pub fn decode(bytes: &[u8], path: PathBuf) -> Result<Self> {
        let file = FlagFile::read(bytes).map_err(|error| Error::bad_file(error).in_file(&*path))?;
        Ok(Self { file, path })
    }

    fn warnings(&self) -> impl Iterator<Item = String> + '_ {
        self.file.warnings.iter().map(|warning| format!("{}: {warning}", crate::printable(&self.path)))
    }
}

/// The source for a model, with the attributes that its names and `flags` give.
pub(crate) fn from_names(model: NamedTriangles, flags: Option<Flags>, options: &OpenOptions) -> Result<Source> {
    let chooser = Chooser::new(&model, flags.as_ref().map(|flags| &flags.file), options.prefer);
    let choices: Vec<_> = model.parts.iter().map(|part| chooser.choose(part)).collect();
    if options.skip_unflagged && choices.iter().all(Option::is_none) {
        return Err(Error::bad_file(
            "no name gives an attribute, so leaving out the faces with none leaves nothing; end the names as in \
             `road_F0060`, or give a flag file",
        ));
    }
    let wii_types = choices.iter().flatten().any(|choice| choice.winner.is_wii && choice.winner.flag != Flag::Drop);
    let has_stray_wii_names = flags.is_none() && are_wii_names_stray(&model, &choices);
    let (names, mut name_indices) = name_triangles(&model, &choices, options);
    let doubts = [disagreement_warning(&choices), inside_warning(&choices)];

    let NamedTriangles { mut corners, mut is_double_sided, mut warnings, .. } = model;
    let attribute_of = |&name: &u32| names[name as usize].attribute;
    let attributes = name_indices.iter().filter_map(attribute_of).collect();
    let mut kept = name_indices.iter().map(attribute_of);
    let mut also_kept = kept.clone();
    is_double_sided.retain(|_| also_kept.next().flatten().is_some());
    corners.retain(|_| kept.next().flatten().is_some());
    name_indices.retain(|name| attribute_of(name).is_some());

    warnings.extend(flags.iter().flat_map(Flags::warnings));
    // A model with no attributes at all is ordinary, so warn only if some names have one and others do not.
    if !options.skip_unflagged && (flags.is_some() || names.iter().any(Name::is_matched)) {
        warnings.extend(unmatched_warning(&names));
    }
    warnings.extend(doubts.into_iter().flatten());
    let source = Source::new(Content::Triangles { corners, attributes });
    let labels = Labels {
        names: names.into(),
        name_indices: name_indices.into(),
        is_double_sided: is_double_sided.into(),
        has_stray_wii_names,
    };
    Ok(Source { wii_types, labels, warnings, ..source })
}

/// Whether the names that have Wii types are too few to show that the model is a track. A game's level can have a
/// material such as `Bldg_F1012`.
fn are_wii_names_stray(model: &NamedTriangles, choices: &[Option<Choice<'_>>]) -> bool {
    let wii: HashSet<&str> =
        choices.iter().flatten().filter(|choice| choice.winner.is_wii).map(|choice| choice.winner.name).collect();
    let unmatched = model.parts.iter().zip(choices).filter(|(_, choice)| choice.is_none());
    let plain: HashSet<&str> =
        unmatched.map(|(part, _)| if part.material.is_empty() { &*part.group } else { &part.material }).collect();
    !plain.is_empty() && wii.len() < plain.len().max(2)
}

/// The names to report, and each triangle's index among them. Parts that differ only in their parents share one.
fn name_triangles(
    model: &NamedTriangles,
    choices: &[Option<Choice<'_>>],
    options: &OpenOptions,
) -> (Vec<Name>, Vec<u32>) {
    let mut names = Vec::new();
    let mut indices = HashMap::new();
    let mut index_of_part = Vec::new();
    for (part, choice) in model.parts.iter().zip(choices) {
        let (attribute, rule) = match choice {
            Some(choice) => (attribute(choice.winner.flag), choice.winner.rule()),
            None => ((!options.skip_unflagged).then_some(0), NO_MATCH),
        };
        index_of_part.push(*indices.entry((&part.group, &part.material, attribute, rule)).or_insert_with(|| {
            names.push(Name {
                group: part.group.clone(),
                material: part.material.clone(),
                triangles: 0,
                attribute,
                rule: rule.to_owned(),
            });
            names.len() as u32 - 1
        }));
    }
    let name_indices: Vec<u32> = model.part_of.iter().map(|&part| index_of_part[part as usize]).collect();
    name_indices.iter().for_each(|&name| names[name as usize].triangles += 1);
    (names, name_indices)
}

fn disagreement_warning(choices: &[Option<Choice<'_>>]) -> Option<String> {
    let pairs: Vec<_> = choices.iter().flatten().filter_map(|choice| Some((choice.winner, choice.loser?))).collect();
    let cases = pairs.iter().map(|(winner, loser)| match winner.name == loser.name {
        true => format!("{} also has the number {}", describe(winner), value(loser)),
        false => format!("{} wins over {}", describe(winner), describe(loser)),
    });
    let can_prefer = pairs.iter().any(|(winner, loser)| winner.is_material() != loser.is_material());
    let option = if can_prefer { ", or prefer the group or the material (--prefer)" } else { "" };
    (!pairs.is_empty())
        .then(|| format!("names disagree: {}; correct the one that is wrong{option}", abridged(cases, MAX_SHOWN)))
}

fn inside_warning(choices: &[Option<Choice<'_>>]) -> Option<String> {
    let winners = choices.iter().flatten().map(|choice| choice.winner);
    let inside: Vec<_> = winners.filter(|winner| winner.entry == Some(Match::Inside)).collect();
    (!inside.is_empty()).then(|| {
        format!(
            "a pattern matches only inside the name of {}; anchor it with `^` and `$`, or put `*` at its ends if that is meant",
            abridged(inside.iter().map(describe), MAX_SHOWN)
        )
    })
}

fn describe(claim: &Claim<'_>) -> String {
    let kind = if claim.is_material() { "material" } else { "group" };
    let origin = if claim.entry.is_some() { " by the flag file" } else { "" };
    format!("{kind} `{}` ({}{origin})", claim.name, value(claim))
}

fn value(claim: &Claim<'_>) -> String {
    attribute(claim.flag).map_or("dropped".to_owned(), |attribute| format!("{attribute:#06X}"))
}

fn attribute(flag: Flag) -> Option<u16> {
    match flag {
        Flag::Attribute(attribute) => Some(attribute),
        Flag::Drop => None,
    }
}

fn unmatched_warning(names: &[Name]) -> Option<String> {
    let unmatched: Vec<&Name> = names.iter().filter(|name| !name.is_matched()).collect();
    let describe = |name: &&Name| match (name.group.as_str(), name.material.as_str()) {
        ("", "") => "faces with no name".to_owned(),
        (group, "") => format!("group `{group}`"),
        ("", material) => format!("material `{material}`"),
        (group, material) => format!("material `{material}` in group `{group}`"),
    };
    let triangles: usize = unmatched.iter().map(|name| name.triangles).sum();
    (triangles > 0).then(|| {
        format!(
            "nothing gives an attribute to {}, so {triangles} triangle(s) get 0; end the name as in `road_F0060`, \
             list it in a flag file, or leave such faces out (--skip-unflagged)",
            abridged(unmatched.iter().map(describe), MAX_SHOWN)
        )
    })
}

/// The source for a KCL, with its attributes remapped by `flags`.
pub(crate) fn remapped(mut kcl: Kcl, flags: Option<Flags>) -> Source {
    let Some(flags) = flags else { return Source::new(Content::Kcl(kcl)) };
    let name_of = |old: u16, triangles: usize| {
        let entry = flags.file.for_attribute(old);
        let (attribute, rule) =
            entry.map_or((Some(old), NO_MATCH), |flag| (attribute(flag), "flag file, by attribute"));
        Name { group: format!("{old:#06X}"), material: String::new(), triangles, attribute, rule: rule.to_owned() }
    };
    let mut prisms_of: BTreeMap<u16, Vec<u32>> = BTreeMap::new();
    kcl.prisms().zip(0..).for_each(|(prism, index)| prisms_of.entry(prism.attribute).or_default().push(index));
    let names: BTreeMap<u16, Name> = prisms_of.iter().map(|(&old, prisms)| (old, name_of(old, prisms.len()))).collect();
    let copies = kcl.copies();
    let remaps = prisms_of.into_iter().map(|(old, prisms)| {
        let (copies, prisms) = prisms.into_iter().partition(|prism| copies.binary_search(prism).is_ok());
        Remap { old, new: names[&old].attribute, prisms, copies }
    });
    let remaps = remaps.filter(|remap| remap.new != Some(remap.old)).collect();
    for model in &mut kcl.models {
        model.retain_prisms(|prism| names[&prism.attribute].attribute.is_some());
        for prism in &mut model.prisms {
            prism.attribute = names[&prism.attribute].attribute.unwrap_or(prism.attribute);
        }
    }
    let mut warnings: Vec<String> = flags.warnings().collect();
    if names.values().all(|name| !name.is_matched()) {
        let path = crate::printable(&flags.path);
        warnings.push(format!("{path} names none of this KCL's attributes; write its entries as `0x000C = 0x0001`"));
    }
    let provenance = Provenance { remaps, ..Provenance::default() };
    let labels = Labels { names: names.into_values().collect(), ..Labels::default() };
    Source { labels, provenance, warnings, ..Source::new(Content::Kcl(kcl)) }
}
