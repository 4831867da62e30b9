//! The copies of a triangle on the borders of a version 2 file's models are one triangle.

use kcol::author::{self, Archive, AttributeEdit, BuildOptions, DiffOptions, FixOptions};
use kcol::{Dialect, OpenOptions, Source};
use kcol_format::Kcl;

use crate::support::*;

/// Two models, of which the first has `a` twice and `b`, and the second has `a` twice, `b` and `c`.
fn two_models() -> Source {
    let [a, b] = FLOOR;
    let c = a.map(|[x, y, z]| [x + 900.0, y, z]);
    let kcl = |triangles: &[Triangle]| {
        decode(&author::build(&source(triangles, &[]), &in_dialect(Dialect::Odyssey)).unwrap())
    };
    let first = kcl(&[a, a, b]);
    let mut models = [first.models.clone(), kcl(&[a, a, b, c]).models].concat();
    models[1].positions.iter_mut().for_each(|position| position.y = -0.0);
    Source::from_bytes(&Kcl { models, ..first }.write().unwrap()).unwrap()
}

fn unchanged(before: &Source, after: &Source) -> usize {
    let diff = author::diff(before, after, &DiffOptions::default()).unwrap();
    assert!(diff.is_empty(), "{diff:?}");
    diff.unchanged
}

fn exported(source: &Source) -> Source {
    Source::from_bytes(author::export_text(source, "a.mtl").obj.as_bytes()).unwrap()
}

#[test]
fn copies_go_with_the_borders_and_a_triangle_that_was_doubled_stays_so() {
    let split = two_models();
    let fixed = author::fix(&split, &FixOptions::default()).unwrap();
    let converted = author::build(&split, &in_dialect(Dialect::Gc)).unwrap();
    for built in [&fixed.built, &converted] {
        assert_eq!(built.changes[0].to_string(), "dropped copies from the borders of models: 3 prisms (3, 4, 5)");
        assert_eq!((built.prism_count(), unchanged(&split, &reopen(built))), (4, 4));
    }
    assert_eq!(fixed.added, []);
    assert_eq!(author::export_text(&split, "a.mtl").report.copies, [3, 4, 5]);
    assert_eq!(unchanged(&split, &exported(&split)), 4);
}

#[test]
fn a_flag_file_changes_the_copies_of_a_triangle_as_one() {
    let mut options = OpenOptions::default();
    options.flags = Some("a.flag".into());
    let files = [("a.kcl", two_models().to_kcl().unwrap().unwrap()), ("a.flag", b"0x0000 = 1".to_vec())];
    let fixed = author::fix(&Source::from_files("a.kcl", &files, &options).unwrap(), &FixOptions::default()).unwrap();
    assert_eq!([&fixed.changes[0].prisms[..], &fixed.changes[1].prisms], [&[0, 1, 2, 6][..], &[3, 4, 5]]);
}

#[test]
fn a_file_that_needs_its_models_keeps_them_and_a_fix_changes_all_copies_as_one() {
    let model = source(&hills(92, 100.0), &[]);
    let split = reopen(&author::build(&model, &in_dialect(Dialect::Deluxe)).unwrap());
    assert!(split.prism_count() > model.prism_count());
    assert_eq!([unchanged(&model, &split), exported(&split).prism_count()], [model.prism_count(); 2]);

    let mut edit = AttributeEdit::default();
    edit.set = 1;
    let mut cures = FixOptions::default();
    cures.edits.push(edit);
    let fixed = author::fix(&split, &cures).unwrap();
    assert_eq!((fixed.changes.len(), fixed.changes[0].prisms.len()), (1, model.prism_count()));
    assert_eq!(fixed.built.prism_count(), split.prism_count());
    assert!(decode(&fixed.built).prisms().all(|prism| prism.attribute == 1));

    // Splitting it again must not copy the copies.
    let converted = reopen(&author::build(&split, &in_dialect(Dialect::WiiU)).unwrap());
    assert_eq!((converted.prism_count(), unchanged(&model, &converted)), (split.prism_count(), model.prism_count()));
}

#[test]
fn real_files_of_eight_models_are_fixed_and_come_back_from_an_export_the_same() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let moving = Source::open(samples.join("courses/switch/moving.kcl")).unwrap();
    assert_eq!(author::fix(&moving, &FixOptions::default()).unwrap().built.prism_count(), 455);

    let path = samples.join("courses/switch/spin-clock.szs");
    let clock = Source::open(&path).unwrap();
    let archive = Archive::open(&path).unwrap();
    let model = exported(&clock);
    let mut options = BuildOptions::default();
    options.match_archive(&archive, &model);
    let packed = author::build(&model, &options).unwrap().pack_into(&archive).unwrap();
    assert_eq!(unchanged(&clock, &Source::from_bytes(&packed).unwrap()), 792);
}
