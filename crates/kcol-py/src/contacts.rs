//! The fields of a `kcol.Contacts`.
//!
//! Copying a large batch's contacts, or writing them to fresh pages, would cost a good part of what finding them does.
//! So its arrays are views of the engine's own buffer, which serves a later batch once the last view is gone.

use std::mem::{self, offset_of};
use std::sync::{Mutex, MutexGuard, PoisonError};

use kcol::{Contact, Contacts, Feature, GameCache};
use numpy::ndarray::{ArrayView, ArrayView1, Dimension, Ix1, Ix2, ShapeBuilder};
use numpy::{Element, PyArray, PyArrayMethods};
use pyo3::prelude::*;

use crate::arrays::array;
use crate::error::Result;
use crate::fields::{Field, Fields};
use crate::memory;

/// Fewer contacts than this are copied, so that a small result does not hold on to a large buffer.
const MIN_CONTACTS_FOR_VIEWS: usize = 4096;

/// A loop that keeps one result until it has the next needs two buffers.
const MAX_SPARE_BUFFERS: usize = 2;

/// A buffer that has held more contacts or spheres than this, about 200 MB of them, is freed after use.
const MAX_SPARE_LEN: usize = 1 << 23;

#[derive(Default)]
pub struct Buffer {
    /// In a box, since it needs more alignment than a Python object has.
    pub contacts: Box<Contacts>,
    /// Scratch for groups that come with a bounding sphere. It is in a box for the same reason.
    pub cache: Box<GameCache>,
    /// The largest number of contacts or spheres that it has held.
    peak_len: usize,
}

fn spares(_gil: Python<'_>) -> MutexGuard<'static, Vec<Buffer>> {
    static SPARES: Mutex<Vec<Buffer>> = Mutex::new(Vec::new());
    SPARES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Buffer {
    /// The buffer that was last recycled, or a new one.
    pub fn take(py: Python<'_>) -> Self {
        spares(py).pop().unwrap_or_default()
    }

    fn recycle(self, py: Python<'_>) {
        let mut spares = spares(py);
        if self.peak_len <= MAX_SPARE_LEN && spares.len() < MAX_SPARE_BUFFERS {
            spares.push(self);
        }
    }

    /// The fields of queries that have this shape.
    pub fn into_fields(mut self, py: Python<'_>, shape: &[usize]) -> Result<Fields> {
        let offsets = self.contacts.offsets();
        let all = self.contacts.all();
        let is_small = all.len() < MIN_CONTACTS_FOR_VIEWS;
        let used = all.len().max(offsets.len());
        self.peak_len = self.peak_len.max(used);
        if !is_small && used >= self.peak_len / 2 {
            let owner = Py::new(py, ViewOwner(self))?;
            return Ok(Fields::new(shape, move |field| view(owner.bind(field.py), field)));
        }
        let fields = copies(shape, memory::copy(offsets)?, memory::copy(all)?);
        // A buffer that a large result fills less than half of is freed. If kept, it would force a copy every time.
        if is_small {
            self.recycle(py);
        }
        Ok(fields)
    }
}

/// The fields of contacts that are in no buffer.
pub fn copies(shape: &[usize], offsets: Vec<u32>, all: Vec<Contact>) -> Fields {
    Fields::new(shape, move |field| {
        let field = Field { shape: &[all.len()], ..field };
        match field.name {
            "offsets" => array(field.py, &[offsets.len()], |index| offsets[index]),
            "prism" => field.array(|index| all[index].prism),
            "depth" => field.array(|index| all[index].depth),
            "normal" => field.array(|index| all[index].normal),
            "attribute" => field.array(|index| all[index].attribute),
            "feature" => field.array(|index| all[index].feature as u8),
            _ => field.unknown(),
        }
    })
}

/// The base object of the views of a buffer.
#[pyclass(frozen, module = "kcol._native")]
pub struct ViewOwner(Buffer);

impl Drop for ViewOwner {
    fn drop(&mut self) {
        // Python frees its objects under the GIL. It refuses only while it shuts down, when no spare is needed.
        Python::try_attach(|py| mem::take(&mut self.0).recycle(py));
    }
}

fn view<'py>(owner: &Bound<'py, ViewOwner>, field: Field<'_, 'py>) -> PyResult<Bound<'py, PyAny>> {
    let contacts = &owner.get().0.contacts;
    let all = contacts.all();
    // The casts below are right only while the fields have these types.
    let Contact { prism, depth, normal, attribute, feature, .. } = all[0];
    let _: (u32, f32, [f32; 3], u16, u8) = (prism, depth, normal, attribute, feature as u8);
    const { assert!(size_of::<Feature>() == 1) };

    // SAFETY: `all` is not empty, and each offset is that of a field of the type named. Every view is of the owner's
    // own buffer.
    unsafe {
        let normal = all.as_ptr().byte_add(offset_of!(Contact, normal)).cast::<f32>();
        let normals = ArrayView::from_shape_ptr(Ix2(all.len(), 3).strides(Ix2(stride::<f32>(), 1)), normal);
        Ok(match field.name {
            "offsets" => to_numpy(owner, ArrayView1::from(contacts.offsets())),
            "prism" => to_numpy(owner, column::<u32>(all, offset_of!(Contact, prism))),
            "depth" => to_numpy(owner, column::<f32>(all, offset_of!(Contact, depth))),
            "normal" => to_numpy(owner, normals),
            "attribute" => to_numpy(owner, column::<u16>(all, offset_of!(Contact, attribute))),
            "feature" => to_numpy(owner, column::<u8>(all, offset_of!(Contact, feature))),
            _ => field.unknown()?,
        })
    }
}

/// How many of `T` there are from one contact to the next.
const fn stride<T>() -> usize {
    const { assert!(size_of::<Contact>().is_multiple_of(size_of::<T>())) };
    size_of::<Contact>() / size_of::<T>()
}

/// # Safety
///
/// `all` must not be empty, and a contact must have a `T` at `offset`.
unsafe fn column<T>(all: &[Contact], offset: usize) -> ArrayView1<'_, T> {
    // SAFETY: each element is that field of one contact in `all`, so it is aligned, initialised and borrowed.
    unsafe {
        let first = all.as_ptr().byte_add(offset).cast();
        ArrayView::from_shape_ptr(Ix1(all.len()).strides(Ix1(stride::<T>())), first)
    }
}

/// # Safety
///
/// `view` must be of the owner's buffer.
unsafe fn to_numpy<'py, T: Element, D: Dimension>(
    owner: &Bound<'py, ViewOwner>,
    view: ArrayView<'_, T, D>,
) -> Bound<'py, PyAny> {
    // SAFETY: the array keeps the owner alive, and an owner is frozen, so its buffer neither moves nor changes.
    let array = unsafe { PyArray::borrow_from_array(&view, owner.clone().into_any()) };
    // NumPy will not make it writable again, since its base offers no writable buffer.
    array.readwrite().make_nonwriteable();
    array.into_any()
}
