//! A grid for the default rules, whose cells come from the geometry alone.

use kcol_format::Cube;
use kcol_math::{Aabb, AabbA, Plane, UVec3, Vec3A};

use crate::build::{Builder, MAX_SIZE, OverBudget, build};
use crate::quantize::GridPlanes;
use crate::table::Tree;
use crate::{Margins, PlaneGrid, Space};

/// The grid's unit is chosen so that the largest radius is between half of this and this.
const RADIUS_UNITS: f32 = 256.0;

impl PlaneGrid {
    /// Indexes prisms, each given as its planes with the face's first, and as its box. A degenerate prism is `None`.
    ///
    /// A sphere of radius up to `margins.front` must overlap a prism's box to touch it. The result is `None` if a grid
    /// would be too large or slow to build.
    pub fn from_boxes(prisms: &[Option<([Plane; 4], Aabb)>], margins: Margins) -> Option<Self> {
        let scale = f32::from_bits((RADIUS_UNITS / margins.front).to_bits() & f32::INFINITY.to_bits());
        let padded = |bounds: Aabb| {
            let grown = bounds.grown(margins.front * 1.05);
            grown.grown(grown.min.abs().max(grown.max.abs()).max_element() * 4.0 * f32::EPSILON)
        };
        let all = prisms.iter().flatten().fold(Aabb::EMPTY, |all, &(_, bounds)| all.union(padded(bounds)));
        let space = Space { origin: all.min.into(), size: (Vec3A::from(all.size()) * scale).ceil() + 1.0, scale };
        if prisms.len() > Self::MAX_PRISMS
            || !scale.is_normal()
            || all.is_empty()
            || space.size.max_element() > MAX_SIZE
        {
            return None;
        }

        let to_grid = |bounds: AabbA| AabbA {
            min: (bounds.min - space.origin) * scale,
            max: (bounds.max - space.origin) * scale,
        };
        let boxes: Vec<AabbA> =
            prisms.iter().map(|it| it.map_or(AabbA::EMPTY, |(_, bounds)| to_grid(padded(bounds).into()))).collect();
        let planes: Vec<GridPlanes> = prisms
            .iter()
            .map(|it| GridPlanes::new(&it.map(|(planes, _)| planes).unwrap_or_default(), &space))
            .collect();
        let every_prism: Vec<u16> = (0..prisms.len()).map(|prism| prism as u16).collect();
        build(&planes, space, margins, |builder| {
            let size_log2 = (space.size.max_element() as u32).next_power_of_two().ilog2();
            let cube = Cube { min: UVec3::ZERO, size_log2 };
            Ok(vec![(cube, subdivide(builder, &boxes, cube, &every_prism)?)])
        })
    }
}

fn subdivide(builder: &mut Builder<'_>, boxes: &[AabbA], cube: Cube, parents: &[u16]) -> Result<Tree, OverBudget> {
    let min = cube.min.as_vec3a();
    let max = min + cube.side() as f32;
    let overlaps = |prism: u16| {
        let bounds = boxes[usize::from(prism)];
        (bounds.min.cmple(max) & bounds.max.cmpge(min)).all()
    };
    let prisms = builder.near(cube, parents, overlaps)?;
    if prisms.len() <= builder.max_prisms(cube) || cube.size_log2 <= builder.min_log2 {
        return Ok(Tree::Leaf(builder.add_cell(cube, &prisms)?));
    }
    (0..8)
        .map(|octant| subdivide(builder, boxes, cube.child(octant), &prisms))
        .collect::<Result<_, _>>()
        .map(Tree::Branch)
}
