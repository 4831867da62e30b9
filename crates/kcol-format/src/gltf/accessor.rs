//! Positions and indices, read in place from a glTF's buffers.

use std::borrow::Cow;

use glam::DVec3;
use gltf_json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf_json::buffer::View;
use gltf_json::validation::Checked;
use gltf_json::{Index, Root};

use super::{GltfError, Result, item};

/// A document, with the bytes of each of its buffers.
pub struct Buffers<'a> {
    pub root: &'a Root,
    pub data: Vec<Cow<'a, [u8]>>,
}

/// Elements that are all known to lie within their buffer.
#[derive(Clone, Copy)]
struct Array<'a> {
    bytes: &'a [u8],
    count: usize,
    stride: usize,
    component: ComponentType,
}

/// A list of positions or of indices.
pub struct Accessor<'a> {
    pub count: usize,
    normalized: bool,
    /// With none, the elements are zero.
    dense: Option<Array<'a>>,
    /// Which elements are replaced, in ascending order, and by what.
    sparse: Option<(Array<'a>, Array<'a>)>,
}

impl<'a> Buffers<'a> {
    pub fn positions(&'a self, index: Index<gltf_json::Accessor>) -> Result<Accessor<'a>> {
        self.accessor(index, Type::Vec3)
    }

    pub fn indices(&'a self, index: Index<gltf_json::Accessor>) -> Result<Accessor<'a>> {
        self.accessor(index, Type::Scalar)
    }

    fn accessor(&'a self, index: Index<gltf_json::Accessor>, shape: Type) -> Result<Accessor<'a>> {
        use ComponentType::{U8, U16, U32};
        let invalid = |fault| GltfError::Invalid { kind: "accessor", index: index.value(), fault };
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let component = match (accessor.component_type, accessor.type_ == Checked::Valid(shape)) {
            (Checked::Valid(GenericComponentType(it)), true) if shape == Type::Vec3 || matches!(it, U8 | U16 | U32) => {
                it
            }
            _ => return Err(invalid("has the wrong type for its use")),
        };
        let array = |view, offset, count, component, shape: Type| {
            self.array(view, offset, count, component, shape.multiplicity())?
                .ok_or(invalid("runs past the end of its data"))
        };
        let offset = accessor.byte_offset.unwrap_or_default().0;
        let dense = accessor.buffer_view.map(|view| array(view, offset, accessor.count.0, component, shape));
        let sparse = accessor.sparse.as_ref().map(|sparse| {
            let (indices, values, count) = (&sparse.indices, &sparse.values, sparse.count.0);
            let Checked::Valid(IndexComponentType(index_type)) = indices.component_type else {
                return Err(invalid("has sparse indices of the wrong type"));
            };
            let replaced = array(indices.buffer_view, indices.byte_offset.0, count, index_type, Type::Scalar)?;
            Ok((replaced, array(values.buffer_view, values.byte_offset.0, count, component, shape)?))
        });
        let count = u32::try_from(accessor.count.0).map_err(|_| invalid("is too long"))? as usize;
        Ok(Accessor { count, normalized: accessor.normalized, dense: dense.transpose()?, sparse: sparse.transpose()? })
    }

    /// `count` elements of `width` components, or `None` if they do not fit.
    fn array(
        &'a self,
        view: Index<View>,
        offset: u64,
        count: u64,
        component: ComponentType,
        width: usize,
    ) -> Result<Option<Array<'a>>> {
        let view = item(&self.root.buffer_views, view, "buffer view")?;
        let buffer = item(&self.data, view.buffer, "buffer")?;
        let element = component.size() * width;
        let stride = view.byte_stride.map_or(element, |stride| stride.0.max(element));
        let size = |value: u64| usize::try_from(value).ok();
        let fitted = || {
            let bytes =
                buffer.get(size(view.byte_offset.unwrap_or_default().0)?..)?.get(..size(view.byte_length.0)?)?;
            let (bytes, count) = (bytes.get(size(offset)?..)?, size(count)?);
            let fits = count == 0 || (count - 1).checked_mul(stride)?.checked_add(element)? <= bytes.len();
            fits.then_some(Array { bytes, count, stride, component })
        };
        Ok(fitted())
    }
}

impl Accessor<'_> {
    /// Position `element`, or `None` past the last.
    pub fn position(&self, element: usize) -> Option<DVec3> {
        (element < self.count).then(|| DVec3::from([0, 1, 2].map(|axis| self.get(element, axis, self.normalized))))
    }

    /// Index `element`, which must be one of its own.
    pub fn index(&self, element: usize) -> usize {
        self.get(element, 0, false) as usize
    }

    fn get(&self, element: usize, axis: usize, normalized: bool) -> f64 {
        let replaced = self.sparse.and_then(|(indices, values)| Some((values, indices.find(element)?)));
        let found = replaced.or(self.dense.map(|dense| (dense, element)));
        found.map_or(0.0, |(array, element)| array.get(element, axis, normalized))
    }
}

impl Array<'_> {
    fn get(&self, element: usize, axis: usize, normalized: bool) -> f64 {
        let bytes = &self.bytes[element * self.stride + axis * self.component.size()..];
        let (half, word) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
        let (value, one): (f64, f64) = match self.component {
            ComponentType::F32 => return f32::from_le_bytes(word()).into(),
            ComponentType::I8 => ((bytes[0] as i8).into(), i8::MAX.into()),
            ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
            ComponentType::I16 => (i16::from_le_bytes(half()).into(), i16::MAX.into()),
            ComponentType::U16 => (u16::from_le_bytes(half()).into(), u16::MAX.into()),
            ComponentType::U32 => (u32::from_le_bytes(word()).into(), u32::MAX.into()),
        };
        if normalized { (value / one).max(-1.0) } else { value }
    }

    /// Where `wanted` is among ascending indices.
    fn find(&self, wanted: usize) -> Option<usize> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match (self.get(middle, 0, false) as usize).cmp(&wanted) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}
