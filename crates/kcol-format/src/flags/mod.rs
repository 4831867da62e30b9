//! Attributes from names: wkclt's flag files, and numbers written in the names themselves.

mod expression;
mod wildcard;

use glob::Pattern;
use rustc_hash::FxHashMap;
pub use wildcard::MAX_PATTERNS;

use crate::named::{LimitError, MAX_NAME};
use crate::text;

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
    patterns: Vec<(Pattern, Flag)>,
    /// Messages about entries that may be wrong.
    pub warnings: Vec<String>,
}

/// A fault in a flag file, and its line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {fault}")]
pub struct FlagError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub fault: Fault,
}

/// What can be wrong with a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Fault {
    #[error("the file has zero bytes, so it is not text; save it as UTF-8")]
    NotText,
    #[error("`{0}` is not an entry; write `NAME = value`, or put `#` before a remark")]
    NotAnEntry(String),
    #[error("`{0}` is not understood, since only @function blocks are; write the values out in its place")]
    Directive(String),
    #[error("this @function never ends; add `@endfunction`")]
    OpenFunction,
    #[error("`{0}` is not a value; write a number such as 0x000C, or f(type,variant), a(type,w,x,y,z) or i(type,z,n)")]
    BadValue(String),
    #[error("`{0}` could be decimal or hex; write 0x before hex, and no 0 before a decimal number")]
    AmbiguousBase(String),
    #[error("{what} is {value}, but must be from 0 to {max} ({max:#x}); correct it")]
    OutOfRange { what: &'static str, value: i64, max: i64 },
    #[error("there are more than {MAX_PATTERNS} wildcard patterns, which is the limit; use broader ones")]
    TooManyPatterns,
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl FlagFile {
    /// Reads a flag file. Its `@function` blocks are skipped, and `f`, `a` and `i` have their usual meanings.
    pub fn read(data: &[u8]) -> Result<Self, FlagError> {
        let text = text::decode_if_marked(data);
        if text::is_binary(&text) {
            return Err(FlagError { line: 1, fault: Fault::NotText });
        }
        let mut file = Self::default();
        let mut lines = text::lines(&text);
        while let Some((line, content)) = lines.next() {
            let outcome = match content {
                [] | [b'#', ..] => Ok(()),
                _ if is_directive(content, "@function") => {
                    lines.find(|(_, inner)| is_directive(inner, "@endfunction")).map(drop).ok_or(Fault::OpenFunction)
                }
                [b'@', ..] => Err(Fault::Directive(text::excerpt(content))),
                _ => file.add(line, content),
            };
            outcome.map_err(|fault| FlagError { line, fault })?;
        }
        Ok(file)
    }

    /// The entry for `name`, in any letter case: the one that spells it out, or else the first pattern that matches.
    pub fn for_name(&self, name: &str) -> Option<Flag> {
        let name = name.to_lowercase();
        let by_pattern = || self.patterns.iter().find(|(pattern, _)| pattern.matches(&name)).map(|&(_, flag)| flag);
        self.names.get(&name).copied().or_else(by_pattern)
    }

    /// The entry for a KCL's `attribute`: the one whose name is that number, or else a pattern such as `0x00?C`.
    pub fn for_attribute(&self, attribute: u16) -> Option<Flag> {
        self.numbers.get(&attribute).copied().or_else(|| self.for_name(&format!("{attribute:#06x}")))
    }

    fn add(&mut self, line: usize, content: &[u8]) -> Result<(), Fault> {
        let entry = text::before_comment(content);
        let equals = memchr::memchr(b'=', entry).filter(|&at| at > 0);
        let (name, value) = entry.split_at(equals.ok_or_else(|| Fault::NotAnEntry(text::excerpt(content)))?);
        let value = value[1..].split(|&byte| byte == b'#').next().unwrap_or_default();
        let flag = match expression::evaluate(text::trim(value))? {
            ..0 => Flag::Drop,
            value => Flag::Attribute(expression::within("the value", value, 0xFFFF)? as u16),
        };

        let written = match text::trim(name) {
            [b'"', name @ .., b'"'] | name => name,
        };
        if written.len() > MAX_NAME {
            return Err(LimitError::Name.into());
        }
        let name = text::name(written).to_lowercase();
        let number = expression::evaluate(written).ok().and_then(|number| u16::try_from(number).ok());
        if let Some(attribute) = number.or_else(|| Some(Embedded::in_name(&name)?.attribute)) {
            self.numbers.insert(attribute, flag);
        }
        let patterns = wildcard::patterns(&name, MAX_PATTERNS - self.patterns.len()).ok_or(Fault::TooManyPatterns)?;
        self.patterns.extend(patterns.into_iter().map(|pattern| (pattern, flag)));
        if self.names.insert(name, flag).is_some_and(|earlier| earlier != flag) && self.warnings.len() < 10 {
            let name = text::excerpt(written);
            self.warnings.push(format!("line {line}: `{name}` already has another value; remove one of the two"));
        }
        Ok(())
    }
}

fn is_directive(line: &[u8], directive: &str) -> bool {
    line.get(..directive.len()).is_some_and(|start| start.eq_ignore_ascii_case(directive.as_bytes()))
}

/// An attribute that is written in a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Embedded {
    /// The attribute.
    pub attribute: u16,
    /// Whether it is written in the way of Mario Kart Wii's tools.
    pub is_wii: bool,
}

impl Embedded {
    /// Finds wkclt's `road_F0060` or KCollisionLibrary's `COL_60`, in any letter case and before Blender's `.001`.
    pub fn in_name(name: &str) -> Option<Self> {
        let is_copy_number = |digits: &str| digits.len() >= 3 && digits.bytes().all(|byte| byte.is_ascii_digit());
        let mut name = name;
        while let Some((original, _)) = name.rsplit_once('.').filter(|(_, digits)| is_copy_number(digits)) {
            name = original;
        }
        let (stem, last) = name.rsplit_once('_')?;
        let (digits, is_wii) = match last.strip_prefix(['F', 'f']) {
            Some(digits) if digits.len() == 4 => (digits, true),
            _ if stem.eq_ignore_ascii_case("COL") => (last, false),
            _ => return None,
        };
        let attribute = u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
        Some(Self { attribute, is_wii })
    }
}
