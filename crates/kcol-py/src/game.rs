//! The game's collision layer. Each call is far shorter than releasing the GIL would be, so none does.

use std::sync::Arc;

use kcol::game::{Check, Deepest, Pose};
use kcol::{Mask, Sphere};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::mesh::Mesh;

type Matrix = [[f32; 4]; 3];
type Vector = (f32, f32, f32);

/// It is boxed because Python does not align its objects enough for vector types.
#[pyclass(module = "kcol._native")]
pub struct Course(Box<kcol::game::Course>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    sphere: [f32; 4],
    previous: Option<[f32; 3]>,
    mask: u32,
    detail: String,
    cached: bool,
    logged: bool,
    separate_soft_walls: bool,
}

#[derive(IntoPyObject)]
struct Collision {
    types: u32,
    push: Vector,
    floor: Option<(f32, Vector)>,
    wall: Option<(f32, Vector)>,
    crease: f32,
    ride: Option<(f32, Vector)>,
    soft_wall: Option<(f32, Vector, Vector)>,
}

fn sphere([x, y, z, radius]: [f32; 4]) -> Sphere {
    Sphere::new([x, y, z], radius)
}

impl Request {
    fn to_check(&self) -> Result<Check> {
        let sphere = sphere(self.sphere);
        let mut check = match self.detail.as_str() {
            "full" => Check::full(sphere),
            "push" => Check::push_only(sphere),
            "types" => Check::types_only(sphere),
            other => return Err(Error::value(format!(r#"detail is {other:?}; give "full", "push" or "types""#))),
        };
        if let Some(previous) = self.previous.filter(|center| !center.iter().all(|axis| axis.is_nan())) {
            check = check.previous(previous);
        }
        if self.cached {
            check = check.cached();
        }
        if self.logged {
            check = check.logged();
        }
        if self.separate_soft_walls {
            check = check.separate_soft_walls();
        }
        Ok(check.mask(Mask(self.mask)))
    }
}

#[pymethods]
impl Course {
    #[new]
    fn new(py: Python<'_>, mesh: &Mesh) -> Result<Self> {
        Ok(Self(Box::new(kcol::game::Course::new(Arc::clone(mesh.shared_game(py)?)))))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn add_object(&mut self, py: Python<'_>, mesh: &Mesh, matrix: Matrix, scale: f32, margin: f32) -> Result<usize> {
        let pose = Pose::new(matrix, scale)?;
        Ok(self.0.add_object(Arc::clone(mesh.shared_game(py)?), pose, margin)?)
    }

    fn move_object(&mut self, index: isize, matrix: Matrix, scale: f32, velocity: [f32; 3]) -> Result<()> {
        let known = usize::try_from(index).ok().filter(|&index| index < self.0.objects().len());
        let missing = || PyIndexError::new_err(format!("there is no object {index}; give what add_object returned"));
        self.0.move_object(known.ok_or_else(missing)?, Pose::new(matrix, scale)?, velocity);
        Ok(())
    }

    fn begin_frame(&mut self) {
        self.0.begin_frame();
    }

    fn fill_caches(&mut self, bound: [f32; 4], mask: u32) {
        self.0.fill_caches(sphere(bound), Mask(mask));
    }

    fn check(&mut self, request: Request) -> Result<Option<Collision>> {
        let deepest = |deepest: Deepest| (deepest.depth, deepest.normal.into());
        Ok(self.0.check(request.to_check()?).map(|collision| Collision {
            types: collision.types.0,
            push: collision.push.into(),
            floor: collision.floor.map(deepest),
            wall: collision.wall.map(deepest),
            crease: collision.crease,
            ride: collision.ride.map(|ride| (ride.depth, ride.velocity.into())),
            soft_wall: collision.soft_wall.map(|soft| (soft.depth, soft.normal.into(), soft.push.into())),
        }))
    }

    fn log(&self) -> Vec<(u16, f32)> {
        self.0.log().entries().iter().map(|entry| (entry.attribute, entry.depth)).collect()
    }

    fn deepest(&self, mask: u32) -> Option<usize> {
        self.0.log().deepest(Mask(mask))
    }

    fn cached_prisms(&self) -> &[u32] {
        self.0.cached_prisms()
    }

    /// The centre and half width of each object's square, and the prisms in its cache.
    fn objects(&self) -> Vec<((f32, f32), f32, &[u32])> {
        let objects = self.0.objects().iter();
        objects
            .map(|object| (object.square().center.into(), object.square().half_width, object.cached_prisms()))
            .collect()
    }
}

#[pyfunction]
pub fn inverse(matrix: Matrix) -> Result<Matrix> {
    Ok(Pose::new(matrix, 1.0)?.inverse())
}
