//! The games' own files, and courses that people made.

use std::fs;
use std::path::{Path, PathBuf};

use kcol::author::{self, BuildOptions, FindingKind, Severity};
use kcol::{Cast, Dialect, ErrorKind, Mesh, Source};
use kcol_core::{DVec3, Prism};
use kcol_format::{Kcl, Layout};
use kcol_testkit::{REAL_COURSES, samples};

use crate::build::assert_look_up_is_complete;
use crate::dialects::assert_same_prisms;
use crate::support::*;

fn every_file(samples: &Path) -> Vec<PathBuf> {
    let table = fs::read_to_string(samples.join("courses/expected.tsv")).unwrap();
    table.lines().skip(1).map(|row| samples.join("courses").join(row.split('\t').next().unwrap())).collect()
}

/// Every file that is not in an archive, opened and also decoded.
fn every_bare_file(samples: &Path) -> impl Iterator<Item = (Source, Kcl)> {
    let bare = every_file(samples).into_iter().filter(|path| path.extension().unwrap() == "kcl");
    bare.map(|path| (Source::open(&path).unwrap(), read(&path)))
}

fn read(path: &Path) -> Kcl {
    Kcl::read(&fs::read(path).unwrap(), None).unwrap()
}

fn width([a, b, c]: [DVec3; 3]) -> f64 {
    (b - a).cross(c - a).length() / a.distance(b).max(b.distance(c)).max(c.distance(a))
}

#[test]
fn every_witness_is_real_and_no_wii_course_has_an_error() {
    let Some(samples) = samples() else { return };
    for (source, kcl) in every_bare_file(&samples) {
        for finding in file_findings(&source) {
            match finding.kind {
                FindingKind::Hole => assert_real_hole(&kcl, &finding),
                FindingKind::Phantom => assert_eq!(replay(&kcl, &finding), (true, true), "{source:?}: {finding}"),
                _ => {}
            }
            assert!(kcl.dialect != Dialect::Wii || finding.severity == Severity::Warning, "{source:?}: {finding}");
        }
    }
}

#[test]
fn the_known_faults_of_real_courses_are_reported() {
    let Some(samples) = samples() else { return };
    for (course, zero_area) in REAL_COURSES.into_iter().zip([3313, 5000]) {
        let source = Source::open(samples.join(course)).unwrap();
        assert!(findings(&source, FindingKind::Degenerate).iter().map(|finding| finding.prism).eq([zero_area]));
        let phantoms = findings(&source, FindingKind::Phantom);
        assert!(phantoms.len() > 20 && phantoms.iter().any(|finding| finding.prism == zero_area));
    }
    let ship = file_findings(&Source::open(samples.join("courses/gc/killer-ship.arc")).unwrap());
    let errors = ship.iter().filter(|finding| finding.severity == Severity::Error);
    assert!(errors.map(|finding| (finding.kind, finding.prism)).eq([(FindingKind::Hole, 499)]));
}

#[test]
fn every_file_builds_into_each_dialect_that_can_hold_it() {
    let Some(samples) = samples() else { return };
    for (source, kcl) in every_bare_file(&samples) {
        let copies = kcl.copies();
        let firsts = (0..).zip(kcl.prisms()).filter(|(number, _)| !copies.contains(number));
        let prisms: Vec<Prism> = firsts.map(|(_, prism)| prism).collect();
        for dialect in Dialect::choices().filter(|&dialect| dialect != Dialect::Switch) {
            // Large leaves keep the test quick. The build itself searches for holes.
            match author::build(&source, &options(|o| (o.dialect, o.leaf_size) = (Some(dialect), 400))) {
                Ok(built) => assert_same_prisms(&prisms, &built),
                Err(error) => assert!(Layout::of(dialect).is_fixed() && error.kind() == ErrorKind::Limit, "{error}"),
            }
        }
    }
}

#[test]
fn each_model_gives_the_triangles_that_its_author_built() {
    let Some(samples) = samples() else { return };
    for name in ["hover-small", "hover-maze-1", "hover-maze-2", "lego-island"] {
        let model = Source::open(samples.join(format!("courses/obj/{name}.obj"))).unwrap();
        let ours = decode(&author::build(&model, &BuildOptions::default()).unwrap());
        let theirs = read(&samples.join(format!("courses/wii/{name}.kcl")));

        // Both keep the order of the faces, and only theirs lacks the slivers.
        let mut theirs = theirs.prisms().peekable();
        let mut unflagged = 0;
        for prism in ours.prisms() {
            let corners = prism.corners();
            match theirs.next_if(|other| corner_error(corners, other.corners()) < 0.5) {
                Some(other) if other.attribute == prism.attribute => {}
                Some(_) => unflagged += 1,
                None => assert!(width(corners) < 2.0, "{name} lacks {corners:?}"),
            }
        }
        assert_eq!(theirs.next(), None, "{name}");
        let left_out = model.names().iter().filter(|name| !name.is_matched());
        assert!(
            unflagged <= left_out.map(|name| name.triangles).sum::<usize>(),
            "{name}: {unflagged} attributes differ"
        );
    }
}

#[test]
fn wii_courses_survive_export_and_build() {
    let Some(samples) = samples() else { return };
    let folder = tempfile::tempdir().unwrap();
    let obj = folder.path().join("course.obj");
    for (source, kcl) in every_bare_file(&samples).filter(|(_, kcl)| kcl.dialect == Dialect::Wii) {
        author::export(&source, &obj).unwrap();
        let built = author::build(&Source::open(&obj).unwrap(), &BuildOptions::default()).unwrap();
        let before = Mesh::new(&source);
        let after = Mesh::new(&reopen(&built));
        let exported = (0..).zip(kcl.prisms().filter(|prism| prism.triangle().is_some()));
        let kept = exported.filter(|(number, _)| !built.degenerate.contains(number));
        for ((number, old), new) in kept.zip(decode(&built).prisms()) {
            let error = corner_error(old.corners(), new.corners());
            let is_needle = built.needles.contains(&number);
            assert!(old.attribute == new.attribute && (error < 0.1 || is_needle), "{source:?}: {number}: {error}");

            let center = (old.corners().into_iter().sum::<DVec3>() / 3.0).as_vec3();
            let ray = Cast::ray(center + old.normal, center - old.normal).mask(kcol::Mask::of(old.attribute));
            if let Some(hit) = before.cast(ray).filter(|_| !is_needle) {
                assert!(after.cast(ray).is_some_and(|again| (again.t - hit.t).abs() < 0.05), "{source:?}: {number}");
            }
        }
        assert!(built.needles.len() + built.degenerate.len() < 10, "{source:?}: {built:?}");
    }
}

#[test]
fn real_courses_rebuild_smaller_with_shorter_lists_and_no_holes() {
    let Some(samples) = samples() else { return };
    let folder = tempfile::tempdir().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let obj = folder.path().join("course.obj");
    for path in REAL_COURSES.map(|course| samples.join(course)) {
        author::export(&Source::open(&path).unwrap(), &obj).unwrap();
        let built = author::build(&Source::open(&obj).unwrap(), &BuildOptions::default()).unwrap();
        assert!((built.bytes().len() as u64) < fs::metadata(&path).unwrap().len(), "{built:?}");

        let original = read(&path);
        let rebuilt = decode(&built);
        let model = &rebuilt.models[0];
        let over_faces = || {
            model
                .iter_prisms()
                .map(|prism| prism.corners().into_iter().sum::<DVec3>().as_vec3() / 3.0 + prism.normal * 50.0)
        };
        let tried = |kcl: &Kcl| over_faces().map(|point| kcl.models[0].octree.leaf_at(point).len()).sum::<usize>();
        assert!(tried(&rebuilt) < tried(&original), "{} against {}", tried(&rebuilt), tried(&original));

        let spheres = (0..50_000).map(|at| sphere_near(&mut rng, &model.prism(at % model.prisms.len()), model));
        assert!(assert_look_up_is_complete(&built, spheres) > 50_000);
    }
}

#[test]
fn every_file_can_be_checked_exported_and_repaired() {
    let Some(samples) = samples() else { return };
    let folder = tempfile::tempdir().unwrap();
    for path in every_file(&samples) {
        let source = Source::open(&path).unwrap();
        let degenerate = findings(&source, FindingKind::Degenerate).len();
        let exported = author::export(&source, folder.path().join("course.obj")).unwrap();
        assert_eq!(exported.triangles + degenerate + exported.copies.len(), source.prism_count(), "{source:?}");
        let repaired = author::build(&source, &BuildOptions::default()).unwrap();
        assert_eq!(repaired.prism_count(), exported.triangles + degenerate, "{source:?}");
        assert_eq!(reopen(&repaired).dialect(), source.dialect());
    }
}
