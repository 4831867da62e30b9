//! The table of dialects that the reader and the writer share.

use std::fmt;
use std::str::FromStr;

use kcol_core::Error;

use super::Number;

/// One game family's way of storing a KCL.
///
/// It prints as, and parses from, `wii`, `gc`, `3ds`, `ds`, `gc-le`, `sm64ds`, `switch` or `wiiu`. Two games share
/// `switch`, and `odyssey` and `deluxe` name that dialect as each of them uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Mario Kart Wii.
    Wii,
    /// Super Mario Galaxy and GameCube games.
    Gc,
    /// Mario Kart 7.
    ThreeDs,
    /// Mario Kart DS, in fixed point.
    Ds,
    /// Super Mario 3D Land: [`Self::Gc`] in little-endian order.
    GcLe,
    /// Super Mario 64 DS, in fixed point.
    Sm64ds,
    /// Super Mario Odyssey and Mario Kart 8 Deluxe: version 2, little-endian.
    Switch,
    /// Mario Kart 8: version 2, big-endian.
    WiiU,
    /// [`Self::Switch`], for Super Mario Odyssey.
    Odyssey,
    /// [`Self::Switch`], for Mario Kart 8 Deluxe.
    Deluxe,
}

impl Dialect {
    /// Every dialect that a file's bytes can show.
    pub const ALL: &'static [Self] =
        &[Self::Wii, Self::Gc, Self::ThreeDs, Self::Ds, Self::GcLe, Self::Sm64ds, Self::Switch, Self::WiiU];

    /// Every dialect that can be asked for: [`Self::ALL`], and then the two games of [`Self::Switch`].
    pub fn choices() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().chain([Self::Odyssey, Self::Deluxe])
    }

    /// The one of [`Self::ALL`] that its files are stored in.
    #[must_use]
    pub const fn stored(self) -> Self {
        match self {
            Self::Odyssey | Self::Deluxe => Self::Switch,
            own => own,
        }
    }

    /// Whether it is Mario Kart 8's, on either console.
    pub const fn is_mario_kart_8(self) -> bool {
        matches!(self, Self::WiiU | Self::Deluxe)
    }

    /// Its name, such as `wii`.
    pub const fn name(self) -> &'static str {
        Layout::of(self).name
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::choices().find(|dialect| dialect.name().eq_ignore_ascii_case(name.trim()));
        let all = || Self::choices().map(Self::name).collect::<Vec<_>>().join(", ");
        found.ok_or_else(|| Error::bad_input(format!("`{name}` is not a dialect; choose from {}", all())))
    }
}

/// How a dialect stores its data. This is separate from [`Dialect`] to keep it out of `kcol`'s public API.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// The dialect's name.
    pub name: &'static str,
    /// Whether numbers have their highest byte first.
    pub big_endian: bool,
    /// Whether it is version 2: several models, 20-byte prisms and lists that count from 0.
    pub version_2: bool,
    /// How positions, the grid's origin and the sphere radius are stored.
    pub position: Number,
    /// How normals are stored.
    pub normal: Number,
    /// How prism heights and the thickness are stored.
    pub height: Number,
    /// The thickness that its games use.
    pub usual_thickness: f32,
    /// The sphere radius that its games use, or `None` if its header has no such field.
    pub usual_radius: Option<f32>,
}

impl Layout {
    /// The layout of `dialect`.
    pub const fn of(dialect: Dialect) -> Self {
        const WII: Layout = Layout {
            name: "wii",
            big_endian: true,
            version_2: false,
            position: Number::Float,
            normal: Number::Float,
            height: Number::Float,
            usual_thickness: 300.0,
            usual_radius: Some(250.0),
        };
        const GC: Layout = Layout { name: "gc", usual_thickness: 40.0, usual_radius: None, ..WII };
        const THREE_DS: Layout =
            Layout { name: "3ds", big_endian: false, usual_thickness: 30.0, usual_radius: Some(25.0), ..WII };
        const DELUXE: Layout = Layout { name: "deluxe", version_2: true, ..THREE_DS };
        const ODYSSEY: Layout = Layout { name: "odyssey", usual_thickness: 40.0, usual_radius: Some(0.0), ..DELUXE };
        match dialect {
            Dialect::Wii => WII,
            Dialect::Gc => GC,
            Dialect::ThreeDs => THREE_DS,
            Dialect::Ds => Self {
                name: "ds",
                position: Number::Fixed32(4096),
                normal: Number::Fixed16(4096),
                height: Number::Fixed32(4096),
                ..THREE_DS
            },
            Dialect::GcLe => Self { name: "gc-le", big_endian: false, ..GC },
            Dialect::Sm64ds => Self {
                name: "sm64ds",
                big_endian: false,
                position: Number::Fixed32(64),
                normal: Number::Fixed16(1024),
                height: Number::Fixed32(65536),
                usual_thickness: 5.0,
                ..GC
            },
            Dialect::Switch => Self { name: "switch", ..ODYSSEY },
            Dialect::WiiU => Self { name: "wiiu", big_endian: true, ..DELUXE },
            Dialect::Odyssey => ODYSSEY,
            Dialect::Deluxe => DELUXE,
        }
    }

    /// Whether it stores fixed-point numbers.
    pub const fn is_fixed(&self) -> bool {
        !matches!(self.position, Number::Float)
    }

    /// Whether its header has a sphere radius.
    pub const fn has_radius(&self) -> bool {
        self.usual_radius.is_some()
    }
}
