//! One cast of any shape, front to back: sweeps, and casts that look past their first hit.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x8};
use kcol_bvh::Segment;
use kcol_core::lanes::{for_each_within, pick};
use kcol_core::{LANES, Vec3, Vec3A, scratch};
use kcol_mover::DCapsule;
use kcol_narrow::cast::{PackedCast, Path, may_hit};
use kcol_narrow::transpose;

use crate::mesh::Selection;
use crate::scene::Instance;
use crate::{Cast, Hit, Sphere};

/// One cast against one mesh. The mover sweeps it if it is a capsule, or if the mesh is placed.
#[derive(Clone, Copy)]
pub(crate) struct Caster<'a> {
    pub instance: Instance<'a>,
    pub cast: &'a Cast,
    pub path: &'a Path,
}

impl Caster<'_> {
    /// Visits a hit for each triangle that the cast meets. The nearest is first, and the lowest prism wins a tie.
    pub fn all_hits(&self, visit: impl FnMut(Hit)) {
        let mut found = scratch!(Vec<(f64, u32)>);
        found.clear();
        self.for_each_hit_dyn(&mut |t, prism| {
            found.push((t, prism));
            1.0
        });
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // The BVH can hold a thin triangle as several slices.
        found.dedup();
        found.iter().map(|&(t, prism)| self.describe(t, prism)).for_each(visit);
    }

    /// The first hit that is accepted.
    pub fn first_hit_where(&self, mut accepts: impl FnMut(Hit) -> bool) -> Option<Hit> {
        let mut least = (1.0, u32::MAX);
        let mut first = None;
        self.for_each_hit_dyn(&mut |t, prism| {
            if (t, prism) < least {
                let hit = self.describe(t, prism);
                if accepts(hit) {
                    least = (t, prism);
                    first = Some(hit);
                }
            }
            least.0
        });
        first
    }

    /// As [`Self::for_each_hit`], compiled once for the searches that do more with each hit than compare it.
    fn for_each_hit_dyn(&self, visit: &mut dyn FnMut(f64, u32) -> f64) {
        self.for_each_hit(visit);
    }

    /// Visits the fraction and prism of every hit up to a limit, at least once and roughly the nearest first. `visit`
    /// returns the new limit, or a negative one to stop.
    #[inline(always)]
    pub fn for_each_hit(&self, mut visit: impl FnMut(f64, u32) -> f64) {
        let Self { instance: Instance { mesh, .. }, cast, path } = *self;
        if self.needs_mover() {
            return self.sweep_by_mover(&mut visit);
        }
        dispatch!(mesh.store.level, simd => {
            let PackedCast([start, step]) = cast.packed(mesh, path);
            let mut limit = 1.0;
            mesh.bvh.cast(simd, &cast.segment(path), #[inline(always)] |prisms, mut lanes| {
                let fields = transpose::prisms(simd, pick(mesh.store.prisms(), prisms));
                let may_hit = may_hit(&fields, transpose::splat_row(simd, start), transpose::splat_row(simd, step));
                lanes &= may_hit.to_bitmask() as u8;
                while lanes != 0 && limit >= 0.0 {
                    let prism = prisms[lanes.trailing_zeros() as usize % LANES];
                    if let Some(t) = mesh.time_of_impact(path, cast.filter.types(mesh), prism) {
                        limit = visit(t, prism) as f32;
                    }
                    lanes &= lanes - 1;
                }
                limit
            });
        });
    }

    /// The hit on a prism at the fraction `t`.
    #[inline(always)]
    pub fn describe(&self, t: f64, prism: u32) -> Hit {
        let Self { instance: Instance { mesh, .. }, cast, path } = *self;
        let place = if self.needs_mover() {
            self.describe_by_mover(t, prism)
        } else {
            path.describe(&mesh.store.prisms()[prism as usize], mesh.is_two_sided(prism), t)
        };
        cast.hit_at(path, t, mesh.face_id(prism), place)
    }

    #[cold]
    #[inline(never)]
    fn describe_by_mover(self, t: f64, prism: u32) -> [Vec3A; 2] {
        let Self { instance, cast, path } = self;
        let shape = cast.moved_shape(path.step()).expect("a shape that hits is valid");
        let (_, point, normal) = instance.separation(prism, &shape.moved(path.step() * t));
        [point.as_vec3a(), normal.as_vec3a()]
    }

    #[inline(always)]
    fn needs_mover(&self) -> bool {
        self.cast.is_capsule() || self.instance.object.is_some()
    }

    /// As [`Self::for_each_hit`]. It culls in the mesh's frame, by a capsule that holds the shape however that is stretched.
    fn sweep_by_mover(&self, visit: &mut dyn FnMut(f64, u32) -> f64) {
        let Self { instance: instance @ Instance { mesh, .. }, cast, path } = *self;
        let Some(shape) = cast.moved_shape(path.step()) else { return };
        let (capsule, step) = (instance.cull_capsule(&shape), instance.vector_to_local(path.step()).as_vec3());
        if !(capsule.half_size() + capsule.middle.abs() + step.abs()).cmple(Vec3::splat(8.0 * Sphere::LIMIT)).all() {
            // In the frame of a tiny object, the lengths are too great to cull with.
            for face in mesh.faces() {
                if let Some(t) = self.time_by_mover(&shape, face.prism) {
                    visit(t, face.prism);
                }
            }
            return;
        }
        let mut limit = 1.0;
        dispatch!(mesh.store.level, simd => mesh.bvh.cast(
            simd,
            &Segment::of_box(capsule.middle.into(), step.into(), capsule.half_size().into()),
            #[inline(always)]
            |prisms, lanes| {
                let fields = transpose::prisms(simd, pick(mesh.store.prisms(), prisms));
                let lanes = mask32x8::from_bitmask(simd, lanes.into());
                let earliest = capsule.earliest_touch(&fields, step, limit, lanes);
                for_each_within(earliest, lanes, limit, |lane| {
                    limit = self.time_by_mover(&shape, prisms[lane]).map_or(limit, |t| visit(t, prisms[lane]) as f32);
                    limit
                })
            },
        ));
    }

    /// The exact test of the cast's `shape`. Unlike a move, a cast is stopped by triangles that are not solid.
    #[inline(never)]
    pub fn time_by_mover(&self, shape: &DCapsule, prism: u32) -> Option<f64> {
        let Self { instance, cast, path } = *self;
        let radius = (shape.radius / instance.greatest_scale()) as f32;
        let selection =
            Selection { two_sided: cast.two_sided, ..Selection::new(cast.filter.types(instance.mesh), radius) };
        let mut obstacle = instance.obstacle(prism, selection, |corner| instance.to_world(corner))?;
        obstacle.make_solid(cast.two_sided || instance.mesh.is_two_sided(prism));
        shape.time_of_impact(path.step(), obstacle)
    }
}
