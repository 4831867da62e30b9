//! A model's scale and up axis, in every command that takes a model.

use crate::{COURSE, Folder};

/// [`COURSE`] in metres, with z up.
const IN_METRES: &str = "\
v 0 0 0\nv 0 -7 0\nv 7 -7 0\nv 7 0 0\nusemtl road_F0060.001\nf 1 2 3 4
v 3 0 -2\nv 3 0 0.2\nv 3 -7 0.2\nv 3 -7 -2\nusemtl fence_F000C\nf 5 6 7 8\n";

fn both() -> Folder {
    Folder::with(&[("units.obj", COURSE), ("metres.obj", IN_METRES), ("q.csv", "100,-100,90,0,100,-100,-10\n")])
}

#[test]
fn a_model_in_metres_is_the_same_as_its_build_given_its_scale_and_up() {
    let folder = both();
    folder.kcol("build metres.obj -o a.kcl --scale 100 --up z", 0);
    folder.kcol("diff metres.obj a.kcl", 1);
    folder.kcol("diff metres.obj a.kcl --scale 100 --up z", 0);
    folder.kcol("diff a.kcl metres.obj --scale 100 --up z", 0);
    folder.kcol("diff metres.obj metres.obj --scale 100 --up z", 0);
    for line in ["diff a.kcl a.kcl --scale 100", "info a.kcl --scale 100", "export a.kcl -o a.obj --up z"] {
        assert!(folder.kcol(line, 2).err.contains("a.kcl: a KCL is already in the game's units"), "{line}");
    }
}

#[test]
fn commands_see_a_model_as_its_build_places_it() {
    let folder = both();
    let placed = "metres.obj --scale 100 --up z";
    assert_eq!(folder.kcol(&format!("info {placed}"), 0).out, folder.kcol("info units.obj", 0).out);
    folder.kcol(&format!("export {placed} -o out.obj"), 0);
    folder.kcol("diff out.obj units.obj", 0);
    folder.kcol(&format!("view {placed} -o map.png --size 64"), 0);
    let hash = |model: &str| folder.kcol(&format!("race {model} --karts 1 --items 0 --frames 5 --json"), 0).json();
    assert_eq!(hash(placed)["hash"], hash("units.obj")["hash"]);
    for scale in ["0", "-1", "nan"] {
        assert!(folder.kcol(&format!("info metres.obj --scale {scale}"), 2).err.contains("above 0"));
    }
}

#[test]
fn queries_are_in_the_scaled_models_own_axes() {
    let folder = both();
    let first = |line: &str| folder.kcol(&format!("{line} --scale 100 --up z --format json"), 0).json()[0].clone();
    assert_eq!(first("query metres.obj --sphere 100,-100,40,50")["depth"], 10.0);
    assert_eq!(first("cast metres.obj --queries q.csv")["floor"], true);
    assert_eq!(first("slide metres.obj --queries q.csv")["grounded"], true);
}
