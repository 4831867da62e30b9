//! Counts a course's prisms by type, variant and attribute bit.

use std::collections::BTreeMap;

use kcol_core::Mask;
use kcol_core::attribute::{type_of, variant_of};
use kcol_source::{Content, Source};
use serde::Serialize;

/// The prisms of one type. Without Mario Kart Wii's types it is those of one attribute, and only they are counted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TypeCount {
    /// The type, or else the whole attribute.
    #[serde(rename = "type")]
    pub number: u16,
    /// The type's name.
    pub name: Option<&'static str>,
    /// The number of prisms, degenerate ones included.
    pub prisms: usize,
    /// The variants in use, in order. A variant is bits 5 to 7 of the attribute.
    pub variants: Vec<VariantCount>,
    /// How many have bit 13, which lets a kart do a trick off them.
    pub trickable: usize,
    /// How many have bit 14, which makes a road turn a kart away.
    pub reject: usize,
    /// How many have bit 15, which makes a wall soft.
    pub soft: usize,
}

/// The prisms of one variant of a type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VariantCount {
    /// The variant, from 0 to 7. For a cannon trigger it is the index of the target in the KMP.
    #[serde(rename = "variant")]
    pub number: u16,
    /// Its name, where one is known.
    pub name: Option<&'static str>,
    /// The number of prisms.
    pub prisms: usize,
}

/// Counts the prisms of each type that `source` uses, in order of type.
pub fn count_types(source: &Source) -> Vec<TypeCount> {
    let mut attributes = BTreeMap::<u16, usize>::new();
    let count = |attribute| *attributes.entry(attribute).or_default() += 1;
    match Content::of(source) {
        Content::Kcl(kcl) => kcl.prisms().map(|prism| prism.attribute).for_each(count),
        Content::Triangles { attributes, .. } => attributes.iter().copied().for_each(count),
    }
    if !source.has_wii_types() {
        return attributes
            .into_iter()
            .map(|(number, prisms)| TypeCount { number, prisms, ..TypeCount::default() })
            .collect();
    }
    (0..32).map(|number| count_type(number, &attributes)).filter(|count| count.prisms > 0).collect()
}

/// `attributes` has the number of prisms with each attribute.
fn count_type(number: u16, attributes: &BTreeMap<u16, usize>) -> TypeCount {
    let prisms_where = |has: &dyn Fn(u16) -> bool| {
        attributes
            .iter()
            .filter(|&(&attribute, _)| type_of(attribute) == number && has(attribute))
            .map(|(_, prisms)| prisms)
            .sum()
    };
    let with_bit = |bit: u32| prisms_where(&|attribute| attribute >> bit & 1 == 1);
    let variant = |variant: u16| VariantCount {
        number: variant,
        name: variant_names(number).get(usize::from(variant)).copied(),
        prisms: prisms_where(&|attribute| variant_of(attribute) == variant),
    };
    TypeCount {
        number,
        name: Some(Mask::type_name(number)),
        prisms: prisms_where(&|_| true),
        variants: (0..8).map(variant).filter(|variant| variant.prisms > 0).collect(),
        trickable: with_bit(13),
        reject: with_bit(14),
        soft: with_bit(15),
    }
}

/// The names of the variants of an attribute's type in Mario Kart Wii, from 0, as far as they are known.
pub fn variant_names(attribute: u16) -> &'static [&'static str] {
    match type_of(attribute) {
        0x00 => &["plain", "dirt-with-effect", "dirt", "smooth", "wood", "snow", "grate", "plain-with-cut-sound"],
        0x07 => &["two-flips", "one-flip", "no-flip"],
        0x0C | 0x0F | 0x14 => &["plain", "rock", "metal", "wood", "ice", "bush", "rope", "rubber"],
        0x10 => &["air", "water", "lava", "icy-water", "lava-without-effect", "burning-air", "quicksand", "short-fall"],
        _ => &[],
    }
}
