//! A sound course to plant faults in.

use kcol::author::{self, BuildOptions, CheckOptions, CheckReport, Finding, FindingKind, Kmp};
use kcol::{Contacts, GameMesh, Query, Source, Sphere};
use kcol_core::{Quat, Vec3};
use kcol_testkit::kmp::KmpFile;

use crate::support::{ROAD, Triangle, WALL, reopen, source};

pub const FALL_BOUNDARY: u16 = 0x10;
pub const SOFT: u16 = 0x8000;
/// The road's height.
pub const Y: f32 = 1000.0;

#[derive(Clone, Default)]
pub struct Track {
    pub triangles: Vec<Triangle>,
    pub attributes: Vec<u16>,
}

impl Track {
    /// A road from 0 to 4,000 in x and to 20,000 in z, with nothing round it.
    pub fn bare() -> Self {
        Self::default().floor([0.0, 4000.0], Y, [0.0, 20_000.0], ROAD)
    }

    /// That road over a fall boundary.
    pub fn sound() -> Self {
        Self::bare().floor([-20_000.0, 30_000.0], 100.0, [-20_000.0, 40_000.0], FALL_BOUNDARY)
    }

    pub fn triangle(mut self, corners: Triangle, attribute: u16) -> Self {
        self.triangles.push(corners);
        self.attributes.push(attribute);
        self
    }

    pub fn quad(self, [a, b, c, d]: [[f32; 3]; 4], attribute: u16) -> Self {
        self.triangle([a, b, c], attribute).triangle([a, c, d], attribute)
    }

    /// It faces up if both ranges ascend.
    pub fn floor(self, [x0, x1]: [f32; 2], y: f32, [z0, z1]: [f32; 2], attribute: u16) -> Self {
        self.quad([[x0, y, z0], [x0, y, z1], [x1, y, z1], [x1, y, z0]], attribute)
    }

    /// A wall that faces +z if `from` and `to`, each an x and a z, run along +x.
    pub fn wall(self, [x0, z0]: [f32; 2], [x1, z1]: [f32; 2], [low, high]: [f32; 2], attribute: u16) -> Self {
        self.quad([[x0, low, z0], [x1, low, z1], [x1, high, z1], [x0, high, z0]], attribute)
    }

    /// A wall on the road's rim at z = 0, which faces away from the road.
    pub fn rim_wall(self, heights: [f32; 2], attribute: u16) -> Self {
        self.wall([4000.0, 0.0], [0.0, 0.0], heights, attribute)
    }

    /// Barriers that face the road, this far inside its rims.
    pub fn fenced(self, inset: f32) -> Self {
        let corners =
            [[inset, inset], [4000.0 - inset, inset], [4000.0 - inset, 20_000.0 - inset], [inset, 20_000.0 - inset]];
        (0..4).fold(self, |track, side| track.wall(corners[side], corners[(side + 1) % 4], [Y, Y + 500.0], WALL))
    }

    /// The same course, turned about y, tilted and moved, so that nothing lies along an axis.
    pub fn askew(mut self, degrees: f32) -> Self {
        let turn =
            Quat::from_rotation_y(degrees.to_radians()) * Quat::from_rotation_x(0.1) * Quat::from_rotation_z(0.05);
        for corner in self.triangles.as_flattened_mut() {
            *corner = (turn * Vec3::from(*corner) + Vec3::new(-31_234.5, 9000.0, 7777.7)).into();
        }
        self
    }

    pub fn model(&self) -> Source {
        source(&self.triangles, &self.attributes)
    }

    pub fn kcl(&self) -> Source {
        reopen(&author::build(&self.model(), &BuildOptions::default()).unwrap())
    }

    pub fn check(&self, kmp: Option<&KmpFile>) -> CheckReport {
        check(&self.kcl(), kmp)
    }

    pub fn check_model(&self, kmp: Option<&KmpFile>) -> CheckReport {
        check(&self.model(), kmp)
    }
}

fn check(source: &Source, kmp: Option<&KmpFile>) -> CheckReport {
    let mut options = CheckOptions::default();
    options.kmp = kmp.map(|kmp| Kmp::from_bytes(&kmp.bytes()).unwrap());
    author::check(source, &options).unwrap()
}

/// A KMP that fits [`Track::sound`].
pub fn sound_kmp() -> KmpFile {
    let route: Vec<_> = (1..20).map(|step| [2000.0, Y + 50.0, 1000.0 * step as f32]).collect();
    KmpFile {
        starts: vec![([2000.0, Y, 8000.0], 0.0)],
        enemy_route: route.clone(),
        item_route: route,
        checkpoints: vec![([4000.0, 9000.0, 0.0, 9000.0], 0), ([4000.0, 15_000.0, 0.0, 15_000.0], 0)],
        keys: vec![(0, 0), (1, 1)],
        respawns: vec![([2000.0, Y + 100.0, 9000.0], 0.0)],
        ..KmpFile::default()
    }
}

pub fn of_kind(report: &CheckReport, kind: FindingKind) -> Vec<&Finding> {
    report.findings().filter(|finding| finding.kind == kind).collect()
}

/// The kinds that a kart meets, in the report's order.
pub fn met(report: &CheckReport) -> Vec<FindingKind> {
    let mut kinds: Vec<_> = report.places.iter().filter(|place| place.is_reachable).map(|place| place.kind).collect();
    kinds.dedup();
    kinds
}

/// Asserts that the game's rules give a deep contact with a hard wall for the finding's move.
pub fn assert_real_bean_corner(game: &GameMesh, finding: &Finding) {
    let query = Query::moving(Sphere::new(finding.position, finding.radius.unwrap()), finding.previous.unwrap());
    let mut contacts = Contacts::new();
    let wall = game.contacts(query, &mut contacts).iter().find(|contact| contact.prism == finding.prism);
    assert!(wall.is_some_and(|wall| wall.depth >= 20.0 && wall.attribute & SOFT == 0), "{finding}");
}
