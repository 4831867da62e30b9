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
        members.clone().last().map(|last| points.check(at, "point", last)).transpose()?;
        let mut exits = Vec::new();
        for exit in (at + 8..at + 14).filter(|&exit| bytes.data[exit] != NO_GROUP) {
            let following = usize::from(bytes.data[exit]);
            groups.check(exit, "group", following)?;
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

/// The points of the lap that begins at group 0, and takes at each fork the first exit that leads back there.
pub(super) fn lap(groups: &[Group]) -> Vec<usize> {
    if groups.is_empty() {
        return Vec::new();
    }
    let order = way_back(groups, 0, &mut vec![false; groups.len()]).unwrap_or_else(|| first_exits(groups));
    order.into_iter().flat_map(|group| groups[group].members.clone()).collect()
}

/// The groups from `group` to one that leads to group 0, by depth-first search.
fn way_back(groups: &[Group], group: usize, is_visited: &mut [bool]) -> Option<Vec<usize>> {
    if std::mem::replace(&mut is_visited[group], true) {
        return None;
    }
    let onward = |&exit: &usize| if exit == 0 { Some(Vec::new()) } else { way_back(groups, exit, is_visited) };
    let mut way = groups[group].exits.iter().find_map(onward)?;
    way.insert(0, group);
    Some(way)
}

/// The groups from group 0 along each one's first exit, until one repeats or has none.
fn first_exits(groups: &[Group]) -> Vec<usize> {
    let mut way = vec![0];
    while let Some(&exit) = groups[way[way.len() - 1]].exits.first().filter(|exit| !way.contains(exit)) {
        way.push(exit);
    }
    way
}
