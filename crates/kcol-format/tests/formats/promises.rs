//! What each parser promises for any bytes at all. Each function says whether the bytes were accepted.
//!
//! The mutation tests and the targets in `fuzz/` both call these.

use kcol_core::{Aabb, Vec3};
use kcol_format::flags::{Embedded, FlagFile};
use kcol_format::kcl::WriteError;
use kcol_format::kmp::Sections;
use kcol_format::named::NamedTriangles;
use kcol_format::{FileFormat, Kcl, Model};

/// A KCL that reads can be walked, and reads the same after being written.
pub fn kcl(data: &[u8]) -> bool {
    let Ok(kcl) = Kcl::read(data, None) else { return false };
    kcl.models.iter().for_each(walk);
    match kcl.write() {
        Ok(written) => {
            let again = Kcl::read(&written, None).expect("what was written reads");
            assert_eq!((again.dialect, again.prism_count()), (kcl.dialect, kcl.prism_count()));
            assert_eq!(again.write(), Ok(written));
        }
        // Reading is the more lenient about these three.
        Err(WriteError::ReadsAsAnother { .. } | WriteError::OutOfRange { .. } | WriteError::TooMany { .. }) => {}
        Err(error) => assert!(error.to_string().contains("partition") || kcl.models[0].thickness < 1e-6, "{error}"),
    }
    true
}

fn walk(model: &Model) {
    assert_eq!(model.octree.validate(model.prisms.len()), Ok(()));
    let in_range = |list: &[u16]| assert!(list.iter().all(|&prism| usize::from(prism) < model.prisms.len()));
    model.iter_prisms().for_each(|prism| in_range(model.octree.leaf_at(prism.corner)));
    model.octree.leaves_touching(Aabb { min: Vec3::MIN, max: Vec3::MAX }, in_range);
    let mut leaves = model.octree.leaf_count();
    if leaves < 10_000 {
        model.octree.for_each_leaf(|_, _| leaves -= 1);
        assert_eq!(leaves, 0);
    }
}

/// What comes out of an archive is no longer packed.
pub fn archive(data: &[u8]) -> bool {
    let found = ["", "folder/course.kcl"].map(|wanted| kcol_format::archive::unpack(data, "track.szs", wanted));
    for unpacked in found.iter().flatten() {
        assert_ne!(FileFormat::of(&unpacked.file.data), Some(FileFormat::Packed));
        // Whatever the archive, replacing the file gives an error or another archive.
        if let Ok(repacked) = kcol_format::archive::replace(data, &unpacked.location, b"new contents") {
            assert_eq!(kcol_format::archive::is_packed(&repacked), kcol_format::archive::is_packed(data));
        }
    }
    found[0].is_ok()
}

/// A table has no more rows than bytes, whichever kind it is taken for.
pub fn table(data: &[u8]) -> bool {
    let kinds = [("a.pa", true), ("a.pa", false), ("aAttribute.byml", false)];
    let counts = kinds.map(|(path, is_big_endian)| kcol_format::table::rows(path, data, is_big_endian));
    assert!(counts.iter().flatten().all(|&rows| rows <= data.len()));
    counts.iter().any(Result::is_ok)
}

/// See [`assert_valid`].
pub fn obj(data: &[u8]) -> bool {
    kcol_format::obj::read(data).inspect(assert_valid).is_ok()
}

/// See [`assert_valid`]. Every other file that it names is full of zeros.
#[cfg(feature = "gltf")]
pub fn gltf(data: &[u8]) -> bool {
    kcol_format::gltf::read(data, |_, length| Ok(vec![0; length.min(1024)])).inspect(assert_valid).is_ok()
}

/// Every triangle is finite and has a name.
fn assert_valid(model: &NamedTriangles) {
    assert_eq!(model.corners.len(), model.part_of.len());
    assert!(model.corners.as_flattened().iter().all(|corner| corner.is_finite()));
    assert!(model.part_of.iter().all(|&part| (part as usize) < model.parts.len()));
}

/// Any name can be looked up, in any letter case.
pub fn flags(data: &[u8]) -> bool {
    let Ok(file) = FlagFile::read(data) else { return false };
    for name in String::from_utf8_lossy(data).split(['\n', '=']).take(8) {
        let upper = name.to_ascii_uppercase();
        assert_eq!(file.find(name).map(|(flag, _)| flag), file.find(&upper).map(|(flag, _)| flag));
        assert!(Embedded::in_name(name).is_none() || Embedded::in_name(&upper).is_some());
    }
    true
}

/// Every number is finite, and a route links only to its own points.
pub fn kmp(data: &[u8]) -> bool {
    let Ok(kmp) = Sections::read(data) else { return false };
    let is_finite = |numbers: &[f32]| numbers.iter().all(|number| number.is_finite());
    let mut poses = kmp.starts.iter().chain(&kmp.respawns).chain(&kmp.cannon_targets);
    assert!(poses.all(|pose| is_finite(&pose.position) && is_finite(&pose.rotation) && is_finite(&pose.forward)));
    assert!(kmp.checkpoints.iter().all(|line| is_finite(line.ends.as_flattened())));
    assert!(kmp.objects.iter().all(|object| is_finite(&object.position)));
    assert_eq!(kmp.is_for_one_player.len(), kmp.starts.len());
    assert!(kmp.checkpoints.iter().flat_map(|line| &line.next).all(|&next| next < kmp.checkpoints.len()));
    assert!(kmp.lap.iter().all(|&point| kmp.enemy_route[point].width.is_finite()));
    for route in [&kmp.enemy_route, &kmp.item_route] {
        assert!(
            route.iter().all(|point| is_finite(&point.position) && point.next.iter().all(|&next| next < route.len()))
        );
    }
    true
}
