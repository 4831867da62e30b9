//! The groups that link a route's points, or the checkpoints, into a lap.

use std::ops::Range;

use super::KmpError;
use super::section::Section;
use crate::bytes::Bytes;

const NO_GROUP: u8 = 0xFF;
/// A group names another by one byte, so any beyond these are on no route.
const MAX_GROUPS: usize = 0xFF;

/// A run of points that follow each other.
pub(super) struct Group {
    pub members: Range<usize>,
    /// The groups that follow it, in the file's order.
    pub exits: Vec<usize>,
}

/// Reads the groups of `points`.
pub(super) fn read(bytes: Bytes<'_>, points: Section, groups: Section) -> Result<Vec<Group>, KmpError> {
    let group = |(index, at): (usize, usize)| {
        let first = usize::from(bytes.data[at]);
        let members = first..first + usize::from(bytes.data[at + 1]);
        members.clone().last().map(|last| points.get_checked(at, "point", last)).transpose()?;
        let mut exits = Vec::new();
        for exit in (at + 8..at + 14).filter(|&exit| bytes.data[exit] != NO_GROUP) {
            let following = usize::from(bytes.data[exit]);
            groups.get_checked(exit, "group", following)?;
            exits.push(following);
        }
        // Many files link a group to itself as well as onward. Nobody drives from its end back to its start.
        if exits.iter().any(|&exit| exit != index) {
            exits.retain(|&exit| exit != index);
        }
        Ok(Group { members, exits })
    };
    groups.entries().take(MAX_GROUPS).enumerate().map(group).collect()
}

/// For each of `count` points, the others that follow it, in ascending order.
pub(super) fn links(groups: &[Group], count: usize) -> Vec<Vec<usize>> {
    let mut links = vec![Vec::new(); count];
    for Group { members, exits } in groups {
        let Some(last) = members.clone().last() else { continue };
        (members.start..last).for_each(|index| links[index].push(index + 1));
        let firsts = exits.iter().filter_map(|&exit| groups[exit].members.clone().next());
        links[last].extend(firsts.filter(|&first| first != last));
    }
    for next in &mut links {
        next.sort_unstable();
        next.dedup();
    }
    links
}
