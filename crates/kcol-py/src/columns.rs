//! The fields of bodies, objects and characters as columns, which are arrays with a row for each.

use std::ops::IndexMut;

use bytemuck::{Pod, bytes_of};
use kcol::world::{Body, Kind, Motion, Object};
use kcol::{Character, Mask};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::Any;
use crate::arrays::{Array, NO_POINT, Value, array, rows};
use crate::error::{Error, Result};

/// In the order of `kcol.Kind`.
const KINDS: [Kind; 3] = [Kind::Solid, Kind::Ghost, Kind::Trigger];
/// In the order of `kcol.Motion`.
const MOTIONS: [Motion; 2] = [Motion::Swept, Motion::Discrete];

/// Something that is done to one column, given how to get and set its value in a row.
pub trait Visitor<R> {
    type Output;

    fn visit<V: Value<Number: Pod> + Pod>(
        self,
        get: impl Fn(&R) -> V + Sync,
        set: impl Fn(&mut R, V),
    ) -> Result<Self::Output>;
}

/// What has columns.
pub trait Row: Sized + Sync {
    fn column<X: Visitor<Self>>(name: &str, visitor: X) -> Result<X::Output>;
}

/// Visits a field that is stored just as NumPy has it.
macro_rules! plain {
    ($visitor:ident, $($field:ident).+) => {
        $visitor.visit(|row| row.$($field).+, |row, value| row.$($field).+ = value)
    };
}

impl Row for Body {
    fn column<X: Visitor<Self>>(name: &str, visitor: X) -> Result<X::Output> {
        match name {
            "position" => plain!(visitor, position),
            "velocity" => plain!(visitor, velocity),
            "rotation" => plain!(visitor, rotation),
            "mass" => plain!(visitor, mass),
            "bounce" => plain!(visitor, bounce),
            "layers" => plain!(visitor, layers.on),
            "layer_mask" => plain!(visitor, layers.mask),
            "user_data" => plain!(visitor, user_data),
            "mask" => visitor.visit(|body| body.mask.0, |body, bits| body.mask = Mask(bits)),
            "kind" => visitor.visit(|body| code(&KINDS, body.kind), |body, code| body.kind = choice(&KINDS, code)),
            "motion" => {
                visitor.visit(|body| code(&MOTIONS, body.motion), |body, code| body.motion = choice(&MOTIONS, code))
            }
            "up" => visitor.visit(
                |body| body.up.unwrap_or(NO_POINT),
                |body, up| body.up = Some(up).filter(|up| !up.iter().all(|axis| axis.is_nan())),
            ),
            "owner" => visitor
                .visit(|body| body.owner.map_or(0, u64::from), |body, id| body.owner = (id != 0).then(|| id.into())),
            _ => Err(unknown(name)),
        }
    }
}

impl Row for Object {
    fn column<X: Visitor<Self>>(name: &str, visitor: X) -> Result<X::Output> {
        match name {
            "position" => plain!(visitor, position),
            "rotation" => plain!(visitor, rotation),
            "scale" => plain!(visitor, scale),
            "stretch" => plain!(visitor, stretch),
            "velocity" => plain!(visitor, velocity),
            "angular_velocity" => plain!(visitor, angular_velocity),
            "layers" => plain!(visitor, layers.on),
            "layer_mask" => plain!(visitor, layers.mask),
            "user_data" => plain!(visitor, user_data),
            _ => Err(unknown(name)),
        }
    }
}

impl Row for Character {
    fn column<X: Visitor<Self>>(name: &str, visitor: X) -> Result<X::Output> {
        match name {
            "position" => plain!(visitor, position),
            "velocity" => plain!(visitor, velocity),
            _ => Err(unknown(name)),
        }
    }
}

fn unknown(name: &str) -> Error {
    PyKeyError::new_err(name.to_owned()).into()
}

fn code<T: PartialEq>(choices: &[T], chosen: T) -> u8 {
    choices.iter().position(|choice| *choice == chosen).expect("every variant is listed") as u8
}

/// The Python half has checked the code.
fn choice<T: Copy + Default>(choices: &[T], code: u8) -> T {
    choices.get(usize::from(code)).copied().unwrap_or_default()
}

/// A new array of this shape with one column of `rows`.
pub fn load<'py, R: Row>(py: Python<'py>, shape: &[usize], rows: &[&R], name: &str) -> Result<Any<'py>> {
    struct Load<'a, 'py, R>(Python<'py>, &'a [usize], &'a [&'a R]);

    impl<'py, R: Row> Visitor<R> for Load<'_, 'py, R> {
        type Output = Any<'py>;

        fn visit<V: Value>(self, get: impl Fn(&R) -> V + Sync, _: impl Fn(&mut R, V)) -> Result<Any<'py>> {
            let Self(py, shape, rows) = self;
            Ok(array(py, shape, |index| get(rows[index]))?)
        }
    }

    R::column(name, Load(py, shape, rows))
}

/// Writes each of `columns`, by its name, to the rows of `table` that have these keys.
pub fn store<Key: Copy, R: Row, Table: IndexMut<Key, Output = R> + ?Sized>(
    table: &mut Table,
    keys: &[Key],
    columns: &Bound<'_, PyDict>,
) -> Result<()> {
    struct Store<'a, 'py, Key, Table: ?Sized>(&'a mut Table, &'a [Key], Any<'py>);

    impl<Key: Copy, R, Table: IndexMut<Key, Output = R> + ?Sized> Visitor<R> for Store<'_, '_, Key, Table> {
        type Output = ();

        fn visit<V: Value<Number: Pod> + Pod>(self, get: impl Fn(&R) -> V, set: impl Fn(&mut R, V)) -> Result<()> {
            let Self(table, keys, column) = self;
            let column: Array<'_, V::Number> = column.extract()?;
            let values: &[V] = rows(&column)?;
            if values.len() != keys.len() {
                return Err(Error::value("a column has been resized; change only its values"));
            }
            for (&key, value) in keys.iter().zip(values) {
                // An object that is borrowed mutably costs time in the next step.
                if bytes_of(&get(&table[key])) != bytes_of(value) {
                    set(&mut table[key], *value);
                }
            }
            Ok(())
        }
    }

    columns.iter().try_for_each(|(name, column)| R::column(&name.extract::<String>()?, Store(table, keys, column)))
}
