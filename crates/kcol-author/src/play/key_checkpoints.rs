//! Checks that every way round passes the lap line and the key checkpoints, in order.

use kcol_query::Mesh;
use kcol_source::Kmp;

use super::checkpoints;
use super::graph::Graph;
use crate::{Finding, FindingKind};

pub(super) fn check(mesh: &Mesh, kmp: &Kmp) -> Vec<Finding> {
    let lines = kmp.checkpoints();
    let finding =
        |index: usize, message| checkpoints::finding(mesh, FindingKind::MissingKeyCheckpoint, &lines[index], message);
    let last_key = lines.iter().filter_map(|line| line.key).max().unwrap_or(0);
    match lines.iter().position(|line| line.key == Some(0)) {
        _ if kmp.is_arena() => return Vec::new(),
        None => return vec![finding(0, "no checkpoint is the lap line, so no lap is counted".to_owned())],
        Some(lap_line) if last_key == 0 => {
            return vec![finding(
                lap_line,
                "there is no key checkpoint, so a lap counts without being driven".to_owned(),
            )];
        }
        Some(_) => {}
    }
    let graph = checkpoints::graph(kmp);
    let linked = lines.iter().enumerate().filter(|&(index, _)| !graph.next[index].is_empty());
    let check = |(index, key): (usize, u8)| {
        let expected = if key == last_key { 0 } else { key + 1 };
        let is_wrong = |&(_, next_key): &(usize, u8)| next_key != expected && next_key != key;
        let (next, next_key) = next_keys(kmp, &graph, index).into_iter().find(is_wrong)?;
        let [key, next_key, expected] = [key, next_key, expected].map(name);
        let message =
            format!("a way from {key} (checkpoint {index}) comes to {next_key} (checkpoint {next}) before {expected}");
        Some(finding(next, message))
    };
    linked.filter_map(|(index, line)| Some((index, line.key?))).filter_map(check).collect()
}

/// The first key checkpoint on each way on from checkpoint `start`, with its number.
fn next_keys(kmp: &Kmp, graph: &Graph, start: usize) -> Vec<(usize, u8)> {
    let mut keys = Vec::new();
    let mut is_visited = vec![false; graph.points.len()];
    let mut stack = graph.next[start].clone();
    while let Some(index) = stack.pop() {
        match kmp.checkpoints()[index].key {
            _ if std::mem::replace(&mut is_visited[index], true) => {}
            Some(key) => keys.push((index, key)),
            None => stack.extend(&graph.next[index]),
        }
    }
    keys
}

fn name(key: u8) -> String {
    if key == 0 { "the lap line".to_owned() } else { format!("key {key}") }
}
