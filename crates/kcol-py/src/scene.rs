//! A mesh or a world, as the thing that a query asks.

use std::collections::HashMap;

use kcol::Name;
use kcol::world::Part;
use numpy::prelude::*;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::Any;
use crate::arrays::{Array, array, rows};
use crate::error::{Error, Result};
use crate::ids::object_id;
use crate::mesh::Mesh;
use crate::world::World;

/// A scene that threads can share, and whose answers a result can keep.
pub trait SharedScene: kcol::Scene<Part: Sync + 'static> + Sync {}

impl<S: kcol::Scene<Part: Sync + 'static> + Sync> SharedScene for S {}

pub enum Scene<'py> {
    Mesh(Bound<'py, Mesh>),
    World(PyRef<'py, World>),
}

impl<'py> FromPyObject<'_, 'py> for Scene<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(mesh) = value.cast::<Mesh>() {
            return Ok(Self::Mesh(mesh.to_owned()));
        }
        let world = value.cast::<World>().map_err(|_| PyTypeError::new_err("give a kcol.Mesh or a kcol.World"))?;
        Ok(Self::World(world.try_borrow()?))
    }
}

/// Evaluates `$body` with `$scene` as the engine's own mesh or world. A closure cannot be generic over the two.
macro_rules! with_scene {
    ($scene:ident => $body:expr) => {
        match &$scene {
            $crate::scene::Scene::Mesh(mesh) => {
                let $scene = &*mesh.get().default;
                $body
            }
            $crate::scene::Scene::World(world) => {
                let $scene = &*world.0;
                $body
            }
        }
    };
}

pub(crate) use with_scene;

impl Scene<'_> {
    /// The name of a prism in an object, or in the course if `object` is 0.
    fn name_of(&self, prism: u32, object: u64) -> Option<&Name> {
        match (self, object) {
            (Self::Mesh(mesh), 0) => mesh.get().default.name_of(prism),
            (Self::Mesh(_), _) => None,
            (Self::World(world), 0) => world.0.course().name_of(prism),
            (Self::World(world), _) => world.0.name_of(Part::Object { id: object_id(object), prism, attribute: 0 }),
        }
    }
}

/// The distinct pairs of a group and a material that some prisms have, and each prism's index among those.
#[pyfunction]
pub fn names_of<'py>(
    scene: Scene<'py>,
    prisms: Array<'py, u32>,
    objects: Array<'py, u64>,
) -> Result<(Vec<[String; 2]>, Any<'py>)> {
    if prisms.shape() != objects.shape() {
        return Err(Error::value("the arrays of this result do not match; give what a query returned"));
    }
    let mut distinct = Vec::new();
    let mut known = HashMap::new();
    let index_of = |(&prism, &object): (&u32, &u64)| {
        let pair = scene.name_of(prism, object).map_or(["", ""], |name| [&name.group, &name.material]);
        *known.entry(pair).or_insert_with(|| {
            distinct.push(pair.map(str::to_owned));
            distinct.len() as u32 - 1
        })
    };
    let indices: Vec<u32> = rows(&prisms)?.iter().zip(rows(&objects)?).map(index_of).collect();
    Ok((distinct, array(prisms.py(), prisms.shape(), |at| indices[at])?))
}
