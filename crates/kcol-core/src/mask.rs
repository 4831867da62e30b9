//! Sets of surface types, and their names.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use crate::Error;
use crate::attribute::type_of;

/// A set of the 32 surface types. A prism's type is the low five bits of its attribute.
///
/// The constants and the names are Mario Kart Wii's.
///
/// ```
/// use kcol::Mask;
///
/// assert_eq!("road,wall".parse::<Mask>()?, Mask::of(0x00) | Mask::of(0x0C));
/// assert_eq!("0xEAF8BDFF".parse::<Mask>()?, Mask::KART);
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mask(pub u32);

const TYPE_NAMES: [&str; 32] = [
    "road",
    "slippery-road",
    "weak-off-road",
    "off-road",
    "heavy-off-road",
    "slippery-road-2",
    "boost-panel",
    "boost-ramp",
    "jump-pad",
    "item-road",
    "solid-out-of-bounds",
    "moving-water",
    "wall",
    "invisible-wall",
    "item-wall",
    "wall-2",
    "fall-boundary",
    "cannon-trigger",
    "route-recalculation",
    "half-pipe-ramp",
    "player-wall",
    "moving-road",
    "sticky-road",
    "road-2",
    "sound-trigger",
    "weak-wall",
    "effect-trigger",
    "item-state-modifier",
    "half-pipe-invisible-wall",
    "rotating-road",
    "special-wall",
    "invisible-wall-2",
];

const SET_NAMES: [(&str, Mask); 6] = [
    ("all", Mask::ALL),
    ("kart", Mask::KART),
    ("solid", Mask::SOLID),
    ("floors", Mask::FLOOR),
    ("walls", Mask::WALL),
    ("one-way", Mask::ONE_WAY),
];

impl Mask {
    /// No type.
    pub const NONE: Self = Self(0);
    /// Every type.
    pub const ALL: Self = Self(u32::MAX);
    /// What a kart collides with.
    pub const KART: Self = Self(0xEAF8_BDFF);
    /// The types that push a body out.
    pub const SOLID: Self = Self(0xF0F8_FFFF);
    /// The types that can be driven on.
    pub const FLOOR: Self = Self(0x20E8_0FFF);
    /// The walls.
    pub const WALL: Self = Self(0xD010_F000);
    /// The types that a sphere moving along their normal passes through.
    pub const ONE_WAY: Self = Self(0x0507_0000);

    /// Just the type of `attribute`.
    #[inline]
    pub const fn of(attribute: u16) -> Self {
        Self(1 << type_of(attribute))
    }

    /// Whether it has the type of `attribute`.
    #[inline]
    pub const fn contains(self, attribute: u16) -> bool {
        self.0 & Self::of(attribute).0 != 0
    }

    /// The name of the type of `attribute`, in the form that [`str::parse`] accepts.
    pub const fn type_name(attribute: u16) -> &'static str {
        TYPE_NAMES[type_of(attribute) as usize]
    }

    /// A number, the name of a type, or the name of a set.
    fn parse_one(word: &str) -> Option<Self> {
        let word = word.trim().to_ascii_lowercase();
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            let hex = word.strip_prefix("0x").map(|digits| u32::from_str_radix(digits, 16));
            return hex.unwrap_or_else(|| word.parse()).ok().map(Self);
        }
        let letters = |name: &str| name.replace(['-', '_', ' '], "");
        let types = (0..).zip(TYPE_NAMES).map(|(attribute, name)| (name, Self::of(attribute)));
        types.chain(SET_NAMES).find(|(name, _)| letters(name) == letters(&word)).map(|(_, mask)| mask)
    }
}

/// Reads a mask from a number or from names.
impl<'de> Deserialize<'de> for Mask {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a mask is a whole number, or names such as \"road,wall\"")]
        enum Given {
            Bits(u32),
            /// JavaScript's bitwise operators give signed numbers.
            SignedBits(i32),
            Names(String),
        }
        match Given::deserialize(deserializer)? {
            Given::Bits(bits) => Ok(Self(bits)),
            Given::SignedBits(bits) => Ok(Self(bits.cast_unsigned())),
            Given::Names(names) => names.parse().map_err(serde::de::Error::custom),
        }
    }
}

/// Reads a number (`0xEAF8BDFF`), or names with commas between them (`road,wall`). Besides each type's name there are
/// `all`, `kart`, `solid`, `floors`, `walls` and `one-way`.
impl FromStr for Mask {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let unknown = |word: &str| {
            let names = TYPE_NAMES.into_iter().chain(SET_NAMES.map(|(name, _)| name)).collect::<Vec<_>>().join(", ");
            let word = word.trim();
            Error::bad_input(format!(
                "`{word}` is no mask; give a 32-bit number such as 0xEAF8BDFF, or some of: {names}"
            ))
        };
        text.split([',', '|'])
            .try_fold(Self::NONE, |all, word| Ok(all | Self::parse_one(word).ok_or_else(|| unknown(word))?))
    }
}

impl fmt::Debug for Mask {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Mask({:#010X})", self.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
