use kcol::author::Kmp;
use kcol::{Source, world};
use kcol_scenes::race::{Phase, Race, Track};
use kcol_testkit::{REAL_COURSES, samples};

fn run(track: Track, [karts, items, frames]: [usize; 3], threads: usize) -> Race {
    let mut race = Race::new(track, karts, items, 1);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| (0..frames).for_each(|_| race.frame()));
    race
}

fn track_of(source: &Source) -> Track {
    Track::new(source, source.kmp().unwrap().as_ref())
}

#[test]
fn karts_get_round_the_demo_and_nothing_falls_through() {
    let race = run(Track::demo(), [12, 50, 3600], 2);
    let totals = race.totals();
    assert_eq!((totals.fell_through, totals.respawns), (0, 0));
    assert!(race.laps().all(|laps| laps >= 1.0), "{:?}", Vec::from_iter(race.laps()));
    assert_eq!(
        totals.hash, 0x752E_23EA_D4C8_7ED6,
        "the bits differ from those of other machines, or the race has changed"
    );
}

#[test]
fn a_frame_reports_driving_and_then_the_phases_of_the_step() {
    let mut phases = Vec::new();
    Race::new(Track::demo(), 12, 50, 1).frame_with(|phase| phases.push(phase));
    assert_eq!(phases[0], Phase::Driving);
    for phase in [world::Phase::Meshes, world::Phase::Broad, world::Phase::Bodies] {
        assert!(phases[1..].contains(&Phase::Collision(phase)), "{phases:?}");
    }
}

#[test]
fn a_crowd_has_the_same_hash_on_one_thread_and_on_two() {
    let [one, two] = [1, 2].map(|threads| run(Track::demo(), [8000, 300, 8], threads).totals().clone());
    assert!(one.pairs > 8 * 600, "too few pairs to be shared out: {one:?}");
    assert_eq!((one.hash, one.contacts, one.pairs, one.fell_through), (two.hash, two.contacts, two.pairs, 0));
}

#[test]
fn nothing_falls_through_the_real_courses() {
    let Some(samples) = samples() else { return };
    for course in REAL_COURSES {
        let source = Source::open(samples.join(course)).unwrap();
        let [one, two] = [1, 2].map(|threads| run(track_of(&source), [12, 50, 3600], threads));
        assert_eq!((one.totals().fell_through, one.totals().hash), (0, two.totals().hash), "{course}");
        assert!(one.laps().all(|laps| laps > 0.5), "{course}: {:?}", Vec::from_iter(one.laps()));
    }
}

#[test]
fn with_no_route_karts_wander_at_the_scale_of_the_mesh() {
    for scale in [1e-3, 1.0, 50.0] {
        let triangles = kcol_scenes::demo_course().triangles;
        let scaled: Vec<_> =
            triangles.iter().map(|triangle| triangle.map(|corner| corner.map(|x| x * scale))).collect();
        let track = track_of(&Source::from_triangles(&scaled, &[]).unwrap());
        assert!((0.8..1.4).contains(&(track.scale() / scale)), "{} for {scale}", track.scale());
        let mut race = Race::new(track, 4, 6, 1);
        let mut driven = 0.0;
        for _ in 0..400 {
            let before = Vec::from_iter(positions(&race));
            race.frame();
            let moves = positions(&race).zip(before).filter(|((_, has_respawned), _)| !has_respawned);
            driven += moves.map(|((to, _), (from, _))| glam::Vec3::from(to).distance(from.into())).sum::<f32>();
        }
        assert!(driven / scale > 4.0 * 400.0 * 40.0, "they drove only {driven} at scale {scale}");
        assert_eq!(race.totals().fell_through, 0);
    }
}

#[test]
fn a_route_from_another_course_is_not_followed() {
    let Some(samples) = samples() else { return };
    let [first, second] = REAL_COURSES.map(|course| Source::open(samples.join(course)).unwrap());
    assert!(track_of(&first).has_lap());
    assert!(!Track::new(&kcol_scenes::demo_course().source(), second.kmp().unwrap().as_ref()).has_lap());
}

#[test]
fn karts_that_have_no_floor_fall_and_respawn() {
    let wall = [[[0.0, 0.0, 0.0], [0.0, 700.0, 0.0], [0.0, 0.0, 700.0]]];
    for triangles in [&wall[..], &[]] {
        let race = run(track_of(&Source::from_triangles(triangles, &[]).unwrap()), [3, 3, 400], 1);
        assert!(race.totals().respawns >= 3);
    }
}

#[test]
fn karts_lap_a_route_whose_first_group_links_to_itself_but_not_one_with_a_wall_across() {
    let Some(samples) = samples() else { return };
    let laps = |model: &str, kmp: &str| {
        let source = Source::open(samples.join("cases").join(model)).unwrap();
        let route = Kmp::open(samples.join("cases").join(kmp)).unwrap();
        Vec::from_iter(run(Track::new(&source, Some(&route)), [6, 0, 3600], 1).laps())
    };
    assert!(laps("self-link.obj", "self-link.kmp").iter().all(|&laps| laps > 1.0));
    assert!(laps("wall-across.obj", "good.kmp").iter().all(|&laps| laps < 1.0));
}

#[test]
fn more_karts_than_a_course_holds_spread_over_copies_of_it() {
    let race = run(Track::demo(), [100_000, 50, 3], 2);
    let totals = race.totals();
    assert!(race.copies() > 1 && totals.proved_moves > 150_000, "{totals:?}");
    assert_eq!((race.karts().count(), totals.fell_through, totals.respawns), (100_000, 0, 0));
}

fn positions(race: &Race) -> impl Iterator<Item = ([f32; 3], bool)> {
    race.karts().map(|(kart, has_respawned)| (kart.position, has_respawned))
}
