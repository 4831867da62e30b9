//! Which colour each face gets.

use std::collections::BTreeSet;

use kcol::{Mask, Mesh, Surfaces, author};
use kcol_core::attribute::type_of;

use super::Rgb;

/// Types whose colours are easy to tell apart, which also colour other games' attributes.
const DISTINCT: [u16; 16] = [0, 12, 3, 11, 6, 16, 5, 4, 26, 8, 17, 13, 2, 19, 7, 30];
const FLOOR: u16 = 0;
const WALL: u16 = 12;

/// The colours of one mesh's faces.
pub enum Palette {
    /// By Mario Kart Wii type. It holds the types in use.
    Types(Vec<u16>),
    /// By raw attribute, in another game. It holds the attributes in use, sorted.
    Attributes(Vec<u16>),
    /// By slope, where there are too many attributes for a legend. In Galaxy each prism has its own.
    Slope(Surfaces),
}

impl Palette {
    /// Chooses how to colour `mesh`.
    pub fn new(mesh: &Mesh, has_wii_types: bool) -> Self {
        let bits = if has_wii_types { 31 } else { u16::MAX };
        let in_use: BTreeSet<u16> = mesh.faces().map(|face| face.attribute & bits).collect();
        match in_use.len() {
            _ if has_wii_types => Self::Types(in_use.into_iter().collect()),
            count if (2..=DISTINCT.len()).contains(&count) => Self::Attributes(in_use.into_iter().collect()),
            _ => Self::Slope(*mesh.surfaces()),
        }
    }

    /// Whether faces are coloured by Mario Kart Wii type.
    pub(crate) fn is_by_type(&self) -> bool {
        matches!(self, Self::Types(_))
    }

    /// The index in [`Self::legend_entries`] for a face of the mesh.
    pub fn entry_of(&self, attribute: u16, normal: [f32; 3]) -> usize {
        match self {
            Self::Types(in_use) => in_use.binary_search(&type_of(attribute)).unwrap_or(0),
            Self::Attributes(in_use) => in_use.binary_search(&attribute).unwrap_or(0),
            Self::Slope(surfaces) => usize::from(!surfaces.is_floor(attribute, normal)),
        }
    }

    /// The colour of a face of the mesh.
    pub fn color(&self, attribute: u16, normal: [f32; 3]) -> Rgb {
        author::color(match self {
            Self::Types(_) => attribute,
            Self::Attributes(_) => DISTINCT[self.entry_of(attribute, normal)],
            Self::Slope(surfaces) if surfaces.is_floor(attribute, normal) => FLOOR,
            Self::Slope(_) => WALL,
        })
    }

    /// Each colour in use, with its meaning.
    pub fn legend_entries(&self) -> Vec<(Rgb, String)> {
        let entry = |wii_type: u16, label: String| (author::color(wii_type), label);
        match self {
            Self::Types(types) => {
                types.iter().map(|&kind| entry(kind, format!("{kind:02X} {}", Mask::type_name(kind)))).collect()
            }
            Self::Attributes(in_use) => DISTINCT
                .into_iter()
                .zip(in_use)
                .map(|(wii_type, raw)| entry(wii_type, format!("attribute {raw:#06X}")))
                .collect(),
            Self::Slope(_) => vec![entry(FLOOR, "floor, by slope".into()), entry(WALL, "wall, by slope".into())],
        }
    }
}
