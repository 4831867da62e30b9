//! Attributes that are written in names, such as `road_F0060`.

/// The ordinary words that are also 16-bit hex numbers.
const HEX_WORDS: &[&str] = &[
    "ace", "add", "bad", "bed", "bee", "cab", "dad", "babe", "bead", "beef", "cafe", "dead", "deaf", "deed", "face",
    "fade", "feed",
];

/// An attribute that is written in a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Embedded {
    /// The attribute.
    pub attribute: u16,
    /// Whether it is written in the way of Mario Kart Wii's tools.
    pub is_wii: bool,
}

/// The endings that count as attributes only if a flag file says so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Suffixes {
    /// `_xxxx`, the whole attribute.
    pub hex4: bool,
    /// `_tt_vvv`, a type and a variant.
    pub hex23: bool,
}

impl Embedded {
    /// The first of [`Self::all_in`], with no further suffixes.
    pub fn in_name(name: &str) -> Option<Self> {
        Self::all_in(name, Suffixes::default()).next()
    }

    /// Each of wkclt's `_F0060` in `name`, then one of `suffixes`, then KCollisionLibrary's `COL_60`.
    ///
    /// A name can have several, since exporters join an object's name to its mesh's or its material's.
    pub fn all_in(name: &str, suffixes: Suffixes) -> impl Iterator<Item = Self> {
        let flags = name.match_indices('_').filter_map(|(at, _)| flag_between(&name[..at], &name[at + 1..]));
        let suffix = [name, super::cut(name)].into_iter().find_map(|name| suffixes.find(without_copy_number(name)));
        let wii = flags.chain(suffix).map(|attribute| Self { attribute, is_wii: true });
        wii.chain(collision_number(name).map(|attribute| Self { attribute, is_wii: false }))
    }
}

impl Suffixes {
    fn find(self, name: &str) -> Option<u16> {
        let (stem, last) = name.rsplit_once('_')?;
        match last.len() {
            4 if self.hex4 => hex(last),
            3 if self.hex23 => Some(type_at_end(stem)? | hex(last).filter(|&variant| variant <= 0x7FF)? << 5),
            _ => None,
        }
    }
}

/// Whether `name` is only `_TT_FXXXX`. The Blender add-on gives such a material to an object just to colour it.
pub fn is_colour_material(name: &str) -> bool {
    let parts = without_copy_number(name).rsplit_once('_');
    parts.is_some_and(|(stem, flag)| {
        stem.len() == 3 && type_at_end(stem).is_some() && flag_between(stem, flag).is_some()
    })
}

/// The attribute at an underscore, if `Fxxxx` follows it.
fn flag_between(before: &str, after: &str) -> Option<u16> {
    let (flag, rest) = after.split_at_checked(5)?;
    let attribute = hex(flag.strip_prefix(['F', 'f'])?)?;
    let stands_alone = match rest.chars().next() {
        // Within a name, lower case is more likely a piece of a hash.
        Some('_' | '-') => flag.starts_with('F'),
        next => !next.is_some_and(char::is_alphanumeric),
    };
    let is_confirmed = type_at_end(before) == Some(kcol_core::attribute::type_of(attribute));
    (stands_alone && (is_confirmed || !is_word(flag))).then_some(attribute)
}

/// Whether `flag`, which is `F` and four hex digits, is more likely a word: `Faded`, `FaceB`, `FEED2` or `Fab01`.
fn is_word(flag: &str) -> bool {
    let is_numbered_word = matches!(flag.as_bytes(), [_, b'a' | b'e', b'b'..=b'f', b'0'..=b'9', b'0'..=b'9']);
    is_numbered_word || is_hex_word(&flag[..4])
}

fn collision_number(name: &str) -> Option<u16> {
    let (stem, digits) = without_copy_number(name).split_once('_')?;
    hex(digits).filter(|_| stem.eq_ignore_ascii_case("COL") && !is_hex_word(digits))
}

/// The type in a name that ends with `_tt`.
fn type_at_end(name: &str) -> Option<u16> {
    let (_, digits) = name.rsplit_once('_')?;
    hex(digits).filter(|&number| digits.len() == 2 && number <= 0x1F)
}

/// `name` without the `.001` that Blender adds to a copy.
fn without_copy_number(mut name: &str) -> &str {
    let is_copy_number = |digits: &str| digits.len() >= 3 && digits.bytes().all(|byte| byte.is_ascii_digit());
    while let Some((original, _)) = name.rsplit_once('.').filter(|(_, digits)| is_copy_number(digits)) {
        name = original;
    }
    name
}

fn is_hex_word(text: &str) -> bool {
    HEX_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn hex(digits: &str) -> Option<u16> {
    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
