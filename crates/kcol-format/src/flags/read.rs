//! Reads a flag file's statements: entries, `@def` and `@function`.

use std::cell::Cell;

use super::expression::{self, Scope, Variable, split_word};
use super::{Embedded, Flag, FlagError, FlagFault, FlagFile, MAX_PATTERNS, Suffixes, wildcard};
use crate::named::{LimitError, MAX_NAME};
use crate::text;

const MAX_WARNINGS: usize = 10;

impl FlagFile {
    /// Reads a flag file. Until it defines them itself, `f`, `a` and `i` have their usual meanings.
    pub fn read(data: &[u8]) -> Result<Self, FlagError> {
        let text = text::plain(data).ok_or(FlagError { line: 1, fault: FlagFault::NotText })?;
        let mut reader = Reader::default();
        let mut statements = statements(&text).into_iter();
        while let Some((line, statement)) = statements.next() {
            let outcome = match directive(&statement) {
                None => reader.entry(line, &statement),
                Some((word, rest)) if word == "def" => reader.variable(line, rest),
                Some((word, rest)) if word == "function" => reader.function(rest, &mut statements),
                Some(_) => Err(FlagFault::Directive(text::excerpt(&statement))),
            };
            outcome.map_err(|fault| FlagError { line, fault })?;
        }
        Ok(reader.finish())
    }
}

/// A statement's first line number, and its text.
type Statement = (usize, Vec<u8>);

/// The lines without comments or blank ones. One that starts with `>` is joined to the one before.
fn statements(text: &[u8]) -> Vec<Statement> {
    let mut statements: Vec<Statement> = Vec::new();
    for (line, content) in text::lines(text) {
        match (without_comment(content), statements.last_mut()) {
            ([], _) => {}
            ([b'>', rest @ ..], Some((_, statement))) => statement.extend(b" ".iter().chain(rest)),
            (content, _) => statements.push((line, content.to_vec())),
        }
    }
    statements
}

/// Every `#` starts a comment, except within an entry's name, such as `Material #25`.
fn without_comment(line: &[u8]) -> &[u8] {
    let line = text::before_comment(line);
    let name_length = match line {
        [b'#' | b'@' | b'>', ..] => 0,
        _ => memchr::memchr(b'=', line).unwrap_or(0),
    };
    text::trim(memchr::memchr(b'#', &line[name_length..]).map_or(line, |at| &line[..name_length + at]))
}

/// The word after a statement's `@`, and the rest.
fn directive(statement: &[u8]) -> Option<(String, &[u8])> {
    statement.strip_prefix(b"@").map(|rest| split_word(text::trim(rest)))
}

#[derive(Default)]
struct Reader {
    file: FlagFile,
    scope: Scope,
}

impl Reader {
    fn entry(&mut self, line: usize, entry: &[u8]) -> Result<(), FlagFault> {
        let equals = memchr::memchr(b'=', entry).filter(|&at| at > 0);
        let (name, value) = entry.split_at(equals.ok_or_else(|| FlagFault::NotAnEntry(text::excerpt(entry)))?);
        let flag = match self.scope.evaluate(text::trim(&value[1..]))? {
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
        let number = self.scope.evaluate(written).ok().and_then(|number| u16::try_from(number).ok());
        if let Some(attribute) = number.or_else(|| Some(Embedded::in_name(&name)?.attribute)) {
            self.file.numbers.insert(attribute, flag);
        }
        let room = MAX_PATTERNS - self.file.patterns.len();
        let patterns = wildcard::patterns(&name, room)?;
        if patterns.is_empty() && name.starts_with(wildcard::ANCHORS) {
            self.warn(line, written, "has no wildcard, so it is not a pattern; add `*`, or remove the anchor");
        }
        self.file.patterns.extend(patterns.into_iter().map(|pattern| (pattern, flag)));
        if self.file.names.insert(name, flag).is_some_and(|earlier| earlier != flag) {
            self.warn(line, written, "already has another value; remove one of the two");
        }
        Ok(())
    }

    fn variable(&mut self, line: usize, definition: &[u8]) -> Result<(), FlagFault> {
        let (name, rest) = split_word(definition);
        let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        let value = rest.strip_prefix(b"=").filter(|_| is_identifier);
        let value = value.ok_or_else(|| FlagFault::BadDefinition(text::excerpt(definition)))?;
        let value = self.scope.evaluate(text::trim(value))?;
        match name.as_str() {
            "hex4" => self.file.suffixes.hex4 = value > 0,
            "hex23" => self.file.suffixes.hex23 = value > 0,
            _ => {}
        }
        let is_used = Cell::new(matches!(name.as_str(), "hex4" | "hex23"));
        self.scope.variables.insert(name, Variable { value, line, is_used });
        Ok(())
    }

    /// Reads up to `@endfunction`. A body that kcol cannot run is an error only if a value calls it.
    fn function(&mut self, heading: &[u8], statements: &mut impl Iterator<Item = Statement>) -> Result<(), FlagFault> {
        let (name, _) = split_word(heading);
        let mut body = None;
        for (_, statement) in statements {
            let unsupported = || FlagFault::BadFunction(text::excerpt(heading), text::excerpt(&statement));
            match directive(&statement) {
                Some((word, _)) if word == "endfunction" => {
                    self.scope.functions.insert(name, body.unwrap_or_else(|| Err(unsupported())));
                    return Ok(());
                }
                // Only the first statement counts: it either returns, or cannot be run.
                _ if body.is_some() => {}
                Some((word, value)) if word == "return" => body = Some(Ok(value.to_vec())),
                _ => body = Some(Err(unsupported())),
            }
        }
        Err(FlagFault::OpenFunction)
    }

    fn finish(mut self) -> FlagFile {
        let variables = std::mem::take(&mut self.scope.variables);
        let mut unused: Vec<_> = variables.iter().filter(|(_, variable)| !variable.is_used.get()).collect();
        unused.sort_unstable_by_key(|(_, variable)| variable.line);
        for (name, variable) in unused {
            let fault = "has no effect, since no value uses it and the only options are HEX4 and HEX23; remove it";
            self.warn(variable.line, name.to_uppercase().as_bytes(), fault);
        }
        if self.file.names.is_empty() && self.file.suffixes == Suffixes::default() {
            self.file.warnings.push("there are no entries; write one for each name, as `NAME = value`".to_owned());
        }
        self.file
    }

    fn warn(&mut self, line: usize, name: &[u8], fault: &str) {
        if self.file.warnings.len() < MAX_WARNINGS {
            self.file.warnings.push(format!("line {line}: `{}` {fault}", text::excerpt(name)));
        }
    }
}
