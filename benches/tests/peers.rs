//! The peers do the same work as kcol, or their timings would mean nothing.

use kcol_benches::peers::Parry;
use kcol_benches::{Amount, Course, Move, Outcome, Timing};

fn demo() -> Course {
    Course::demo(Amount::STANDARD.divided_by(20), 1).unwrap()
}

#[test]
fn every_peer_counts_what_kcol_counts() {
    let course = demo();
    assert!(course.game.is_some());
    for outcome in course.rows().into_iter().map(|mut row| row.time(1)) {
        assert!(outcome.kcol.found_per_query() > 0.1 && !outcome.peers.is_empty(), "{outcome:?}");
        assert_eq!(outcome.disagreements().next(), None);
        if outcome.name.starts_with("game") {
            assert_eq!(outcome.peers[0].found, outcome.kcol.found, "{}: the rules are the same", outcome.name);
        }
    }
}

/// A count cannot tell the first hit from any other.
#[test]
fn parry_stops_where_kcol_stops() {
    let Course { mesh, queries, .. } = demo();
    let parry = Parry::new(&kcol_scenes::demo_course().triangles);
    for moves in [&queries.downward_rays, &queries.long_rays, &queries.short_sweeps, &queries.long_sweeps] {
        let is_apart = |each: &&Move| {
            let theirs = if each.radius == 0.0 { parry.ray(each) } else { parry.sweep(each) };
            let ours = mesh.cast(each.cast()).map(|hit| hit.t);
            (theirs.unwrap_or(1.0) - ours.unwrap_or(1.0)).abs() * each.step().length() > 1.0
        };
        let apart = moves.iter().filter(is_apart).count();
        assert!(apart <= moves.len() / 100, "{apart} of {} stop over a unit apart", moves.len());
    }
}

#[test]
fn a_count_beyond_the_allowance_is_reported() {
    let timing = |side: &str, found| Timing { side: side.to_owned(), ns: 1.0, queries: 1000, found };
    let peers = vec![timing("near", 1007), timing("far", 992)];
    let outcome = Outcome { name: "karts", family: "spheres", kcol: timing("kcol", 1000), peers };
    assert_eq!(outcome.disagreements().collect::<Vec<_>>(), ["karts: far finds 992 and kcol 1000, over 7 apart"]);
}
