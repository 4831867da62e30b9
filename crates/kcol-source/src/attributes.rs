//! Assigns attributes to a model's triangles by their names, and remaps a KCL's attributes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use kcol_format::Kcl;
use kcol_format::flags::{Embedded, Flag, FlagFile};
use kcol_format::named::{NamedTriangles, Part};

use crate::{Content, Error, Name, NameRule, Result, Source};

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
pub(crate) fn from_names(model: NamedTriangles, flags: Option<Flags>) -> Source {
    let NamedTriangles { mut corners, part_of, parts, mut warnings } = model;
    let (mut names, is_wii): (Vec<Name>, Vec<bool>) =
        parts.into_iter().map(|part| match_name(part, flags.as_ref())).unzip();
    part_of.iter().for_each(|&part| names[part as usize].triangles += 1);

    let attribute_of = |&part: &u32| names[part as usize].attribute;
    let attributes = part_of.iter().filter_map(attribute_of).collect();
    let mut kept = part_of.iter().map(attribute_of);
    corners.retain(|_| kept.next().flatten().is_some());
    let name_indices = part_of.iter().copied().filter(|part| attribute_of(part).is_some()).collect();

    warnings.extend(flags.iter().flat_map(Flags::warnings));
    // A model with no attributes at all is ordinary, so warn only if some names have one and others do not.
    if flags.is_some() || names.iter().any(|name| name.rule != NameRule::Unmatched) {
        warnings.extend(unmatched_warning(&names));
    }
    let source = Source::new(Content::Triangles { corners, attributes });
    Source { wii_types: is_wii.contains(&true), names: names.into(), name_indices, warnings, ..source }
}

/// The attribute for `part`'s names, and whether that is one of Mario Kart Wii's attributes.
fn match_name(part: Part, flags: Option<&Flags>) -> (Name, bool) {
    let entry = |name: &str, rule| Some((attribute(flags?.file.for_name(name)?), rule, true));
    let suffix = |name: &str, rule| Embedded::in_name(name).map(|found| (Some(found.attribute), rule, found.is_wii));
    let Part { group, material } = part;
    // An empty name matches no entry. The exception is a part with neither name, which a `*` entry can match.
    let (attribute, rule, is_wii) = None
        .or_else(|| entry(&group, NameRule::GroupEntry).filter(|_| !group.is_empty()))
        .or_else(|| entry(&material, NameRule::MaterialEntry).filter(|_| !material.is_empty() || group.is_empty()))
        .or_else(|| suffix(&material, NameRule::MaterialSuffix))
        .or_else(|| suffix(&group, NameRule::GroupSuffix))
        .unwrap_or((Some(0), NameRule::Unmatched, false));
    (Name { group, material, triangles: 0, attribute, rule }, is_wii && attribute.is_some())
}

fn attribute(flag: Flag) -> Option<u16> {
    match flag {
        Flag::Attribute(attribute) => Some(attribute),
        Flag::Drop => None,
    }
}

fn unmatched_warning(names: &[Name]) -> Option<String> {
    const MAX_SHOWN: usize = 5;
    let unmatched: Vec<&Name> = names.iter().filter(|name| name.rule == NameRule::Unmatched).collect();
    let describe = |name: &&Name| match (name.group.as_str(), name.material.as_str()) {
        ("", "") => "faces with no name".to_owned(),
        (group, "") => format!("group `{group}`"),
        ("", material) => format!("material `{material}`"),
        (group, material) => format!("material `{material}` in group `{group}`"),
    };
    let mut list: Vec<String> = unmatched.iter().take(MAX_SHOWN).map(describe).collect();
    list.extend((unmatched.len() > MAX_SHOWN).then(|| format!("and {} more", unmatched.len() - MAX_SHOWN)));
    let triangles: usize = unmatched.iter().map(|name| name.triangles).sum();
    (triangles > 0).then(|| {
        format!(
            "nothing gives an attribute to {}, so {triangles} triangle(s) get 0; end the name as in `road_F0060`, or \
             list it in a flag file",
            list.join(", ")
        )
    })
}

/// The source for a KCL, with its attributes remapped by `flags`.
pub(crate) fn remapped(mut kcl: Kcl, flags: Option<Flags>) -> Source {
    let Some(flags) = flags else { return Source::new(Content::Kcl(kcl)) };
    let name_of = |old: u16| {
        let entry = flags.file.for_attribute(old);
        let (attribute, rule) =
            entry.map_or((Some(old), NameRule::Unmatched), |flag| (attribute(flag), NameRule::GroupEntry));
        Name { group: format!("{old:#06X}"), material: String::new(), triangles: 0, attribute, rule }
    };
    let mut names = BTreeMap::new();
    for model in &mut kcl.models {
        for prism in &model.prisms {
            names.entry(prism.attribute).or_insert_with(|| name_of(prism.attribute)).triangles += 1;
        }
        model.retain_prisms(|prism| names[&prism.attribute].attribute.is_some());
        for prism in &mut model.prisms {
            prism.attribute = names[&prism.attribute].attribute.unwrap_or(prism.attribute);
        }
    }
    let mut warnings: Vec<String> = flags.warnings().collect();
    if names.values().all(|name| name.rule == NameRule::Unmatched) {
        let path = crate::printable(&flags.path);
        warnings.push(format!("{path} names none of this KCL's attributes; write its entries as `0x000C = 0x0001`"));
    }
    Source { names: names.into_values().collect(), warnings, ..Source::new(Content::Kcl(kcl)) }
}
