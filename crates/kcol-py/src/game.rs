//! The game's collision layer. Each call is about as short as releasing the GIL would be, so none does.

use std::sync::Arc;

use kcol::game::{Check, Collision, Deepest, LogEntry, Pose, PushBox};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::Any;
use crate::arguments::{Masks, Rows};
use crate::arrays::array;
use crate::error::{Error, Result};
use crate::imports::Import;
use crate::mesh::Mesh;

static COLLISION: Import = Import::new("kcol.game", "Collision");
static DEEPEST: Import = Import::new("kcol.game", "Deepest");
static LOG_ENTRY: Import = Import::new("kcol.game", "LogEntry");
static OBJECT: Import = Import::new("kcol.game", "Object");
static ORIGIN: Import = Import::new("kcol.game", "Origin");
static PUSH_BOX: Import = Import::new("kcol.game", "PushBox");
static RIDE: Import = Import::new("kcol.game", "Ride");
static SOFT_WALL: Import = Import::new("kcol.game", "SoftWall");

/// It is boxed because Python does not align its objects enough for vector types.
#[pyclass(module = "kcol._native")]
pub struct Course(Box<kcol::game::Course>);

#[pymethods]
impl Course {
    #[new]
    fn new(py: Python<'_>, mesh: &Mesh) -> Result<Self> {
        Ok(Self(Box::new(kcol::game::Course::new(Arc::clone(mesh.game(py)?)))))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn add_object(&mut self, mesh: &Mesh, matrix: &Any<'_>, scale: f32, margin: f32) -> Result<usize> {
        let pose = read_pose(matrix, scale)?;
        Ok(self.0.add_object(Arc::clone(mesh.game(matrix.py())?), pose, margin)?)
    }

    fn move_object(&mut self, index: isize, matrix: &Any<'_>, scale: f32, velocity: &Any<'_>) -> Result<()> {
        let velocity: [f32; 3] = read_row("velocity", velocity)?;
        self.0.move_object(self.object(index)?, read_pose(matrix, scale)?, velocity);
        Ok(())
    }

    fn set_object_enabled(&mut self, index: isize, enabled: &Any<'_>) -> PyResult<()> {
        self.0.set_object_enabled(self.object(index)?, enabled.is_truthy()?);
        Ok(())
    }

    fn add_object_mesh(&mut self, index: isize, mesh: &Mesh, matrix: &Any<'_>, scale: f32) -> Result<usize> {
        let pose = read_pose(matrix, scale)?;
        Ok(self.0.add_object_mesh(self.object(index)?, Arc::clone(mesh.game(matrix.py())?), pose))
    }

    fn use_object_mesh(&mut self, index: isize, mesh: isize) -> PyResult<()> {
        let index = self.object(index)?;
        let count = self.0.objects()[index].mesh_count();
        self.0.use_object_mesh(index, find("mesh", mesh, count, "0, or what add_object_mesh returned")?);
        Ok(())
    }

    fn begin_frame(&mut self) {
        self.0.begin_frame();
    }

    fn begin_paused_frame(&mut self) {
        self.0.begin_paused_frame();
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

    fn log_origins<'py>(&self, py: Python<'py>) -> PyResult<Vec<Option<Any<'py>>>> {
        let origins = (0..self.0.log().entries().len()).map(|index| self.0.log().origin(index));
        origins.map(|origin| origin.map(|origin| ORIGIN.call(py, (origin.prism, origin.object))).transpose()).collect()
    }

    fn push_log(&mut self, attribute: u16, depth: f32) {
        self.0.log_mut().push(LogEntry::new(attribute, depth));
    }

    fn set_log(&mut self, index: isize, attribute: u16, depth: f32) -> PyResult<()> {
        let entries = self.0.log_mut().entries_mut();
        entries[find("log entry", index, entries.len(), "an index from 0")?] = LogEntry::new(attribute, depth);
        Ok(())
    }

    fn clear_log(&mut self) {
        self.0.log_mut().clear();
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

    fn save_state<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        let mut bytes = vec![0; self.0.state_size()];
        self.0.save_state(&mut bytes)?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn load_state(&mut self, state: &[u8]) -> Result<()> {
        Ok(self.0.load_state(state)?)
    }
}

impl Course {
    fn object(&self, index: isize) -> PyResult<usize> {
        find("object", index, self.0.objects().len(), "what add_object returned")
    }
}

/// Checks an index into `count` items.
fn find(item: &str, index: isize, count: usize, cure: &str) -> PyResult<usize> {
    let known = usize::try_from(index).ok().filter(|&index| index < count);
    known.ok_or_else(|| PyIndexError::new_err(format!("there is no {item} {index}; give {cure}")))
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
    let boxed = |PushBox { min, max }| PUSH_BOX.call(py, (vector(min), vector(max)));
    let (push_box, soft_push_box) = (boxed(collision.push_box)?, boxed(collision.soft_push_box)?);
    let Collision { types, push, crease, .. } = collision;
    COLLISION.call(py, (types.0, vector(push), floor, wall, crease, ride, soft_wall, push_box, soft_push_box))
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
