//! What a type cannot say: the values of constants, memory layouts, and the names that programs parse and print.

use std::mem::offset_of;

use kcol::author::{FindingKind, Severity};
use kcol::broad::Layers;
use kcol::world::Targets;
use kcol::{Contact, Dialect, Feature, Mask, Sphere, Surfaces};

const TYPE_NAMES: &str = "\
    road slippery-road weak-off-road off-road heavy-off-road slippery-road-2 boost-panel boost-ramp jump-pad item-road
    solid-out-of-bounds moving-water wall invisible-wall item-wall wall-2 fall-boundary cannon-trigger
    route-recalculation half-pipe-ramp player-wall moving-road sticky-road road-2 sound-trigger weak-wall
    effect-trigger item-state-modifier half-pipe-invisible-wall rotating-road special-wall invisible-wall-2";

#[test]
fn constants_keep_their_values() {
    assert_eq!(Sphere::LIMIT, 1e18);
    assert_eq!(Mask::NONE, Mask(0));
    assert_eq!(Layers::ALL, Layers::new(u32::MAX, u32::MAX));
    assert_eq!(Targets::ALL, Targets::on_layers(u32::MAX, u32::MAX));
    assert_eq!(Targets::MESHES, Targets::on_layers(u32::MAX, 0));
    let wii = Surfaces::by_type(Mask::FLOOR, Mask::WALL).with_solid(Mask::SOLID).with_one_way(Mask::ONE_WAY);
    assert_eq!(Surfaces::MARIO_KART_WII, wii);
}

#[test]
fn masks_keep_their_names_and_bits() {
    for (name, mask, bits) in [
        ("all", Mask::ALL, 0xFFFF_FFFF),
        ("kart", Mask::KART, 0xEAF8_BDFF),
        ("solid", Mask::SOLID, 0xF0F8_FFFF),
        ("floors", Mask::FLOOR, 0x20E8_0FFF),
        ("walls", Mask::WALL, 0xD010_F000),
        ("one-way", Mask::ONE_WAY, 0x0507_0000),
    ] {
        assert_eq!(mask, Mask(bits), "{name}");
        assert_eq!(name.parse::<Mask>().unwrap(), mask);
    }
    for (attribute, name) in (0..).zip(TYPE_NAMES.split_whitespace()) {
        assert_eq!(Mask::type_name(attribute), name);
        assert_eq!(name.parse::<Mask>().unwrap(), Mask(1 << attribute));
    }
}

#[test]
fn variants_keep_their_names() {
    for (index, name) in ["wii", "gc", "3ds", "ds", "gc-le", "sm64ds", "switch", "wiiu"].into_iter().enumerate() {
        let dialect: Dialect = name.parse().unwrap();
        assert_eq!(dialect as usize, index);
        assert_eq!(dialect.to_string(), name);
        assert!(Dialect::ALL.contains(&dialect));
    }
    for (kind, name) in [
        (FindingKind::Hole, "hole"),
        (FindingKind::Degenerate, "degenerate"),
        (FindingKind::Phantom, "phantom"),
        (FindingKind::FaceDownRoad, "face_down_road"),
        (FindingKind::CrowdedLeaf, "crowded_leaf"),
        (FindingKind::ExposedWallEdge, "exposed_wall_edge"),
    ] {
        assert_eq!(kind.to_string(), name);
    }
    assert_eq!([Severity::Error, Severity::Warning].map(|severity| severity.to_string()), ["error", "warning"]);
    assert_eq!([Feature::Face, Feature::Edge, Feature::Corner].map(Feature::name), ["face", "edge", "corner"]);
}

#[test]
fn c_layouts_stay_as_they_are() {
    assert_eq!([offset_of!(Sphere, center), offset_of!(Sphere, radius), size_of::<Sphere>()], [0, 12, 16]);
    assert_eq!([offset_of!(Contact, prism), offset_of!(Contact, depth), offset_of!(Contact, normal)], [0, 4, 8]);
    assert_eq!([offset_of!(Contact, attribute), offset_of!(Contact, feature)], [20, 22]);
    assert_eq!(size_of::<Feature>(), 1);
}
