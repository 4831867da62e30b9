//! Names with wildcards: `*`, `?`, `[a-z]` and `{one,two}`, and the anchors `^` or `/`, and `$`.

use glob::Pattern;

use super::{FlagFault, Match};
use crate::text;

/// The most patterns in a flag file, counting each choice within braces.
pub const MAX_PATTERNS: usize = 1024;

/// What ties a pattern to the start of a name.
pub const ANCHORS: [char; 2] = ['^', '/'];

/// One pattern, with no braces left in it.
#[derive(Clone, Debug)]
pub struct Wildcard {
    /// As written, to match a name from end to end.
    whole: Pattern,
    /// With a star at each end that has no anchor.
    anywhere: Pattern,
}

impl Wildcard {
    fn new(text: &str) -> Option<Self> {
        if is_sketchup_material(text) {
            return Some(Self { whole: glob(text)?, anywhere: glob(text)? });
        }
        let (before, text) = text.strip_prefix(ANCHORS).map_or(("*", text), |rest| ("", rest));
        let (text, after) = text.strip_suffix('$').map_or((text, "*"), |rest| (rest, ""));
        Some(Self { whole: glob(text)?, anywhere: glob(&[before, text, after].concat())? })
    }

    pub fn covers(&self, name: &str) -> bool {
        self.whole.matches(name)
    }

    /// How it matches `name`. Like wkclt, it searches only the `cut` name.
    pub fn find(&self, name: &str, cut: &str) -> Option<Match> {
        if self.whole.as_str() == "*" {
            Some(Match::Any)
        } else if self.covers(name) || self.covers(cut) {
            Some(Match::Pattern)
        } else {
            self.anywhere.matches(cut).then_some(Match::Inside)
        }
    }
}

/// Whether `text` is a name such as `[Color_A01]` or `[Wood]2`. As a set of letters it would match inside most names.
fn is_sketchup_material(text: &str) -> bool {
    let inside = text.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_prefix('[');
    let inside = inside.and_then(|rest| rest.strip_suffix(']'));
    inside.is_some_and(|name| name.len() > 3 && !name.contains(['-', ']']))
}

fn glob(text: &str) -> Option<Pattern> {
    // `glob` reads `**` as any number of folders, so repeated stars are merged.
    let mut letters: Vec<char> = text.chars().collect();
    letters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    Pattern::new(&String::from_iter(letters).replace("[^", "[!")).ok()
}

/// The first set in `name` that starts with `!`, `+` or `*`. A shell and wkclt each give those a meaning of their own.
fn unsupported_set(name: &str) -> Option<&str> {
    let mut rest = name;
    loop {
        rest = &rest[rest.find('[')?..];
        let (set, after) = rest.split_at(rest.find(']')? + 1);
        if set[1..].starts_with(['!', '+', '*']) {
            return Some(set);
        }
        rest = after;
    }
}

/// The patterns that `name` stands for, of which there may be `max_count`.
///
/// A name with no wildcards has none. Nor has an invalid pattern such as `Wall[`, which matches only itself.
pub fn patterns(name: &str, max_count: usize) -> Result<Vec<Wildcard>, FlagFault> {
    if !name.contains(['*', '?', '[', '{']) {
        return Ok(Vec::new());
    }
    let mut patterns = Vec::new();
    let mut pending = vec![name.to_owned()];
    let mut count = 1;
    while let Some(name) = pending.pop() {
        if let Some((before, choices, after)) = innermost_braces(&name) {
            count += choices.matches(',').count();
            pending.extend(choices.split(',').map(|choice| [before, choice, after].concat()));
        } else if let Some(set) = unsupported_set(&name) {
            return Err(FlagFault::UnsupportedSet(text::excerpt(set.as_bytes())));
        } else {
            patterns.extend(Wildcard::new(&name));
        }
        if count > max_count {
            return Err(FlagFault::TooManyPatterns);
        }
    }
    Ok(patterns)
}

fn innermost_braces(name: &str) -> Option<(&str, &str, &str)> {
    let (head, after) = name.split_once('}')?;
    let (before, choices) = head.rsplit_once('{')?;
    Some((before, choices, after))
}
