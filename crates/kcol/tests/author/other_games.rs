//! What `build` and `check` know of each game's units and loader.

use kcol::author::{self, FindingKind};
use kcol::{Dialect, OpenOptions, Source};
use kcol_format::PartitionCell;
use kcol_testkit::pack;

use crate::support::*;

fn beam(width: f32) -> [Triangle; 2] {
    FLOOR.map(|triangle| triangle.map(|[x, y, z]| [x / 700.0 * 10_000.0, y, z / 700.0 * width]))
}

#[test]
fn prisms_that_galaxy_and_odyssey_switch_off_are_reported() {
    let along_diagonal = |[x, y, z]: [f32; 3]| [0.6 * x - 0.8 * z + 50.0, y - 9.0, 0.8 * x + 0.6 * z];
    for (dialect, width, count) in [
        (Dialect::Gc, 80.0, 2),
        (Dialect::Odyssey, 80.0, 2),
        (Dialect::Odyssey, 120.0, 0),
        (Dialect::Deluxe, 80.0, 0),
        (Dialect::Wii, 80.0, 0),
    ] {
        let triangles = beam(width).map(|triangle| triangle.map(along_diagonal));
        let built = author::build(&source(&triangles, &[]), &in_dialect(dialect)).unwrap();
        let is_warned = built.warnings.iter().any(|warning| warning.contains("switches off 2 thin triangles (0, 1)"));
        let found = findings(&reopen(&built), FindingKind::SwitchedOff);
        assert_eq!((is_warned, found.len()), (count > 0, count), "{dialect} {width}");
        assert!(found.iter().all(|finding| finding.message.contains("switches it off")));
    }
}

#[test]
fn a_stray_triangle_that_nests_the_models_too_deep_is_reported() {
    let mut triangles = terrain(91, 100.0, |_, _| 0.0);
    for is_deep in [false, true] {
        let built = author::build(&source(&triangles, &[]), &in_dialect(Dialect::WiiU)).unwrap();
        assert_eq!(built.warnings.iter().any(|warning| warning.contains("levels deep")), is_deep, "{built:?}");
        triangles.push(FLOOR[0].map(|[x, y, z]| [x + 400_000.0, y, z]));
    }
}

#[test]
fn check_counts_the_levels_of_models_and_survives_a_loop() {
    let mut kcl = decode(&author::build(&source(&FLOOR, &[]), &in_dialect(Dialect::Deluxe)).unwrap());
    // With no radius it is Odyssey's, which tries every model however deep.
    for (levels, radius, count) in [(3, 25.0, 0), (4, 25.0, 1), (4, 0.0, 0)] {
        kcl.models[0].sphere_radius = Some(radius);
        let mut cells = vec![PartitionCell::Empty; 8 * levels];
        (1..levels).for_each(|level| cells[8 * level - 8] = PartitionCell::Split { first: 8 * level as u32 });
        cells[8 * levels - 8] = PartitionCell::Model(0);
        kcl.partition.as_mut().unwrap().cells = cells;
        let mut bytes = kcl.write().unwrap();
        // The second key of the first block now leads back to that block.
        bytes[0x3C..0x40].fill(0);
        assert_eq!(findings(&Source::from_bytes(&bytes).unwrap(), FindingKind::DeepModel).len(), count);
    }
}

#[test]
fn mario_kart_8_keeps_its_margins_between_its_two_dialects() {
    let convert = |from, radius, to| {
        let mut first = in_dialect(from);
        first.thickness = Some(33.0);
        first.radius = Some(radius);
        let kcl = reopen(&author::build(&source(&FLOOR, &[]), &first).unwrap());
        let converted = reopen(&author::build(&kcl, &in_dialect(to)).unwrap());
        [converted.thickness(), converted.sphere_radius()].map(Option::unwrap)
    };
    assert_eq!(convert(Dialect::WiiU, 27.0, Dialect::Deluxe), [33.0, 27.0]);
    assert_eq!(convert(Dialect::Deluxe, 27.0, Dialect::WiiU), [33.0, 27.0]);
    assert_eq!(convert(Dialect::Odyssey, 0.0, Dialect::WiiU), [30.0, 25.0]);
    assert_eq!(convert(Dialect::Odyssey, 0.0, Dialect::Deluxe), [30.0, 25.0]);
    assert_eq!(convert(Dialect::ThreeDs, 27.0, Dialect::Odyssey), [40.0, 0.0]);
}

#[test]
fn switch_is_refused_unless_the_source_or_a_radius_tells_the_game() {
    let game = |source: &Source, radius| {
        let options = options(|options| (options.dialect, options.radius) = (Some(Dialect::Switch), radius));
        author::build(source, &options).map(|built| built.game()).map_err(|error| error.to_string())
    };
    let model = source(&FLOOR, &[]);
    let kcl = |dialect| reopen(&author::build(&model, &in_dialect(dialect)).unwrap());
    for source in [&model, &kcl(Dialect::Wii)] {
        assert!(game(source, None).unwrap_err().contains("choose odyssey or deluxe"));
        assert_eq!([game(source, Some(0.0)), game(source, Some(25.0))], [Ok(Dialect::Odyssey), Ok(Dialect::Deluxe)]);
    }
    assert_eq!(game(&kcl(Dialect::Odyssey), None), Ok(Dialect::Odyssey));
    assert_eq!(game(&kcl(Dialect::WiiU), None), Ok(Dialect::Deluxe));
}

#[test]
fn the_game_of_a_switch_file_is_the_named_one_or_that_of_its_packing_or_its_radius() {
    let [odyssey, deluxe] = [Dialect::Odyssey, Dialect::Deluxe]
        .map(|game| author::build(&source(&FLOOR, &[]), &in_dialect(game)).unwrap().bytes().to_vec());
    let with_table = pack::sarc(&[("A.kcl", &deluxe), ("AAttribute.byml", b"")], true, false);
    for (bytes, named, game) in [
        (&odyssey, None, Dialect::Odyssey),
        (&deluxe, None, Dialect::Deluxe),
        (&deluxe, Some(Dialect::Switch), Dialect::Deluxe),
        (&deluxe, Some(Dialect::Odyssey), Dialect::Odyssey),
        (&with_table, None, Dialect::Odyssey),
        (&pack::yaz0(&odyssey), None, Dialect::Deluxe),
    ] {
        let mut options = OpenOptions::default();
        options.dialect = named;
        let source = Source::from_bytes_with(bytes, &options).unwrap();
        assert_eq!((source.dialect(), source.game()), (Some(Dialect::Switch), Some(game)));
    }
}

#[test]
fn real_mario_kart_8_tracks_convert_both_ways_and_get_no_word_of_odyssey() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let open = |name: &str| Source::open(samples.join("tracks").join(name)).unwrap();
    let [deluxe, wii_u] = ["challenge-circuit-deluxe.szs", "challenge-circuit-wiiu.kcl"].map(open);
    for (from, to) in [(&deluxe, &wii_u), (&wii_u, &deluxe)] {
        let converted = reopen(&author::build(from, &in_dialect(to.game().unwrap())).unwrap());
        assert!(author::diff(&converted, to, &Default::default()).unwrap().is_empty());
        assert_eq!(
            (converted.game(), converted.thickness(), converted.sphere_radius()),
            (to.game(), Some(30.0), Some(25.0))
        );
    }
    for track in [deluxe, open("wario-shipyard-deluxe.szs"), open("wuhu-town-deluxe.szs")] {
        let built = author::build(&track, &Default::default()).unwrap();
        assert_eq!((built.game(), built.prism_count()), (Dialect::Deluxe, track.prism_count()));
        assert!(!built.warnings.concat().contains("Odyssey"));
        assert_eq!(findings(&track, FindingKind::SwitchedOff), []);
    }
}

#[test]
fn a_wii_model_in_metres_gets_a_hint() {
    let has_hint = |triangles: &[Triangle], options| {
        let built = author::build(&source(triangles, &[]), &options).unwrap();
        built.warnings.iter().any(|warning| warning.contains("--scale 100"))
    };
    let level = |side, square| terrain(side, square, |_, _| 0.0);
    assert!(
        has_hint(&level(1, 200.0), in_dialect(Dialect::Wii)) && has_hint(&level(30, 30.0), in_dialect(Dialect::Wii))
    );
    assert!(!has_hint(&FLOOR, in_dialect(Dialect::Wii)) && !has_hint(&level(1, 200.0), in_dialect(Dialect::Ds)));
    assert!(!has_hint(&level(1, 2.0), options(|options| options.scale = 100.0)));
}
