//! A sound circuit with its KMP, to plant faults in.

use kcol::author::{CheckReport, FindingKind, Place};
use kcol_core::{Quat, Vec3};
use kcol_testkit::kmp::KmpFile;

use crate::support::{ROAD, WALL};
use crate::track::{FALL_BOUNDARY, Track, Y, met};

/// The z of the straight's two sides. It runs along +x from 0 to 30,000, and its start is at 8,000.
pub const ACROSS: [f32; 2] = [0.0, 3000.0];
pub const FENCE: [f32; 2] = [Y, Y + 500.0];

/// A fenced ring of road, 30,000 by 20,000 and 3,000 wide, over a fall boundary.
#[derive(Clone)]
pub struct Circuit {
    pub track: Track,
    pub kmp: KmpFile,
}

impl Circuit {
    pub fn sound() -> Self {
        Self::unfinished().road([14_000.0, 22_000.0], Y).outer_fence([14_000.0, 22_000.0], FENCE)
    }

    /// It lacks the straight's outer fence from x = 14,000 to 22,000.
    pub fn unfenced() -> Self {
        Self::unfinished().road([14_000.0, 22_000.0], Y)
    }

    /// It lacks the straight's road from x = 14,000 to 22,000.
    pub fn unpaved() -> Self {
        Self::unfinished().outer_fence([14_000.0, 22_000.0], FENCE)
    }

    fn unfinished() -> Self {
        let mut track = Track::default()
            .floor([-9e3, 39e3], 100.0, [-9e3, 29e3], FALL_BOUNDARY)
            .floor([0.0, 14e3], Y, ACROSS, ROAD)
            .floor([22e3, 30e3], Y, ACROSS, ROAD)
            .floor([27e3, 30e3], Y, [3e3, 17e3], ROAD)
            .floor([0.0, 30e3], Y, [17e3, 20e3], ROAD)
            .floor([0.0, 3e3], Y, [3e3, 17e3], ROAD);
        let outer = [[22e3, 0.0], [30e3, 0.0], [30e3, 20e3], [0.0, 20e3], [0.0, 0.0], [14e3, 0.0]];
        let inner = [[3e3, 3e3], [3e3, 17e3], [27e3, 17e3], [27e3, 3e3], [3e3, 3e3]];
        for ends in outer.windows(2).chain(inner.windows(2)) {
            track = track.wall(ends[0], ends[1], FENCE, WALL);
        }
        Self { track, kmp: kmp() }
    }

    pub fn with(self, change: impl FnOnce(Track) -> Track) -> Self {
        Self { track: change(self.track), ..self }
    }

    pub fn with_kmp(mut self, change: impl FnOnce(&mut KmpFile)) -> Self {
        change(&mut self.kmp);
        self
    }

    pub fn road(self, along: [f32; 2], y: f32) -> Self {
        self.strip(along, [y, y], ROAD)
    }

    /// A floor across the whole straight, with a height at each end.
    pub fn strip(self, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2], attribute: u16) -> Self {
        let [z0, z1] = ACROSS;
        self.with(|track| track.quad([[x0, y0, z0], [x0, y0, z1], [x1, y1, z1], [x1, y1, z0]], attribute))
    }

    /// It faces the road if `along` ascends.
    pub fn outer_fence(self, [x0, x1]: [f32; 2], heights: [f32; 2]) -> Self {
        self.with(|track| track.wall([x0, 0.0], [x1, 0.0], heights, WALL))
    }

    /// A wall on the straight that faces the karts if `across` ascends.
    pub fn barrier(self, x: f32, [z0, z1]: [f32; 2], heights: [f32; 2], attribute: u16) -> Self {
        self.with(|track| track.wall([x, z0], [x, z1], heights, attribute))
    }

    pub fn check(&self) -> CheckReport {
        self.track.check(Some(&self.kmp))
    }

    /// The same circuit, turned about y and moved.
    pub fn placed(mut self, degrees: f32, offset: [f32; 3]) -> Self {
        let turn = Quat::from_rotation_y(degrees.to_radians());
        let place = |point: &mut [f32; 3]| *point = (turn * Vec3::from(*point) + Vec3::from(offset)).into();
        let kmp = &mut self.kmp;
        self.track.triangles.as_flattened_mut().iter_mut().for_each(place);
        kmp.enemy_route.iter_mut().chain(&mut kmp.item_route).for_each(place);
        kmp.objects.iter_mut().for_each(|(_, position)| place(position));
        for (position, heading) in kmp.starts.iter_mut().chain(&mut kmp.respawns).chain(&mut kmp.cannon_targets) {
            place(position);
            *heading += degrees;
        }
        for end in kmp.checkpoints.iter_mut().flat_map(|(ends, _)| ends.chunks_mut(2)) {
            let mut point = [end[0], 0.0, end[1]];
            place(&mut point);
            end.copy_from_slice(&[point[0], point[2]]);
        }
        self
    }

    /// Asserts that a kart meets just these kinds, however the circuit is placed. It gives the first message.
    #[track_caller]
    pub fn has(&self, kinds: &[FindingKind]) -> String {
        let placements =
            [(45.0, [-71_234.5, 300.0, 8888.8]), (197.3, [150_321.0, 20_000.0, -90_077.7]), (0.0, [0.0; 3])];
        let mut message = String::new();
        for (degrees, offset) in placements {
            let report = self.clone().placed(degrees, offset).check();
            let pressing: Vec<&Place> = report.places.iter().filter(|place| place.is_pressing()).collect();
            let shown: Vec<String> = pressing.iter().map(|place| place.findings[0].to_string()).collect();
            assert_eq!(met(&report), kinds, "turned by {degrees}: {shown:#?}");
            message = pressing.first().map(|place| place.findings[0].message.clone()).unwrap_or_default();
        }
        message
    }

    #[track_caller]
    pub fn is_quiet(&self) {
        self.has(&[]);
    }
}

/// Twelve points and checkpoints. Checkpoints 0 to 2 are on the straight, and 3, 5, 9 and 11 are at the corners.
fn kmp() -> KmpFile {
    let middles = [
        ([8e3, 1500.0], [0.0, -1.0]),
        ([13e3, 1500.0], [0.0, -1.0]),
        ([24e3, 1500.0], [0.0, -1.0]),
        ([28_500.0, 1500.0], [1.0, -1.0]),
        ([28_500.0, 10e3], [1.0, 0.0]),
        ([28_500.0, 18_500.0], [1.0, 1.0]),
        ([22e3, 18_500.0], [0.0, 1.0]),
        ([15e3, 18_500.0], [0.0, 1.0]),
        ([8e3, 18_500.0], [0.0, 1.0]),
        ([1500.0, 18_500.0], [-1.0, 1.0]),
        ([1500.0, 10e3], [-1.0, 0.0]),
        ([1500.0, 1500.0], [-1.0, -1.0]),
    ];
    let route = middles.map(|([x, z], _)| [x, Y + 50.0, z]).to_vec();
    let checkpoint = |(index, ([x, z], [dx, dz])): (u8, ([f32; 2], [f32; 2]))| {
        ([x + 2e3 * dx, z + 2e3 * dz, x - 2e3 * dx, z - 2e3 * dz], index / 4)
    };
    KmpFile {
        starts: vec![([8e3, Y, 1500.0], 90.0)],
        enemy_route: route.clone(),
        item_route: route,
        checkpoints: (0..).zip(middles).map(checkpoint).collect(),
        keys: vec![(0, 0), (4, 1), (8, 2)],
        respawns: vec![([7e3, Y, 1500.0], 90.0), ([28_500.0, Y, 9e3], 0.0), ([9e3, Y, 18_500.0], -90.0)],
        ..KmpFile::default()
    }
}
