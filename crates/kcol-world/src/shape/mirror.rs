//! A shape folded over its planes of symmetry.

use kcol_core::{Sphere, Vec3A};

/// Shapes of up to this many hitboxes meet by trying every pair.
pub const MAX_FOLDED: usize = 32;
/// Three mirror planes give a hitbox this many images, itself among them.
pub const IMAGES: usize = 8;

/// The hitbox nearest to a point is on the point's own side of each mirror plane. So folding the point over those
/// planes leaves few hitboxes to try: 5 of a kart's 20.
pub struct Folded {
    /// Those on the positive side of every mirror plane.
    pub hitboxes: Box<[Sphere]>,
    /// For each of those, the index in the shape of each of its images. Bit 0 of an image's number says whether it is
    /// mirrored along x, and so on.
    pub images: Box<[u8]>,
    /// For each axis, -1 if the shape is its own mirror image along it, and otherwise 1.
    pub mirrors: Vec3A,
    /// How far its centres reach from its origin along each axis.
    pub extents: Vec3A,
}

impl Folded {
    pub fn new(hitboxes: &[Sphere]) -> Option<Self> {
        if hitboxes.len() > MAX_FOLDED {
            return None;
        }
        let is_mirrored = [0, 1, 2].map(|axis| {
            hitboxes.iter().all(|&hitbox| {
                let mut image = hitbox;
                image.center[axis] = -image.center[axis];
                hitboxes.contains(&image)
            })
        });
        let is_kept = |hitbox: &Sphere| (0..3).all(|axis| !is_mirrored[axis] || hitbox.center[axis] >= 0.0);
        let kept: Box<[Sphere]> = hitboxes.iter().copied().filter(is_kept).collect();
        let image_of = |hitbox: &Sphere, number: usize| {
            let center =
                [0, 1, 2].map(|axis| if number >> axis & 1 != 0 { -hitbox.center[axis] } else { hitbox.center[axis] });
            hitboxes.iter().position(|other| *other == Sphere { center, ..*hitbox }).unwrap_or(0) as u8
        };
        Some(Self {
            images: kept.iter().flat_map(|hitbox| (0..IMAGES).map(move |number| image_of(hitbox, number))).collect(),
            hitboxes: kept,
            mirrors: is_mirrored.map(|is_mirrored| if is_mirrored { -1.0 } else { 1.0 }).into(),
            extents: hitboxes.iter().fold(Vec3A::ZERO, |extents, hitbox| extents.max(Vec3A::from(hitbox.center).abs())),
        })
    }
}
