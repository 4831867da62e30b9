//! The game's collision layer. Each call is about as short as releasing the GIL would be, so none does.

use std::sync::Arc;

use kcol::game::{Check, Collision, Deepest, Pose};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::arguments::{Masks, Rows};
use crate::arrays::array;
use crate::error::{Error, Result};
use crate::imports::Import;
use crate::mesh::Mesh;
use crate::snapshot::Snapshot;

static COLLISION: Import = Import::new("kcol.game", "Collision");
static DEEPEST: Import = Import::new("kcol.game", "Deepest");
static LOG_ENTRY: Import = Import::new("kcol.game", "LogEntry");
static OBJECT: Import = Import::new("kcol.game", "Object");
static RIDE: Import = Import::new("kcol.game", "Ride");
static SOFT_WALL: Import = Import::new("kcol.game", "SoftWall");

type Any<'py> = Bound<'py, PyAny>;

/// It is boxed because Python does not align its objects enough for vector types.
#[pyclass(module = "kcol._native")]
pub struct Course(Box<kcol::game::Course>);

#[pymethods]
impl Course {
    #[new]
    fn new(py: Python<'_>, mesh: &Mesh) -> Result<Self> {
        Ok(Self(Box::new(kcol::game::Course::new(Arc::clone(mesh.shared_game(py)?)))))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn add_object(&mut self, mesh: &Mesh, matrix: &Any<'_>, scale: f32, margin: f32) -> Result<usize> {
        let pose = read_pose(matrix, scale)?;
        Ok(self.0.add_object(Arc::clone(mesh.shared_game(matrix.py())?), pose, margin)?)
    }

    fn move_object(&mut self, index: isize, matrix: &Any<'_>, scale: f32, velocity: &Any<'_>) -> Result<()> {
        let known = usize::try_from(index).ok().filter(|&index| index < self.0.objects().len());
        let missing = || PyIndexError::new_err(format!("there is no object {index}; give what add_object returned"));
        let velocity: [f32; 3] = read_row("velocity", velocity)?;
        self.0.move_object(known.ok_or_else(missing)?, read_pose(matrix, scale)?, velocity);
        Ok(())
    }

    fn begin_frame(&mut self) {
        self.0.begin_frame();
    }

    fn fill_caches(&mut self, bound: &Any<'_>, mask: &Any<'_>) -> Result<()> {
        self.0.fill_caches(bytemuck::cast(read_row::<4>("bound", bound)?), Masks::read_one(mask)?);
        Ok(())
    }

    /// The options say whether it is cached, whether it is logged, and whether it separates soft walls.
    fn check<'py>(
        &mut self,
        sphere: &Any<'py>,
        previous: Option<&Any<'py>>,
        mask: &Any<'py>,
        detail: &str,
        options: (Any<'py>, Any<'py>, Any<'py>),
    ) -> Result<Option<Any<'py>>> {
        let py = sphere.py();
        let sphere = bytemuck::cast(read_row::<4>("sphere", sphere)?);
        let mut check = match detail {
            "full" => Check::full(sphere),
            "push" => Check::push_only(sphere),
            "types" => Check::types_only(sphere),
            other => return Err(Error::value(format!(r#"detail is {other:?}; give "full", "push" or "types""#))),
        };
        let previous: Option<[f32; 3]> = previous.map(|previous| read_row("previous", previous)).transpose()?;
        if let Some(previous) = previous.filter(|center| !center.iter().all(|axis| axis.is_nan())) {
            check = check.previous(previous);
        }
        let (cached, logged, separate_soft_walls) = options;
        if cached.is_truthy()? {
            check = check.cached();
        }
        if logged.is_truthy()? {
            check = check.logged();
        }
        if separate_soft_walls.is_truthy()? {
            check = check.separate_soft_walls();
        }
        let collision = self.0.check(check.mask(Masks::read_one(mask)?));
        Ok(collision.map(|collision| collision_tuple(py, collision)).transpose()?)
    }

    fn log<'py>(&self, py: Python<'py>) -> PyResult<Vec<Any<'py>>> {
        self.0.log().entries().iter().map(|entry| LOG_ENTRY.call(py, (entry.attribute, entry.depth))).collect()
    }

    fn deepest(&self, mask: &Any<'_>) -> Result<Option<usize>> {
        Ok(self.0.log().deepest(Masks::read_one(mask)?))
    }

    fn cached_prisms(&self) -> &[u32] {
        self.0.cached_prisms()
    }

    fn objects<'py>(&self, py: Python<'py>) -> PyResult<Vec<Any<'py>>> {
        let describe = |object: &kcol::game::ObjectState| {
            let square = object.square();
            OBJECT.call(py, (<(f32, f32)>::from(square.center), square.half_width, object.cached_prisms()))
        };
        self.0.objects().iter().map(describe).collect()
    }

    fn snapshot(&self) -> Snapshot {
        self.0.snapshot().into()
    }

    #[staticmethod]
    fn restore(py: Python<'_>, mesh: &Mesh, object_meshes: Vec<PyRef<'_, Mesh>>, snapshot: Snapshot) -> Result<Self> {
        let shared = |mesh: &Mesh| mesh.shared_game(py).cloned();
        let object_meshes = object_meshes.iter().map(|mesh| shared(mesh)).collect::<Result<_>>()?;
        Ok(Self(Box::new(kcol::game::Course::restore(shared(mesh)?, object_meshes, snapshot.try_into()?)?)))
    }
}

#[pyfunction]
pub fn inverse<'py>(matrix: &Any<'py>) -> Result<Any<'py>> {
    let rows = read_pose(matrix, 1.0)?.inverse();
    Ok(array(matrix.py(), &[rows.len()], |index| rows[index])?)
}

fn collision_tuple(py: Python<'_>, collision: Collision) -> PyResult<Any<'_>> {
    let vector = <(f32, f32, f32)>::from;
    let deepest = |deepest: Deepest| DEEPEST.call(py, (deepest.depth, vector(deepest.normal)));
    let floor = collision.floor.map(deepest).transpose()?;
    let wall = collision.wall.map(deepest).transpose()?;
    let ride = collision.ride.map(|ride| RIDE.call(py, (ride.depth, vector(ride.velocity)))).transpose()?;
    let soft_wall = collision.soft_wall.map(|soft| (soft.depth, vector(soft.normal), vector(soft.push)));
    let soft_wall = soft_wall.map(|fields| SOFT_WALL.call(py, fields)).transpose()?;
    COLLISION.call(py, (collision.types.0, vector(collision.push), floor, wall, collision.crease, ride, soft_wall))
}

/// Reads one point or one sphere.
fn read_row<const N: usize>(name: &str, value: &Any<'_>) -> Result<[f32; N]> {
    let rows = Rows::<N>::read(name, value)?;
    if !rows.shape().is_empty() {
        return Err(Error::value(format!("{name} has several rows; give only one, of {N} numbers")));
    }
    Ok(rows.rows()?[0])
}

fn read_pose(matrix: &Any<'_>, scale: f32) -> Result<Pose> {
    let rows = Rows::<4>::read("matrix", matrix)?;
    match (rows.shape(), rows.rows()?) {
        ([3], &[x, y, z]) => Ok(Pose::new([x, y, z], scale)?),
        _ => Err(Error::value("matrix has the wrong shape; give 3 rows of 4, each ending with its translation")),
    }
}
