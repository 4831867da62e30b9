//! Typed access to a glTF's JSON. A value is checked only when it is read, and an error names its path.

use std::fmt::Display;

use serde_json::Value;

use super::{GltfError, Result};

/// A value within a document.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    root: &'a Value,
    value: &'a Value,
}

impl<'a> Json<'a> {
    pub fn root(root: &'a Value) -> Self {
        Self { root, value: root }
    }

    pub fn parse<T: FromJson<'a>>(self) -> Result<T> {
        T::from_json(self)
    }

    /// The member `name` of this object, or `None` if it is absent or null.
    pub fn optional<T: FromJson<'a>>(self, name: &str) -> Result<Option<T>> {
        let members = self.value.as_object().ok_or_else(|| self.error("is not an object"))?;
        let member = members.get(name).filter(|value| !value.is_null());
        member.map(|value| Self { value, ..self }.parse()).transpose()
    }

    /// The member `name` of this object.
    pub fn required<T: FromJson<'a>>(self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| self.error(format_args!("has no `{name}`")))
    }

    /// This object's own name, if it has a valid one.
    pub fn name(self) -> Option<&'a str> {
        self.value.get("name")?.as_str()
    }

    /// The elements of the array `name` in this object. An absent array is empty.
    pub fn list<T: FromJson<'a>>(self, name: &str) -> Result<Vec<T>> {
        Ok(self.optional(name)?.unwrap_or_default())
    }

    /// Reads this value as an index into the top-level array `collection`, and returns that element.
    pub fn resolve(self, collection: &str) -> Result<Self> {
        let index: usize = self.parse()?;
        let elements = self.root[collection].as_array().map_or(&[][..], Vec::as_slice);
        match elements.get(index) {
            Some(value) => Ok(Self { value, ..self }),
            None => Err(self.error(format_args!("refers to {collection}[{index}], which does not exist"))),
        }
    }

    /// An error about this value. `fault` continues a sentence that starts with the value's path.
    pub fn error(self, fault: impl Display) -> GltfError {
        let path = path_to(self.value, self.root).unwrap_or_default();
        let path = path.strip_prefix('.').unwrap_or("the document").to_owned();
        GltfError::Invalid { path, fault: fault.to_string() }
    }
}

/// The path from `from` to `target`, such as `.nodes[3].mesh`. Searching for it spares valid files from tracking it.
fn path_to(target: &Value, from: &Value) -> Option<String> {
    match from {
        _ if std::ptr::eq(from, target) => Some(String::new()),
        Value::Array(elements) => {
            elements.iter().enumerate().find_map(|(index, child)| Some(format!("[{index}]{}", path_to(target, child)?)))
        }
        Value::Object(members) => {
            members.iter().find_map(|(name, child)| Some(format!(".{name}{}", path_to(target, child)?)))
        }
        _ => None,
    }
}

/// A type that a JSON value can be read as.
pub trait FromJson<'a>: Sized {
    fn from_json(json: Json<'a>) -> Result<Self>;
}

impl<'a> FromJson<'a> for Json<'a> {
    fn from_json(json: Json<'a>) -> Result<Self> {
        Ok(json)
    }
}

impl<'a> FromJson<'a> for &'a str {
    fn from_json(json: Json<'a>) -> Result<Self> {
        json.value.as_str().ok_or_else(|| json.error("is not a string"))
    }
}

impl FromJson<'_> for bool {
    fn from_json(json: Json<'_>) -> Result<Self> {
        json.value.as_bool().ok_or_else(|| json.error("is not true or false"))
    }
}

impl FromJson<'_> for f32 {
    fn from_json(json: Json<'_>) -> Result<Self> {
        json.value.as_f64().map(|number| number as f32).ok_or_else(|| json.error("is not a number"))
    }
}

/// glTF allows an integer to be written as `3.0` or `3e0`. A huge one saturates, and fails the caller's range check.
impl FromJson<'_> for usize {
    fn from_json(json: Json<'_>) -> Result<Self> {
        match json.value.as_f64() {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as usize),
            _ => Err(json.error("is not an integer of 0 or more")),
        }
    }
}

impl<'a, T: FromJson<'a>> FromJson<'a> for Vec<T> {
    fn from_json(json: Json<'a>) -> Result<Self> {
        let elements = json.value.as_array().ok_or_else(|| json.error("is not an array"))?;
        elements.iter().map(|value| Json { value, ..json }.parse()).collect()
    }
}

impl<const N: usize> FromJson<'_> for [f32; N] {
    fn from_json(json: Json<'_>) -> Result<Self> {
        json.parse::<Vec<f32>>()?.try_into().map_err(|_| json.error(format_args!("does not have {N} numbers")))
    }
}
