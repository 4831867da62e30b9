//! KCol's own algorithm: one leaf of the file's octree, then its prisms one by one, with an early exit from each.
//!
//! kcol's version of these rules is branch-free for SIMD. That would be unfair to a scalar
//! loop, which is why they are written again here.

use std::hint::black_box;
use std::path::Path;

use fearless_simd::{Level, dispatch};
use glam::Vec3;
use kcol::{Mask, Sphere};
use kcol_core::console;
use kcol_format::{Kcl, Model, PrismRecord};
use kcol_scenes::workload::{KART_SPHERES, Moves};

use super::{Peer, Work, bounding_sphere};
use crate::Pass;

/// The game's algorithm over a KCL's own tables, for spheres and karts that fit within the header's radius.
pub struct Original {
    model: Model,
    /// Dispatching on it turns each `mul_add` into one instruction.
    level: Level,
}

/// One of the game's calls, for [`Original::replay`].
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the fields are those of a file of calls")]
pub enum OriginalCall {
    Fill { bound: Sphere, mask: Mask },
    Check { sphere: Sphere, previous: Option<[f32; 3]>, mask: Mask, is_cached: bool },
}

#[derive(Clone, Copy)]
enum Rule {
    Overlap,
    Still,
    /// With the sphere's step.
    Moving(Vec3),
}

#[derive(Clone, Copy)]
struct SphereQuery {
    center: Vec3,
    radius: f32,
    rule: Rule,
    mask: u32,
}

impl SphereQuery {
    #[inline(always)]
    fn new(sphere: Sphere, rule: Rule, mask: Mask) -> Self {
        Self { center: sphere.center.into(), radius: sphere.radius, rule, mask: mask.0 }
    }

    #[inline(always)]
    fn moving(sphere: Sphere, previous: [f32; 3], mask: Mask) -> Self {
        Self::new(sphere, Rule::Moving(Vec3::from(sphere.center) - Vec3::from(previous)), mask)
    }
}

impl Original {
    pub(crate) fn new(model: Model) -> Self {
        Self { model, level: Level::new() }
    }

    /// Opens a KCL, or an archive that holds one.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        Ok(Self::new(Kcl::read(&crate::course::read_kcl(path)?, None)?.models.swap_remove(0)))
    }

    /// Counts contacts with no octree.
    pub fn every_prism(&self, moves: &Moves) -> usize {
        let all: Vec<u16> = (0..self.model.prisms.len() as u16).collect();
        dispatch!(self.level, _ => self.each_sphere(&moves.spheres, &moves.previous, #[inline(always)] |_| &all))
    }

    /// Counts contacts with a look-up for each sphere.
    pub fn scattered(&self, moves: &Moves) -> usize {
        let octree = &self.model.octree;
        dispatch!(self.level, _ => {
            self.each_sphere(&moves.spheres, &moves.previous, #[inline(always)] |query| octree.leaf_at(query.center))
        })
    }

    /// Counts contacts with a look-up for each kart, through a prism cache that just holds the kart.
    pub fn karts(&self, moves: &Moves) -> usize {
        let mut cache = Vec::new();
        let mut found = 0;
        dispatch!(self.level, _ => for (kart, previous) in moves.groups(KART_SPHERES) {
            self.fill(&mut cache, bounding_sphere(kart), Mask::ALL);
            found += self.each_sphere(kart, previous, #[inline(always)] |_| &cache);
        });
        found
    }

    /// Counts the checks that find a contact. A cached one uses the latest fill's prisms if it is inside that bound.
    pub fn replay(&self, calls: &[OriginalCall]) -> usize {
        let mut cache = Vec::new();
        let mut filled = Sphere::default();
        let mut hits = 0;
        dispatch!(self.level, _ => for &call in calls {
            match call {
                OriginalCall::Fill { bound, mask } => {
                    self.fill(&mut cache, bound, mask);
                    filled = bound;
                }
                OriginalCall::Check { sphere, previous, mask, is_cached } => {
                    let offset = Vec3::from(sphere.center) - Vec3::from(filled.center);
                    let room = filled.radius - sphere.radius;
                    let uses_cache = is_cached && (cache.is_empty() || room >= 0.0 && dot(offset, offset) < room * room);
                    let prisms = if uses_cache { &cache } else { self.model.octree.leaf_at(sphere.center.into()) };
                    let found = match previous {
                        Some(previous) => self.count(prisms, SphereQuery::moving(sphere, previous, mask)),
                        None => self.count(prisms, SphereQuery::new(sphere, Rule::Still, mask)),
                    };
                    hits += usize::from(found > 0);
                }
            }
        });
        hits
    }

    #[inline(always)]
    fn fill(&self, cache: &mut Vec<u16>, bound: Sphere, mask: Mask) {
        let query = SphereQuery::new(bound, Rule::Overlap, mask);
        cache.clear();
        for &prism in self.model.octree.leaf_at(query.center) {
            if self.depth(prism, query).is_some() {
                cache.push(prism);
            }
        }
    }

    /// Tries each sphere against the prisms that `candidates` gives for it.
    #[inline(always)]
    fn each_sphere<'a>(
        &self,
        spheres: &[Sphere],
        previous: &[[f32; 3]],
        candidates: impl Fn(&SphereQuery) -> &'a [u16],
    ) -> usize {
        let mut found = 0;
        for (&sphere, &previous) in spheres.iter().zip(previous) {
            let query = SphereQuery::moving(sphere, previous, Mask::ALL);
            found += self.count(candidates(&query), query);
        }
        found
    }

    #[inline(always)]
    fn count(&self, prisms: &[u16], query: SphereQuery) -> usize {
        let mut found = 0;
        for &prism in prisms {
            if let Some(depth) = self.depth(prism, query) {
                black_box(depth);
                found += 1;
            }
        }
        found
    }

    #[inline(always)]
    fn depth(&self, prism: u16, SphereQuery { center, radius, rule, mask }: SphereQuery) -> Option<f32> {
        let Model { positions, normals, prisms, thickness, .. } = &self.model;
        let PrismRecord { height, position, normal, edge_normals, attribute } = &prisms[usize::from(prism)];
        let type_bit = 1 << (attribute & 31);
        if type_bit & mask == 0 {
            return None;
        }
        let offset = center - positions[usize::from(*position)];
        let ca = Edge::within(radius, offset, &normals[usize::from(edge_normals[0])], 0.0)?;
        let ab = Edge::within(radius, offset, &normals[usize::from(edge_normals[1])], 0.0)?;
        let bc = Edge::within(radius, offset, &normals[usize::from(edge_normals[2])], *height)?;

        let normal = normals[usize::from(*normal)];
        let above = dot(offset, normal);
        let face_depth = radius - above;
        if face_depth <= 0.0 || face_depth >= if let Rule::Overlap = rule { thickness + radius } else { *thickness } {
            return None;
        }
        let mut was_behind = false;
        if let Rule::Moving(step) = rule {
            if type_bit & Mask::ONE_WAY.0 != 0 && step.dot(normal) > 0.0 {
                return None;
            }
            was_behind = dot(offset - step, normal) < 0.0;
        }
        if ca.outside <= 0.0 && ab.outside <= 0.0 && bc.outside <= 0.0 {
            return (!was_behind || above >= 0.0).then_some(face_depth);
        }
        if was_behind {
            return None;
        }
        let side_sq = rim_distance_sq(ca, ab, bc);
        if matches!(rule, Rule::Still) && above * above.abs() < side_sq {
            return None;
        }
        let half_chord_sq = radius * radius - side_sq;
        if half_chord_sq < above * above || half_chord_sq <= 0.0 {
            return None;
        }
        let depth = console::sqrt(half_chord_sq) - above;
        (depth > 0.0).then_some(depth)
    }
}

impl Peer for Original {
    fn name(&self) -> &'static str {
        "KCol"
    }

    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>> {
        match work {
            Work::Scattered(moves) => Some(Box::new(|| self.scattered(moves))),
            Work::Karts(moves) => Some(Box::new(|| self.karts(moves))),
            _ => None,
        }
    }
}

/// One edge, and how far outside it a centre is.
#[derive(Clone, Copy)]
struct Edge<'a> {
    normal: &'a Vec3,
    outside: f32,
}

impl<'a> Edge<'a> {
    /// The edge that lies `height` from the first corner, unless the centre is `radius` or more outside it.
    #[inline(always)]
    fn within(radius: f32, offset: Vec3, normal: &'a Vec3, height: f32) -> Option<Self> {
        let outside = dot(offset, *normal) - height;
        (outside < radius).then_some(Self { normal, outside })
    }
}

/// The game's squared distance to the rim: to the farthest edge, or to its corner with the runner-up.
#[inline(always)]
fn rim_distance_sq(ca: Edge<'_>, ab: Edge<'_>, bc: Edge<'_>) -> f32 {
    let at_a = (ab, ca);
    let at_b = (bc, ab);
    let at_c = (ca, bc);
    let (farthest, runner_up, (leaving, arriving)) = if ab.outside >= ca.outside && ab.outside > bc.outside {
        if ca.outside >= bc.outside { (ab, ca, at_a) } else { (ab, bc, at_b) }
    } else if bc.outside >= ca.outside {
        if ab.outside >= ca.outside { (bc, ab, at_b) } else { (bc, ca, at_c) }
    } else if bc.outside >= ab.outside {
        (ca, bc, at_c)
    } else {
        (ca, ab, at_a)
    };
    let cosine = dot(*farthest.normal, *runner_up.normal);
    if cosine * farthest.outside > runner_up.outside {
        return farthest.outside * farthest.outside;
    }
    let along_arriving = (cosine * leaving.outside - arriving.outside) / (cosine * cosine - 1.0);
    let Vec3 { x, y, z } =
        arriving.normal * along_arriving + leaving.normal * (leaving.outside - along_arriving * cosine);
    z.mul_add(z, x * x) + y * y
}

/// The dot product, rounded as on the console.
#[inline(always)]
fn dot(u: Vec3, v: Vec3) -> f32 {
    u.x.mul_add(v.x, u.y * v.y) + u.z * v.z
}
