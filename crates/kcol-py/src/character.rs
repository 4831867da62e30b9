//! A character, on its own or in a world.

use std::slice;

use kcol::world::{BodyId, Part};
use kcol::{Mask, Touch};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::Rows;
use crate::error::{Error, Result};
use crate::fields::Fields;
use crate::lists::Lists;
use crate::queries::targets_of;
use crate::scene::{Scene, with_scene};
use crate::threads::on_this_thread;
use crate::world::World;
use crate::{Any, answers, columns};

#[pyclass(module = "kcol._native")]
pub struct Character(Place);

enum Place {
    Free(Box<kcol::Character>),
    InWorld(Py<World>, BodyId),
}

/// Evaluates `$body` with `$character` as the engine's own, whose type depends on where it is.
macro_rules! with_character {
    ($py:ident, $place:expr, $character:ident => $body:expr) => {
        match &$place {
            Place::Free($character) => $body,
            Place::InWorld(world, id) => {
                let world = world.try_borrow($py).map_err(PyErr::from)?;
                let $character = world.0.character(*id).ok_or_else(|| no_character(*id))?;
                $body
            }
        }
    };
}

fn no_character(id: BodyId) -> Error {
    Error::value(format!("body {} is no character, or has been removed; give an id from add_character", u64::from(id)))
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    step_height: f32,
    max_slope: Option<f32>,
    up: Option<(f32, f32, f32)>,
    mask: u32,
    targets: (u32, u32, u64),
}

impl Settings {
    fn of<P>(character: &kcol::Character<P>) -> Self {
        let kcol::Character { step_height, max_slope, up, mask, targets, .. } = *character;
        let targets = (targets.objects, targets.bodies, targets.except.map_or(0, u64::from));
        Self { step_height, max_slope, up: up.map(Into::into), mask: mask.0, targets }
    }

    fn give_to<P>(self, character: &mut kcol::Character<P>) {
        character.step_height = self.step_height;
        character.max_slope = self.max_slope;
        character.up = self.up.map(Into::into);
        character.mask = Mask(self.mask);
        character.targets = targets_of(self.targets);
    }
}

impl Character {
    pub fn free(&self) -> Result<&kcol::Character> {
        match &self.0 {
            Place::Free(character) => Ok(character),
            Place::InWorld(..) => Err(in_world()),
        }
    }

    fn free_mut(&mut self) -> Result<&mut kcol::Character> {
        match &mut self.0 {
            Place::Free(character) => Ok(character),
            Place::InWorld(..) => Err(in_world()),
        }
    }
}

fn in_world() -> Error {
    PyTypeError::new_err("this character is in a world; move its body").into()
}

#[pymethods]
impl Character {
    #[new]
    fn new(radius: f32, height: f32, position: [f32; 3]) -> Result<Self> {
        Ok(Self(Place::Free(Box::new(kcol::Character::new(radius, height, position)?))))
    }

    #[staticmethod]
    fn in_world(world: Bound<'_, World>, body: u64) -> Result<Self> {
        let id = body.into();
        world.try_borrow().map_err(PyErr::from)?.0.character(id).ok_or_else(|| no_character(id))?;
        Ok(Self(Place::InWorld(world.unbind(), id)))
    }

    fn copy(&self) -> Result<Self> {
        Ok(Self(Place::Free(Box::new(self.free()?.clone()))))
    }

    fn load<'py>(&self, py: Python<'py>, name: &str) -> Result<Any<'py>> {
        columns::load(py, &[], &[self.free()?], name)
    }

    fn store(&mut self, columns: &Bound<'_, PyDict>) -> Result<()> {
        columns::store(slice::from_mut(self.free_mut()?), &[0], columns)
    }

    fn walk(&mut self, scene: Scene<'_>, displacement: &Any<'_>) -> Result<()> {
        let given = Rows::<3>::read("displacement", displacement)?;
        let &[moved] = given.rows::<[f32; 3]>()? else {
            return Err(Error::value("displacement must be one x, y, z; for many characters, add them to a World"));
        };
        let character = self.free_mut()?;
        with_scene!(scene => on_this_thread(displacement.py(), || character.walk(scene, moved)));
        Ok(())
    }

    fn set_height(&mut self, py: Python<'_>, scene: Scene<'_>, height: f32) -> Result<bool> {
        let character = self.free_mut()?;
        Ok(with_scene!(scene => on_this_thread(py, || character.set_height(scene, height)))?)
    }

    fn set_height_in_world(&self, py: Python<'_>, height: f32) -> Result<bool> {
        let Place::InWorld(world, id) = &self.0 else { return Err(Error::value("this character is in no world")) };
        let world = &mut *world.try_borrow_mut(py).map_err(PyErr::from)?.0;
        world.character(*id).ok_or_else(|| no_character(*id))?;
        Ok(on_this_thread(py, || world.set_character_height(*id, height))?)
    }

    fn settings(&self, py: Python<'_>) -> Result<Settings> {
        with_character!(py, self.0, character => Ok(Settings::of(character)))
    }

    fn set_settings(&mut self, py: Python<'_>, settings: Settings) -> Result<()> {
        match &mut self.0 {
            Place::Free(character) => settings.give_to(character),
            Place::InWorld(world, id) => {
                let mut world = world.try_borrow_mut(py).map_err(PyErr::from)?;
                settings.give_to(world.0.character_mut(*id).ok_or_else(|| no_character(*id))?);
            }
        }
        Ok(())
    }

    /// Its radius and its height.
    fn size(&self, py: Python<'_>) -> Result<(f32, f32)> {
        with_character!(py, self.0, character => Ok((character.radius(), character.height())))
    }

    /// Whether it is grounded, is squeezed and has stopped short.
    fn flags(&self, py: Python<'_>) -> Result<(bool, bool, bool)> {
        with_character!(py, self.0, it => Ok((it.is_grounded(), it.is_squeezed(), it.has_stopped_short())))
    }

    fn floor(&self, py: Python<'_>) -> Result<Fields> {
        with_character!(py, self.0, character => Ok(answers::each(&[], vec![character.floor()])))
    }

    fn ceiling(&self, py: Python<'_>) -> Result<Fields> {
        with_character!(py, self.0, character => Ok(answers::each(&[], vec![character.ceiling()])))
    }

    fn walls(&self, py: Python<'_>) -> Result<Fields> {
        with_character!(py, self.0, character => Ok(list(character.walls())))
    }

    fn hits(&self, py: Python<'_>) -> Result<Fields> {
        with_character!(py, self.0, character => Ok(list(character.hits())))
    }
}

fn list(touches: &[Touch<Part>]) -> Fields {
    answers::lists(&[], Lists { offsets: vec![0, touches.len() as u32], all: touches.to_vec() })
}
