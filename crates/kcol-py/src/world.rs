//! The world. The Python half has converted every argument, and has checked every id.

use std::sync::Arc;

use kcol::world::{Body, BodyId, Object, ObjectId, Shape};
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Array, array, rows};
use crate::character::Character;
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::ids::{object_id, object_number};
use crate::lists::Lists;
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_BODIES_FOR_POOL, MIN_SPHERES_FOR_POOL, on_this_thread};
use crate::{Any, answers, columns, memory, outcomes};

/// It is in a box, since it needs more alignment than a Python object has.
#[pyclass(module = "kcol._native")]
pub struct World(pub Box<kcol::world::World>);

impl World {
    fn body_keys(&self) -> Vec<BodyId> {
        self.0.bodies().map(|(id, _)| id).collect()
    }

    fn object_keys(&self) -> Vec<ObjectId> {
        self.0.objects().map(|(id, _)| id).collect()
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(course: &Mesh) -> Self {
        Self(Box::new(kcol::world::World::new(Arc::clone(&course.default))))
    }

    fn copy(&self, py: Python<'_>) -> Self {
        Self(py.detach(|| self.0.clone()))
    }

    fn restore(&mut self, py: Python<'_>, saved: &Self) {
        py.detach(|| self.0.clone_from(&saved.0));
    }

    fn set_course(&mut self, course: &Mesh) {
        self.0.set_course(Arc::clone(&course.default));
    }

    fn up(&self) -> [f32; 3] {
        self.0.up()
    }

    fn set_up(&mut self, up: [f32; 3]) -> Result<()> {
        Ok(self.0.set_up(up)?)
    }

    /// Advances by `dt`, or with none just steps.
    fn step(&mut self, py: Python<'_>, dt: Option<f32>) -> Result<Fields> {
        let world = &mut *self.0;
        let executor = Executor::of(world.bodies().len(), MIN_BODIES_FOR_POOL);
        let report = executor.run(py, || match dt {
            Some(dt) => world.advance(dt).clone(),
            None => world.step().clone(),
        })?;
        Ok(outcomes::report(report))
    }

    fn load_outcomes<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Any<'py>> {
        outcomes::outcome_field(py, &self.0, &self.body_keys(), name)
    }

    fn contacts(&self, bodies: Array<'_, u64>) -> Result<Fields> {
        let ids: &[u64] = rows(&bodies)?;
        let executor = Executor::of(ids.len(), MIN_SPHERES_FOR_POOL);
        let contacts = |index: usize, touches: &mut Vec<_>| touches.extend(self.0.contacts(ids[index].into()));
        Ok(answers::lists(
            bodies.shape(),
            executor.run(bodies.py(), || Lists::of_each(executor, ids.len(), contacts))??,
        ))
    }

    fn body_ids<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        id_array(py, &self.body_keys(), u64::from)
    }

    fn load_bodies<'py>(&self, py: Python<'py>, name: &str) -> Result<Any<'py>> {
        let bodies: Vec<&Body> = self.0.bodies().map(|(_, body)| body).collect();
        columns::load(py, &[bodies.len()], &bodies, name)
    }

    fn store_bodies(&mut self, columns: &Bound<'_, PyDict>) -> Result<()> {
        let ids = self.body_keys();
        columns::store(&mut *self.0, &ids, columns)
    }

    fn add_bodies<'py>(
        &mut self,
        shape: Array<'_, f32>,
        count: usize,
        columns: &Bound<'py, PyDict>,
    ) -> Result<Any<'py>> {
        let bodies = filled(Body::new(&Shape::new(rows(&shape)?)?, [0.0; 3]), count, columns)?;
        let ids: Vec<_> = on_this_thread(columns.py(), || bodies.into_iter().map(|it| self.0.add_body(it)).collect());
        Ok(id_array(columns.py(), &ids, u64::from)?)
    }

    fn add_character(&mut self, character: &Character, columns: &Bound<'_, PyDict>) -> Result<u64> {
        let character = character.free()?.clone();
        let id = on_this_thread(columns.py(), || self.0.add_character(character));
        columns::store(&mut *self.0, &[id], columns)?;
        Ok(id.into())
    }

    fn set_shape(&mut self, bodies: Array<'_, u64>, shape: Array<'_, f32>) -> Result<()> {
        let shape = Shape::new(rows(&shape)?)?;
        for &id in rows::<u64, _>(&bodies)? {
            self.0[BodyId::from(id)].shape = shape.clone();
        }
        Ok(())
    }

    fn teleport_bodies(&mut self, bodies: Array<'_, u64>, positions: Array<'_, f32>) -> Result<()> {
        for_each_place(&bodies, &positions, |id, position| self.0.teleport(id.into(), position))
    }

    fn remove_bodies(&mut self, bodies: Array<'_, u64>) -> Result<()> {
        for &id in rows::<u64, _>(&bodies)? {
            self.0.remove_body(id.into());
        }
        Ok(())
    }

    fn object_ids<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        id_array(py, &self.object_keys(), object_number)
    }

    fn load_objects<'py>(&self, py: Python<'py>, name: &str) -> Result<Any<'py>> {
        let objects: Vec<&Object> = self.0.objects().map(|(_, object)| object).collect();
        columns::load(py, &[objects.len()], &objects, name)
    }

    fn store_objects(&mut self, columns: &Bound<'_, PyDict>) -> Result<()> {
        let ids = self.object_keys();
        columns::store(&mut *self.0, &ids, columns)
    }

    fn add_objects<'py>(&mut self, mesh: &Mesh, count: usize, columns: &Bound<'py, PyDict>) -> Result<Any<'py>> {
        let objects = filled(Object::new(Arc::clone(&mesh.default), [0.0; 3]), count, columns)?;
        let ids: Vec<_> =
            on_this_thread(columns.py(), || objects.into_iter().map(|it| self.0.add_object(it)).collect());
        Ok(id_array(columns.py(), &ids, object_number)?)
    }

    fn teleport_objects(&mut self, objects: Array<'_, u64>, positions: Array<'_, f32>) -> Result<()> {
        for_each_place(&objects, &positions, |id, position| self.0.teleport_object(object_id(id), position))
    }

    fn remove_objects(&mut self, objects: Array<'_, u64>) -> Result<()> {
        for &id in rows::<u64, _>(&objects)? {
            self.0.remove_object(object_id(id));
        }
        Ok(())
    }
}

/// `count` copies of `default`, with these columns written to them.
fn filled<R: columns::Row + Clone>(default: R, count: usize, columns: &Bound<'_, PyDict>) -> Result<Vec<R>> {
    let mut rows =
        memory::with_capacity(count).map_err(|_| Error::memory("there is no memory for so many; add fewer"))?;
    rows.resize(count, default);
    columns::store(&mut rows, &Vec::from_iter(0..count), columns)?;
    Ok(rows)
}

fn for_each_place(
    ids: &Array<'_, u64>,
    positions: &Array<'_, f32>,
    mut teleport: impl FnMut(u64, [f32; 3]) -> bool + Send,
) -> Result<()> {
    let places = rows(ids)?.iter().zip(rows(positions)?);
    on_this_thread(ids.py(), || places.for_each(|(&id, &position)| _ = teleport(id, position)));
    Ok(())
}

fn id_array<'py, Id: Copy + Sync>(py: Python<'py>, ids: &[Id], number: fn(Id) -> u64) -> PyResult<Any<'py>> {
    array(py, &[ids.len()], |index| number(ids[index]))
}
