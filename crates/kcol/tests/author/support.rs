//! Meshes to build, and plain ways to check the result.

use kcol::author::{self, BuildOptions, Built, Finding, FindingKind};
use kcol::{Dialect, Source, Sphere};
use kcol_core::{Aabb, DVec3, Prism, Vec3};
use kcol_format::{Kcl, Model};
use kcol_narrow::{ContactMode, game};

pub type Triangle = [[f32; 3]; 3];

pub const ROAD: u16 = 0x00;
pub const WALL: u16 = 0x0C;
pub const FLOOR: [Triangle; 2] = [
    [[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]],
    [[700.0, 0.0, 700.0], [700.0, 0.0, 0.0], [0.0, 0.0, 700.0]],
];

pub fn source(triangles: &[Triangle], attributes: &[u16]) -> Source {
    Source::from_triangles(triangles, attributes).unwrap().with_wii_types()
}

pub fn options(change: impl FnOnce(&mut BuildOptions)) -> BuildOptions {
    let mut options = BuildOptions::default();
    change(&mut options);
    options
}

/// Options for `dialect`. A model needs a game in place of `switch`, so that stands for Odyssey.
pub fn in_dialect(dialect: Dialect) -> BuildOptions {
    options(|options| options.dialect = Some(if dialect == Dialect::Switch { Dialect::Odyssey } else { dialect }))
}

pub fn build(triangles: &[Triangle]) -> Built {
    author::build(&source(triangles, &[]), &BuildOptions::default()).unwrap()
}

pub fn decode(built: &Built) -> Kcl {
    Kcl::read(built.bytes(), None).unwrap()
}

pub fn reopen(built: &Built) -> Source {
    Source::from_bytes(built.bytes()).unwrap()
}

pub fn findings(source: &Source, kind: FindingKind) -> Vec<Finding> {
    file_findings(source).into_iter().filter(|finding| finding.kind == kind).collect()
}

/// Two triangles for each of `side` by `side` squares, facing up, at the heights that `height(x, z)` gives.
pub fn terrain(side: usize, square: f32, mut height: impl FnMut(f32, f32) -> f32) -> Vec<Triangle> {
    let place = |index: usize| [index % (side + 1), index / (side + 1)].map(|along| along as f32 * square);
    let points: Vec<_> = (0..(side + 1).pow(2)).map(place).map(|[x, z]| [x, height(x, z), z]).collect();
    let squares = (0..side * side).map(|square| square + square / side);
    let halves = squares.flat_map(|at| [[at, at + side + 1, at + 1], [at + side + 2, at + 1, at + side + 1]]);
    halves.map(|corners| corners.map(|corner| points[corner])).collect()
}

pub fn hills(side: usize, square: f32) -> Vec<Triangle> {
    terrain(side, square, |x, z| 2.0 * square * (x / square / 7.0).sin() * (z / square / 9.0).cos())
}

pub fn random_point(rng: &mut fastrand::Rng, size: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size
}

/// Unrelated triangles of many sizes around `center`, a quarter of them needles.
pub fn soup(rng: &mut fastrand::Rng, count: usize, center: Vec3) -> Vec<Triangle> {
    let triangle = |index: usize| {
        let a = center + random_point(rng, 4000.0);
        let size = 30.0 * 100f32.powf(rng.f32());
        let b = a + random_point(rng, size);
        let c = a.lerp(b, rng.f32()) + random_point(rng, if index.is_multiple_of(4) { 2.0 } else { size });
        [a, b, c].map(Into::into)
    };
    (0..count).map(triangle).collect()
}

/// A sphere at about the limit of what can reach `prism`, where a list is most likely to be wrong.
pub fn sphere_near(rng: &mut fastrand::Rng, prism: &Prism, model: &Model) -> Sphere {
    let [a, b, c] = prism.corners().map(|corner| corner.as_vec3());
    let mut weight = || (rng.f32() * 1.6 - 0.3).clamp(0.0, 1.0);
    let on_it = a.lerp(b, weight()).lerp(c, weight());
    let limit = model.sphere_radius.unwrap();
    let (radius, offset) = match rng.u8(0..3) {
        0 => (limit, random_point(rng, 1.0).normalize() * limit * (1.0 - rng.f32().powi(4))),
        1 => (limit * rng.f32(), random_point(rng, limit * 2.0)),
        _ => (limit * rng.f32().powi(3), prism.normal * -model.thickness * rng.f32().sqrt()),
    };
    Sphere::new(on_it + offset, radius)
}

/// How far the corners of `after` are from those of `before`, whichever comes first.
pub fn corner_error(before: [DVec3; 3], after: [DVec3; 3]) -> f64 {
    let error_from = |first: usize| (0..3).map(|at| before[at].distance(after[(first + at) % 3])).fold(0.0, f64::max);
    (0..3).map(error_from).fold(f64::INFINITY, f64::min)
}

pub fn widen(triangle: &Triangle) -> [DVec3; 3] {
    triangle.map(|corner| Vec3::from(corner).as_dvec3())
}

/// The farthest that a corner of `triangles` has moved in `kcl`, which must have all of them.
pub fn worst_error(triangles: &[Triangle], kcl: &Kcl) -> f64 {
    assert_eq!(kcl.prism_count(), triangles.len());
    let error = |(triangle, prism): (_, Prism)| corner_error(widen(triangle), prism.triangle().unwrap());
    triangles.iter().zip(kcl.prisms()).map(error).fold(0.0, f64::max)
}

/// The model that holds a finding's prism, and the prism's index there.
fn locate(kcl: &Kcl, finding: &Finding) -> (usize, u16) {
    let mut model = 0;
    let mut index = finding.prism as usize;
    while index >= kcl.models[model].prisms.len() {
        index -= kcl.models[model].prisms.len();
        model += 1;
    }
    (model, index as u16)
}

/// Whether the game's test hits the finding's prism with its sphere, and whether the look-up lists the prism there.
pub fn replay(kcl: &Kcl, finding: &Finding) -> (bool, bool) {
    let (model, index) = locate(kcl, finding);
    let model = &kcl.models[model];
    let center = Vec3::from(finding.position);
    let radius = finding.radius.unwrap();
    assert!(radius > 0.0 && model.radius_limit().is_none_or(|limit| radius <= limit), "{finding}");
    let rule = finding.previous.map_or(ContactMode::Still, |previous| ContactMode::Moving(previous.into()));
    let hits = game::contact(&model.prism(index.into()), model.thickness, Sphere::new(center, radius), rule).is_some();

    let mut is_listed = model.octree.leaf_at(center).contains(&index);
    if model.radius_limit().is_none() {
        let bounds = Aabb::of_points([center]).grown(radius);
        model.octree.leaves_touching(bounds, |list| is_listed |= list.contains(&index));
    }
    (hits, is_listed)
}

pub fn assert_real_hole(kcl: &Kcl, finding: &Finding) {
    assert_eq!(replay(kcl, finding), (true, false), "{finding}");
}

/// What `check` finds in the file itself, by severity, kind and prism.
pub fn file_findings(source: &Source) -> Vec<Finding> {
    use FindingKind::*;
    let kinds =
        [Hole, Degenerate, Phantom, FaceDownRoad, CrowdedLeaf, ExposedWallEdge, SwitchedOff, DeepModel, Unchecked];
    let report = author::check(source, &Default::default()).unwrap();
    let mut findings: Vec<_> = report.findings().filter(|finding| kinds.contains(&finding.kind)).cloned().collect();
    findings.sort_by_key(|finding| (finding.severity, finding.kind, finding.prism));
    findings
}
