//! Comparing courses, with edits whose true answer is known.

use kcol::author::{self, Diff, DiffOptions};
use kcol::{Dialect, Source};
use kcol_core::Vec3;
use proptest::prelude::*;

use crate::support::{FLOOR, Triangle, WALL, hills, in_dialect, reopen, soup, source, terrain};

fn diff(before: &Source, after: &Source) -> Diff {
    author::diff(before, after, &DiffOptions::default()).unwrap()
}

/// Added, removed, moved and changed.
fn counts(diff: &Diff) -> [usize; 4] {
    [diff.added.len(), diff.removed.len(), diff.moved.len(), diff.changed.len()]
}

fn between(before: &[Triangle], after: &[Triangle]) -> Diff {
    diff(&source(before, &[]), &source(after, &[]))
}

fn shifted(triangle: Triangle, shift: [f32; 3]) -> Triangle {
    triangle.map(|corner| (Vec3::from(corner) + Vec3::from(shift)).into())
}

fn built(source: &Source, dialect: Dialect) -> Source {
    reopen(&author::build(source, &in_dialect(dialect)).unwrap())
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(12))]

    #[test]
    fn planted_edits_are_found_in_any_order(seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let old = terrain(10, 500.0, |_, _| rng.f32() * 300.0);
        let mut new = Vec::new();
        let mut planted: [Vec<u32>; 3] = Default::default();
        for (prism, mut triangle) in (0..).zip(old.iter().copied()) {
            let edit = rng.usize(..12);
            match edit {
                0 => {}
                1 => new.push((shifted(triangle, [0.0, -30.0, 0.0]), 0)),
                2 => new.push((triangle, WALL)),
                3 => {
                    triangle[rng.usize(..3)][1] += 40.0;
                    new.push((triangle, 0));
                }
                _ => new.push((triangle, 0)),
            }
            if let Some(&list) = [0, 1, 2, 1].get(edit) {
                planted[list].push(prism);
            }
        }
        new.push((shifted(FLOOR[0], [0.0, 9000.0, 0.0]), 0));
        rng.shuffle(&mut new);
        new.iter_mut().for_each(|(triangle, _)| triangle.rotate_left(rng.usize(..3)));
        let (triangles, attributes): (Vec<_>, Vec<_>) = new.into_iter().unzip();

        let after = source(&triangles, &attributes);
        for after in [built(&after, Dialect::Wii), after] {
            let found = diff(&source(&old, &[]), &after);
            let prisms = |changes: &[author::FacePair]| changes.iter().map(|change| change.before.prism).collect();
            let removed: Vec<u32> = found.removed.iter().map(|face| face.prism).collect();
            prop_assert_eq!(&[removed, prisms(&found.moved), prisms(&found.changed)], &planted);
            prop_assert!(found.moved.iter().all(|change| (29.9..40.1).contains(&change.distance)));
            prop_assert_eq!([found.added.len(), found.unchanged], [1, old.len() - planted.concat().len()]);
        }
    }
}

#[test]
fn a_model_equals_its_build_in_every_dialect() {
    let model = source(&hills(12, 90.0), &[]);
    for &dialect in Dialect::ALL {
        assert_eq!(counts(&diff(&model, &built(&model, dialect))), [0; 4], "{dialect}");
    }
    let needles = source(&soup(&mut fastrand::Rng::with_seed(3), 400, Vec3::splat(50_000.0)), &[]);
    assert_eq!(counts(&diff(&built(&needles, Dialect::Wii), &needles)), [0; 4]);
}

#[test]
fn a_grid_that_is_shifted_moves_as_one() {
    let grid = terrain(40, 100.0, |_, _| 0.0);
    let found = between(&grid, &grid.iter().map(|&it| shifted(it, [330.0, 0.0, 440.0])).collect::<Vec<_>>());
    assert_eq!(counts(&found), [0, 0, grid.len(), 0]);
    assert!(found.moved.iter().all(|change| change.distance == 550.0));
}

#[test]
fn repeats_and_flips_are_differences() {
    let [a, b, c] = FLOOR[0];
    assert_eq!(counts(&between(&[FLOOR[0]; 3], &[FLOOR[0]; 2])), [0, 1, 0, 0]);
    assert_eq!(counts(&between(&[[a, b, c]], &[[a, c, b]])), [1, 1, 0, 0]);
    assert_eq!(counts(&between(&[[a, a, b]], &FLOOR)), [2, 0, 0, 0]);
    let lowered_wall = source(&[shifted(FLOOR[0], [0.0, -30.0, 0.0])], &[WALL]);
    assert_eq!(counts(&diff(&source(&FLOOR[..1], &[]), &lowered_wall)), [0, 0, 1, 1]);
}

#[test]
fn the_tolerance_decides_what_has_moved() {
    let within = |tolerance| {
        let mut options = DiffOptions::default();
        options.tolerance = tolerance;
        author::diff(&source(&FLOOR, &[]), &source(&FLOOR.map(|it| shifted(it, [0.0, 0.05, 0.0])), &[]), &options)
    };
    assert!(within(0.1).unwrap().is_empty());
    assert_eq!(counts(&within(0.0).unwrap()), [0, 0, 2, 0]);
    assert!(within(f32::NAN).is_err() && within(-1.0).is_err());
}

#[test]
fn types_are_counted_by_variant_and_bit() {
    let attributes = [0x0060, 0x2060, 0x4000, 0x802C, 0x0033];
    let types = author::count_types(&source(&[FLOOR[0]; 5], &attributes));
    let totals: Vec<_> = types.iter().map(|it| (it.number, [it.prisms, it.trickable, it.reject, it.soft])).collect();
    assert_eq!(totals, [(0, [3, 1, 1, 0]), (0x0C, [1, 0, 0, 1]), (0x13, [1, 0, 0, 0])]);
    let variants: Vec<_> = types.iter().flat_map(|it| &it.variants).map(|it| (it.number, it.name, it.prisms)).collect();
    assert_eq!(variants, [(0, Some("plain"), 1), (3, Some("smooth"), 2), (1, Some("rock"), 1), (1, None, 1)]);

    let raw = author::count_types(&Source::from_triangles(&[FLOOR[0]; 5], &attributes).unwrap());
    assert!(raw.len() == 5 && raw.iter().all(|it| it.name.is_none() && it.variants.is_empty() && it.soft == 0));
}
