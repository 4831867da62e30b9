//! A prism that reaches absurdly far is named, and can be dropped.

use kcol::Source;
use kcol::author::{self, BuildOptions, FixOptions};

use crate::support::*;

fn dropping() -> FixOptions {
    let mut options = FixOptions::default();
    options.drop_slivers = true;
    options
}

/// A course of 18 prisms, of which prism 7 has this `height`.
fn with_height(height: f32) -> Source {
    let mut kcl = decode(&build(&terrain(3, 700.0, |_, _| 100.0)));
    kcl.models[0].prisms[7].height = height;
    Source::from_bytes(&kcl.write().unwrap()).unwrap()
}

#[test]
fn a_stray_that_no_octree_can_cover_is_named_and_can_be_dropped() {
    let mut triangles = terrain(3, 700.0, |_, _| 100.0);
    triangles[7] = [triangles[7][0], [-3e12, 100.0, 4e12], [4e12, 100.0, 3e12]];
    for (source, name) in [(with_height(3e9), "1 stray prism (7)"), (source(&triangles, &[]), "1 stray triangle (7)")] {
        let error = author::build(&source, &BuildOptions::default()).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains("--drop-slivers"), "{error}");
        let mut options = BuildOptions::default();
        options.fix = Some(dropping());
        let built = author::build(&source, &options).unwrap();
        assert_eq!(built.changes[0].to_string(), "dropped strays: 1 prism (7)");
        assert_eq!((built.prism_count(), built.warnings), (17, vec![]));
    }
    assert!(author::fix(&with_height(3e9), &FixOptions::default()).unwrap_err().to_string().contains("prism (7)"));
    assert_eq!(author::fix(&with_height(3e9), &dropping()).unwrap().changes[0].prisms, [7]);
}

#[test]
fn a_nearer_stray_is_a_warning_and_a_wide_floor_is_none() {
    let warnings = |height| author::fix(&with_height(height), &FixOptions::default()).unwrap().warnings.concat();
    assert!(warnings(5e7).contains("1 stray prism (7)") && !warnings(1e6).contains("stray"));
    let kept = |height| author::fix(&with_height(height), &dropping()).unwrap().built.prism_count();
    assert_eq!([kept(5e7), kept(1e6)], [17, 18]);
}

#[test]
fn real_strays_are_named_and_dropped() {
    let Some(samples) = kcol_testkit::samples() else { return };
    for (name, strays) in [("cases/stray-prism.kcl", "(7)"), ("tracks/orange-loop-beta.kcl", "(1635, 1737, 1752)")] {
        let source = Source::open(samples.join(name)).unwrap();
        let error = author::fix(&source, &FixOptions::default()).unwrap_err().to_string();
        assert!(error.contains(strays), "{error}");
        assert!(author::fix(&source, &dropping()).unwrap().changes[0].to_string().ends_with(strays));
    }
}
