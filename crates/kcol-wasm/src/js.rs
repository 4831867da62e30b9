//! Converting arguments from JavaScript, and results to it.

use bytemuck::Pod;
use js_sys::Array;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

/// Its error is thrown as an `Error`, with the library's message.
pub type Result<T> = std::result::Result<T, JsError>;

/// A plain object. A `Vec` of numbers becomes a typed array, and `None` becomes `undefined`.
macro_rules! object {
    ($($key:ident: $value:expr),* $(,)?) => {
        $crate::js::object_of(&[$((stringify!($key), wasm_bindgen::JsValue::from($value))),*])
    };
}
pub(crate) use object;

pub fn object_of(fields: &[(&str, JsValue)]) -> JsValue {
    let object = JsValue::from(js_sys::Object::new());
    for (key, value) in fields {
        js_sys::Reflect::set(&object, &JsValue::from_str(key), value).expect("a new object takes any field");
    }
    object
}

/// An ordinary array.
pub fn array(items: impl IntoIterator<Item = impl Into<JsValue>>) -> Array {
    items.into_iter().map(Into::<JsValue>::into).collect()
}

/// Reads an object of options, which may be left out.
pub fn options<T: DeserializeOwned + Default>(options: Option<js_sys::Object>) -> Result<T> {
    let read = options.map(|options| serde_wasm_bindgen::from_value(options.into())).transpose();
    Ok(read.map_err(|error| JsError::new(&format!("the options are not valid: {error}")))?.unwrap_or_default())
}

/// Views a flat array as rows, such as spheres or points. `name` is the argument's.
pub fn rows<'a, Number: Pod, Row: Pod>(name: &str, flat: &'a [Number]) -> Result<&'a [Row]> {
    let width = size_of::<Row>() / size_of::<Number>();
    bytemuck::try_cast_slice(flat)
        .map_err(|_| JsError::new(&format!("`{name}` has {} numbers; give a multiple of {width}", flat.len())))
}

/// As [`rows`], where there must be `count` of them.
pub fn exact_rows<'a, Row: Pod>(name: &str, flat: &'a [f32], count: usize) -> Result<&'a [Row]> {
    let wanted = count * size_of::<Row>() / size_of::<f32>();
    if flat.len() != wanted {
        return Err(JsError::new(&format!("`{name}` has {} numbers; give {wanted}", flat.len())));
    }
    rows(name, flat)
}

/// An option that is a `Float32Array`. It is copied in one call, where serde would read it a number at a time.
#[derive(Deserialize)]
pub struct Floats(#[serde(with = "serde_wasm_bindgen::preserve")] pub js_sys::Float32Array);
