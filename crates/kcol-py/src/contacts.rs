//! The fields of a `kcol.Contacts`.
//!
//! Copying a large batch's contacts, or writing them to fresh pages, would cost a good part of what finding them does.
//! So its arrays are views of the engine's own buffer, which serves a later batch once the last view is gone.

use std::mem::{self, offset_of};
use std::sync::{Mutex, MutexGuard, PoisonError};

use kcol::{Contact, Contacts, Feature, GameCache};
use numpy::ndarray::{ArrayView, ArrayView1, Dimension, Ix1, Ix2, ShapeBuilder};
use numpy::{Element, PyArray, PyArrayMethods};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyTuple};

use crate::arrays::{Array, Shape, rows};
use crate::error::{Error, Result};
use crate::{Any, memory};

/// Fewer contacts than this are copied, so that a small result does not hold on to a large buffer.
const MIN_CONTACTS_TO_KEEP: usize = 4096;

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
    pub fn into_fields(mut self, py: Python<'_>, shape: &[usize], game: bool) -> Result<ContactFields> {
        let offsets = self.contacts.offsets();
        let all = self.contacts.all();
        let is_small = all.len() < MIN_CONTACTS_TO_KEEP;
        let used = all.len().max(offsets.len());
        self.peak_len = self.peak_len.max(used);
        if !is_small && used >= self.peak_len / 2 {
            return Ok(ContactFields { shape: shape.into(), game, store: Store::Buffer(self) });
        }
        let fields = ContactFields::of(shape, game, memory::copy(offsets)?, memory::copy(all)?);
        // A buffer that a large result fills less than half of is freed. If kept, it would force a copy every time.
        if is_small {
            self.recycle(py);
        }
        Ok(fields)
    }
}

/// The fields of a `kcol.Contacts`, and the base object of their arrays.
#[pyclass(frozen, module = "kcol._native")]
pub struct ContactFields {
    pub shape: Shape,
    /// Whether they were found under the game's rules.
    pub game: bool,
    store: Store,
}

enum Store {
    Buffer(Buffer),
    Copy { offsets: Vec<u32>, all: Vec<Contact> },
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Self::Buffer(buffer) = self {
            // Python frees its objects under the GIL. It refuses only while it shuts down, when no spare is needed.
            Python::try_attach(|py| mem::take(buffer).recycle(py));
        }
    }
}

impl ContactFields {
    pub fn of(shape: &[usize], game: bool, offsets: Vec<u32>, mut all: Vec<Contact>) -> Self {
        // Even an empty view needs a contact's room to point into.
        all.reserve(usize::from(all.is_empty()));
        Self { shape: shape.into(), game, store: Store::Copy { offsets, all } }
    }

    /// The offsets, and all the contacts.
    pub fn lists(&self) -> (&[u32], &[Contact]) {
        match &self.store {
            Store::Buffer(buffer) => (buffer.contacts.offsets(), buffer.contacts.all()),
            Store::Copy { offsets, all } => (offsets, all),
        }
    }
}

#[pymethods]
impl ContactFields {
    /// Gathers the contiguous arrays of contacts that were unpickled or sliced.
    #[new]
    fn new(
        shape: Vec<usize>,
        game: bool,
        offsets: Array<'_, u32>,
        prism: Array<'_, u32>,
        depth: Array<'_, f32>,
        normal: Array<'_, f32>,
        attribute: Array<'_, u16>,
    ) -> Result<Self> {
        let (offsets, prism, depth): (&[u32], &[u32], &[f32]) = (rows(&offsets)?, rows(&prism)?, rows(&depth)?);
        let (normal, attribute): (&[[f32; 3]], &[u16]) = (rows(&normal)?, rows(&attribute)?);
        let spheres = shape.iter().try_fold(1, |count: usize, &len| count.checked_mul(len));
        let count = offsets.last().map(|&end| end as usize);
        let lens_match = [prism.len(), depth.len(), normal.len(), attribute.len()].map(Some) == [count; 4];
        if !lens_match || !offsets.is_sorted() || spheres != Some(offsets.len() - 1) {
            return Err(Error::value("the arrays of these contacts do not match; give what Mesh.contacts returned"));
        }
        let mut all = memory::with_capacity(prism.len())?;
        all.extend((0..prism.len()).map(|row| {
            let mut contact = Contact::default();
            contact.prism = prism[row];
            contact.depth = depth[row];
            contact.normal = normal[row];
            contact.attribute = attribute[row];
            contact
        }));
        Ok(Self::of(&shape, game, memory::copy(offsets)?, all))
    }

    fn __getitem__<'py>(owner: &Bound<'py, Self>, name: &str) -> PyResult<Any<'py>> {
        let (offsets, all) = owner.get().lists();
        // The casts below are right only while the fields have these types.
        let Contact { prism, depth, normal, attribute, feature, .. } = Contact::default();
        let _: (u32, f32, [f32; 3], u16, u8) = (prism, depth, normal, attribute, feature as u8);
        const { assert!(size_of::<Feature>() == 1) };

        // SAFETY: `all` has room for a contact, and each offset is that of a field of the type named. Every view is of
        // the owner's own store.
        unsafe {
            let normal = all.as_ptr().byte_add(offset_of!(Contact, normal)).cast::<f32>();
            let normals = ArrayView::from_shape_ptr(Ix2(all.len(), 3).strides(Ix2(stride::<f32>(), 1)), normal);
            Ok(match name {
                "shape" => PyTuple::new(owner.py(), &owner.get().shape)?.into_any(),
                "game" => PyBool::new(owner.py(), owner.get().game).to_owned().into_any(),
                "offsets" => to_numpy(owner, ArrayView1::from(offsets)),
                "prism" => to_numpy(owner, column::<u32>(all, offset_of!(Contact, prism))),
                "depth" => to_numpy(owner, column::<f32>(all, offset_of!(Contact, depth))),
                "normal" => to_numpy(owner, normals),
                "attribute" => to_numpy(owner, column::<u16>(all, offset_of!(Contact, attribute))),
                "feature" => to_numpy(owner, column::<u8>(all, offset_of!(Contact, feature))),
                _ => return Err(PyKeyError::new_err(name.to_owned())),
            })
        }
    }
}

/// How many of `T` there are from one contact to the next.
const fn stride<T>() -> usize {
    const { assert!(size_of::<Contact>().is_multiple_of(size_of::<T>())) };
    size_of::<Contact>() / size_of::<T>()
}

/// # Safety
///
/// `all` must have room for a contact, and a contact must have a `T` at `offset`.
unsafe fn column<T>(all: &[Contact], offset: usize) -> ArrayView1<'_, T> {
    // SAFETY: each element is that field of one contact in `all`, so it is aligned, initialised and borrowed.
    unsafe {
        let first = all.as_ptr().byte_add(offset).cast();
        ArrayView::from_shape_ptr(Ix1(all.len()).strides(Ix1(stride::<T>())), first)
    }
}

/// # Safety
///
/// `view` must be of the owner's store.
unsafe fn to_numpy<'py, T: Element, D: Dimension>(
    owner: &Bound<'py, ContactFields>,
    view: ArrayView<'_, T, D>,
) -> Any<'py> {
    // SAFETY: the array keeps the owner alive, and an owner is frozen, so its store neither moves nor changes.
    let array = unsafe { PyArray::borrow_from_array(&view, owner.clone().into_any()) };
    // NumPy will not make it writable again, since its base offers no writable buffer.
    array.readwrite().make_nonwriteable();
    array.into_any()
}
