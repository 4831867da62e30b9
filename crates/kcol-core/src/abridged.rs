use std::fmt::Display;

/// A list for a message, such as `a, b and 3 more`, which shows at most `max` of the items.
pub fn abridged(items: impl IntoIterator<Item: Display, IntoIter: ExactSizeIterator>, max: usize) -> String {
    let items = items.into_iter();
    let hidden = items.len().saturating_sub(max);
    let shown = items.take(max).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if hidden > 0 { format!("{shown} and {hidden} more") } else { shown }
}
