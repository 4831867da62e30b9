//! The peers do the same work as kcol, or their timings would mean nothing.

use kcol_benches::peers::Parry;
use kcol_benches::{Course, QueryCounts, RowResult, Segment, Timing};

fn demo() -> Course {
    Course::demo(QueryCounts::STANDARD.divided_by(20), 1).unwrap()
}

#[test]
fn every_peer_counts_what_kcol_counts() {
    let course = demo();
    assert!(course.game.is_some());
    for result in course.rows().into_iter().map(|mut row| row.time(1)) {
        assert!(result.kcol.found_per_query() > 0.1 && !result.peers.is_empty(), "{result:?}");
        assert_eq!(result.disagreements().next(), None);
        if result.name.starts_with("game") {
            assert_eq!(result.peers[0].found, result.kcol.found, "{}: the rules are the same", result.name);
        }
    }
}

/// A count cannot tell the first hit from any other.
#[test]
fn parry_stops_where_kcol_stops() {
    let Course { mesh, queries, .. } = demo();
    let parry = Parry::new(&kcol_scenes::demo_course().triangles);
    for segments in [&queries.downward_rays, &queries.long_rays, &queries.short_sweeps, &queries.long_sweeps] {
        let is_apart = |segment: &&Segment| {
            let theirs = if segment.radius == 0.0 { parry.ray(segment) } else { parry.sweep(segment) };
            let ours = mesh.cast(segment.cast()).map(|hit| hit.t);
            (theirs.unwrap_or(1.0) - ours.unwrap_or(1.0)).abs() * segment.step().length() > 1.0
        };
        let apart = segments.iter().filter(is_apart).count();
        assert!(apart <= segments.len() / 100, "{apart} of {} stop over a unit apart", segments.len());
    }
}

#[test]
fn a_count_beyond_the_tolerance_is_reported() {
    let timing = |side: &str, found| Timing { side: side.to_owned(), ns: 1.0, queries: 1000, found };
    let peers = vec![timing("near", 1007), timing("far", 992)];
    let result = RowResult { name: "karts", family: "spheres", kcol: timing("kcol", 1000), peers };
    assert_eq!(result.disagreements().collect::<Vec<_>>(), ["karts: far finds 992 and kcol 1000, over 7 apart"]);
}
