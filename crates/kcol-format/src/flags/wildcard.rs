//! Names with wildcards: `*`, `?`, `[a-z]` and `{one,two}`.

use glob::Pattern;

/// The most patterns in a flag file, counting each choice within braces.
pub const MAX_PATTERNS: usize = 1024;

/// The patterns that `name` stands for, or `None` if there are more than `max_count`.
///
/// A name with no wildcards has none. Nor has an invalid pattern such as `Wall[`, which matches only itself.
pub fn patterns(name: &str, max_count: usize) -> Option<Vec<Pattern>> {
    if !name.contains(['*', '?', '[', '{']) {
        return Some(Vec::new());
    }
    let mut patterns = Vec::new();
    let mut pending = vec![name.to_owned()];
    let mut count = 1;
    while let Some(name) = pending.pop() {
        if let Some((before, choices, after)) = innermost_braces(&name) {
            count += choices.matches(',').count();
            pending.extend(choices.split(',').map(|choice| [before, choice, after].concat()));
        } else {
            // `glob` reads `**` as any number of folders, so repeated stars are merged.
            let mut letters: Vec<char> = name.chars().collect();
            letters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
            patterns.extend(Pattern::new(&String::from_iter(letters).replace("[^", "[!")));
        }
        if count > max_count {
            return None;
        }
    }
    Some(patterns)
}

fn innermost_braces(name: &str) -> Option<(&str, &str, &str)> {
    let (head, after) = name.split_once('}')?;
    let (before, choices) = head.rsplit_once('{')?;
    Some((before, choices, after))
}
