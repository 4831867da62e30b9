//! The peers do the same work as kcol, or their timings would mean nothing.

use kcol_benches::balls::{Balls, KcolBalls};
use kcol_benches::frames::{KcolWorld, Recording, Touching};
use kcol_benches::peers::Parry;
use kcol_benches::{Course, Family, QueryCounts, RowResult, Segment, Timing};

fn demo() -> Course {
    Course::demo(QueryCounts::STANDARD.divided_by(20), 1).unwrap()
}

#[test]
fn every_peer_counts_what_kcol_counts() {
    let course = demo();
    assert!(course.game.is_some());
    for result in course.rows().into_iter().map(|mut row| row.time(1)) {
        assert!(result.kcol.found_per_query() > 0.1, "{result:?}");
        let needs = [("one slide", cfg!(feature = "rapier")), ("two-sided lines of sight", cfg!(feature = "embree"))];
        let has_peer = !needs.contains(&(result.name.as_str(), false));
        assert_eq!(!result.peers.is_empty(), has_peer, "{result:?}");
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

#[cfg(feature = "embree")]
#[test]
fn embree_stops_where_kcol_stops_in_every_width_of_packet() {
    let Course { mesh, queries, .. } = demo();
    let embree = kcol_benches::peers::Embree::new(&kcol_scenes::demo_course().triangles).unwrap();
    for rays in [&queries.downward_rays, &queries.long_rays, &queries.fans] {
        // An odd number of rays leaves the last packet part empty.
        let rays = &rays[1..];
        for hits in [
            embree.first_hits::<1>(rays),
            embree.first_hits::<4>(rays),
            embree.first_hits::<8>(rays),
            embree.first_hits::<16>(rays),
        ] {
            assert_eq!(hits.len(), rays.len());
            let is_apart = |(ray, theirs): &(&Segment, Option<f32>)| {
                let ours = mesh.cast(ray.cast()).map(|hit| hit.t);
                (theirs.unwrap_or(1.0) - ours.unwrap_or(1.0)).abs() * ray.step().length() > 1.0
            };
            let apart = rays.iter().zip(hits).filter(is_apart).count();
            assert!(apart <= rays.len() / 100, "{apart} of {} stop over a unit apart", rays.len());
        }
    }
}

#[cfg(feature = "rapier")]
#[test]
fn rapier_walks_where_kcol_walks() {
    let Course { mesh, queries, .. } = demo();
    let rapier = kcol_benches::peers::RapierController::new(&mesh, queries.scale).unwrap();
    let is_apart = |first_move: &&Segment| {
        let ours = kcol_scenes::workload::calls::walk(&mesh, first_move);
        ours.end.distance(rapier.walk(first_move).end) > first_move.step().length()
    };
    let apart = queries.walks.iter().filter(is_apart).count();
    assert!(apart <= queries.walks.len() / 10, "{apart} of {} walks end over a step apart", queries.walks.len());
}

#[test]
fn a_replayed_race_touches_the_course_and_itself() {
    let recording = Recording::new(300, 10, 1);
    let ours = recording.count(&mut KcolWorld::new(&recording));
    assert!(ours.karts_on_course > 2000 && ours.kart_pairs > 10, "{ours:?}");

    let peers: [Touching; _] = [
        #[cfg(feature = "rapier")]
        recording.count(&mut kcol_benches::peers::RapierPipeline::new(&recording).unwrap()),
        #[cfg(feature = "box3d")]
        {
            use kcol_benches::peers::{Box3dKarts, Job, KartShape};
            recording.count(&mut Box3dKarts::new(&recording, KartShape::Spheres, Job::Find))
        },
    ];
    for theirs in peers {
        let is_near = |ours: usize, theirs: usize| ours.abs_diff(theirs) <= ours / 10;
        assert!(is_near(ours.karts_on_course, theirs.karts_on_course), "{ours:?}, {theirs:?}");
        assert!(is_near(ours.kart_pairs, theirs.kart_pairs), "{ours:?}, {theirs:?}");
    }
}

#[test]
fn fast_balls_bounce_in_the_maze() {
    let balls = Balls::new(100, 3.0, 30, 1);
    let flights = [
        balls.count(&mut KcolBalls::new(&balls)),
        #[cfg(feature = "box3d")]
        balls.count(&mut kcol_benches::peers::Box3dBalls::new(&balls)),
    ];
    for flight in flights {
        assert!(flight.escaped == 0 && flight.contacts > 100 && flight.radii_a_step > 2.5, "{flight:?}");
    }
}

#[test]
fn real_steps_are_a_karts_and_leave_the_spheres_as_they_are() {
    let Course { queries, .. } = demo();
    for (moving, resting) in [(&queries.moving_karts, &queries.karts), (&queries.moving_scattered, &queries.scattered)]
    {
        assert_eq!(moving.spheres, resting.spheres);
        let step = |(from, to): (&[f32; 3], &[f32; 3])| glam::Vec3::from(*from).distance((*to).into());
        assert!(moving.previous.iter().zip(&resting.previous).map(step).all(|step| (84.0..86.0).contains(&step)));
    }
}

#[test]
fn a_peers_fastest_method_counts() {
    let timing = |method, ns| Timing { side: "Embree".to_owned(), method, ns, queries: 1, found: 1 };
    let peers = vec![timing(None, 3.0), timing(Some("packets of 8"), 2.0), timing(Some("packets of 16"), 4.0)];
    let result = RowResult { name: "rays".to_owned(), family: Family::CastBatches, kcol: timing(None, 1.0), peers };
    assert_eq!(result.peer("Embree").unwrap().method, Some("packets of 8"));
}

#[test]
fn a_count_beyond_the_tolerance_is_reported() {
    let timing = |side: &str, found| Timing { side: side.to_owned(), method: None, ns: 1.0, queries: 1000, found };
    let peers = vec![timing("near", 1007), timing("far", 992)];
    let result =
        RowResult { name: "karts".to_owned(), family: Family::SphereBatches, kcol: timing("kcol", 1000), peers };
    assert_eq!(result.disagreements().collect::<Vec<_>>(), ["karts: far finds 992 and kcol 1000, over 7 apart"]);
}
