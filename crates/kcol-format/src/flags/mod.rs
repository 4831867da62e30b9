//! Attributes from names: wkclt's flag files, and numbers written in the names themselves.

mod embedded;
mod expression;
mod read;
mod wildcard;

pub use embedded::{Embedded, Suffixes, is_colour_material};
use rustc_hash::FxHashMap;
pub use wildcard::MAX_PATTERNS;
use wildcard::Wildcard;

use crate::named::LimitError;

/// What a flag file says to do with some faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// Give them this attribute.
    Attribute(u16),
    /// Leave them out. A negative value means this.
    Drop,
}

/// The lines `NAME = value` of a flag file.
#[derive(Clone, Debug, Default)]
pub struct FlagFile {
    /// By name in lower case.
    names: FxHashMap<String, Flag>,
    /// The entries whose names are, or carry, an attribute.
    numbers: FxHashMap<u16, Flag>,
    patterns: Vec<(Wildcard, Flag)>,
    /// The further forms of number in a name that the file turns on.
    pub suffixes: Suffixes,
    /// Messages about entries that may be wrong.
    pub warnings: Vec<String>,
}

/// How an entry matches a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    /// It spells out the whole name.
    Whole,
    /// It spells out the name as wkclt cuts it.
    Cut,
    /// It is a pattern that covers the name.
    Pattern,
    /// It is a pattern that matches only a part of the name.
    Inside,
    /// It is `*`.
    Any,
}

/// A fault in a flag file, and its line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct FlagError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub fault: FlagFault,
}

/// What can be wrong with a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum FlagFault {
    #[error("the file has zero bytes, so it is not text; save it as UTF-8")]
    NotText,
    #[error("`{0}` is not an entry; write `NAME = value`, or put `#` before a remark")]
    NotAnEntry(String),
    #[error("`{0}` is not understood, since only @def and @function are; write the values out in its place")]
    Directive(String),
    #[error("`{0}` is not a definition; write `@def NAME = value`")]
    BadDefinition(String),
    #[error("the function `{0}` cannot be run, since it starts with `{1}`; make it a single `@return value`")]
    BadFunction(String, String),
    #[error("the value calls too many functions; write it out as a number")]
    TooManyCalls,
    #[error("this @function never ends; add `@endfunction`")]
    OpenFunction,
    #[error("`{0}` is not a value; write a number such as 0x000C, or f(type,variant), a(type,w,x,y,z) or i(type,z,n)")]
    BadValue(String),
    #[error("`{0}` could be decimal or hex; write 0x before hex, and no 0 before a decimal number")]
    AmbiguousBase(String),
    #[error("{what} is {value}, but must be from 0 to {max} ({max:#x}); correct it")]
    OutOfRange { what: &'static str, value: i64, max: i64 },
    #[error(
        "the set `{0}` starts with `!`, `+` or `*`, which kcol does not read; write `[^0-9]` for any other character, \
         `[0-9]*` for a digit and whatever follows, or put that sign last to match it"
    )]
    UnsupportedSet(String),
    #[error("there are more than {MAX_PATTERNS} wildcard patterns, which is the limit; use broader ones")]
    TooManyPatterns,
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl FlagFile {
    /// The entry for `name`, in any letter case: the one that spells it out, uncut or cut, or else the first pattern.
    pub fn find(&self, name: &str) -> Option<(Flag, Match)> {
        let cut = cut(name).to_ascii_lowercase();
        let name = name.to_lowercase();
        let spelt = |name: &str, how| Some((*self.names.get(name)?, how));
        let by_pattern = || self.patterns.iter().find_map(|(pattern, flag)| Some((*flag, pattern.find(&name, &cut)?)));
        spelt(&name, Match::Whole).or_else(|| spelt(&cut, Match::Cut)).or_else(by_pattern)
    }

    /// The entry for a KCL's `attribute`: the one whose name is that number, or else a pattern such as `0x00?C`,
    /// which must cover all of it.
    pub fn for_attribute(&self, attribute: u16) -> Option<Flag> {
        let name = format!("{attribute:#06x}");
        let by_pattern = || self.patterns.iter().find(|(pattern, _)| pattern.covers(&name)).map(|&(_, flag)| flag);
        self.numbers.get(&attribute).copied().or_else(by_pattern)
    }
}

/// The part of `name` that wkclt reads.
fn cut(name: &str) -> &str {
    name.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.$-".contains(letter)).next().unwrap_or(name)
}
