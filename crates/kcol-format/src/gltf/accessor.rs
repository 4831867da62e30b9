//! Vectors, matrices and indices, read in place from a glTF's buffers.

use std::cmp::Ordering;

use super::Result;
use super::buffers::Buffers;
use super::json::{FromJson, Json};

/// A list of vectors, of matrices or of indices.
pub struct Accessor<'a> {
    pub count: usize,
    /// Without this array, the elements are zero.
    dense: Option<StridedArray<'a>>,
    sparse: Option<Sparse<'a>>,
}

/// Replacements for some of an accessor's elements.
struct Sparse<'a> {
    /// Which elements are replaced, in ascending order.
    indices: StridedArray<'a>,
    values: StridedArray<'a>,
}

impl<'a> Accessor<'a> {
    /// The accessor that the member `name` of `owner` refers to. Its elements must have `width` numbers: 3, 4 or 16.
    pub fn member(owner: Json<'_>, name: &str, width: usize, buffers: &'a Buffers<'_>) -> Result<Option<Self>> {
        let Some(index) = owner.optional::<Json>(name)? else { return Ok(None) };
        let accessor = index.resolve("accessors")?;
        check_type(
            accessor,
            match width {
                3 => "VEC3",
                4 => "VEC4",
                _ => "MAT4",
            },
        )?;
        let component = accessor.required("componentType")?;
        let normalized = accessor.optional("normalized")?.unwrap_or(false);
        Self::new(accessor, ElementType { component, width, normalized }, buffers).map(Some)
    }

    pub fn indices(accessor: Json<'_>, buffers: &'a Buffers<'_>) -> Result<Self> {
        check_type(accessor, "SCALAR")?;
        Self::new(accessor, ElementType::of_indices(accessor)?, buffers)
    }

    fn new(accessor: Json<'_>, element: ElementType, buffers: &'a Buffers<'_>) -> Result<Self> {
        let count = accessor.required("count")?;
        if u32::try_from(count).is_err() {
            return Err(accessor.error("is too long"));
        }
        let is_dense = accessor.optional::<Json>("bufferView")?.is_some();
        let dense = is_dense.then(|| StridedArray::new(accessor, element, count, buffers)).transpose()?;
        let sparse = accessor.optional("sparse")?.map(|sparse| Sparse::new(sparse, element, buffers)).transpose()?;
        Ok(Self { count, dense, sparse })
    }

    /// Whether no buffer holds its elements, so that they are all zero unless an extension supplies them.
    pub fn has_no_data(&self) -> bool {
        self.dense.is_none() && self.sparse.is_none()
    }

    /// The numbers of `element`, or `None` if that is out of range. `N` must be the accessor's width.
    pub fn element<const N: usize>(&self, element: usize) -> Option<[f64; N]> {
        (element < self.count).then(|| std::array::from_fn(|axis| self.get(element, axis)))
    }

    /// The index at `element`, which must be in range.
    pub fn index(&self, element: usize) -> usize {
        self.get(element, 0) as usize
    }

    fn get(&self, element: usize, axis: usize) -> f64 {
        if let Some(sparse) = &self.sparse
            && let Some(replacement) = sparse.indices.binary_search(element)
        {
            return sparse.values.get(replacement, axis);
        }
        self.dense.as_ref().map_or(0.0, |dense| dense.get(element, axis))
    }
}

fn check_type(accessor: Json<'_>, expected: &str) -> Result<()> {
    if accessor.required::<&str>("type")? == expected {
        Ok(())
    } else {
        Err(accessor.error(format_args!("has the wrong type for its use, which needs {expected}")))
    }
}

impl<'a> Sparse<'a> {
    fn new(sparse: Json<'_>, element: ElementType, buffers: &'a Buffers<'_>) -> Result<Self> {
        let count = sparse.required("count")?;
        let indices = sparse.required("indices")?;
        Ok(Self {
            indices: StridedArray::new(indices, ElementType::of_indices(indices)?, count, buffers)?,
            values: StridedArray::new(sparse.required("values")?, element, count, buffers)?,
        })
    }
}

#[derive(Clone, Copy)]
enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

impl FromJson<'_> for ComponentType {
    fn from_json(json: Json<'_>) -> Result<Self> {
        match json.parse::<usize>()? {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            _ => Err(json.error("is not a component type")),
        }
    }
}

#[derive(Clone, Copy)]
struct ElementType {
    component: ComponentType,
    /// The number of components.
    width: usize,
    /// Whether the largest value of an integer component stands for 1.
    normalized: bool,
}

impl ElementType {
    fn of_indices(indices: Json<'_>) -> Result<Self> {
        use ComponentType::{U8, U16, U32};
        match indices.required("componentType")? {
            component @ (U8 | U16 | U32) => Ok(Self { component, width: 1, normalized: false }),
            _ => Err(indices.error("has the wrong type for its use, which needs unsigned integers")),
        }
    }
}

/// Elements that are all known to lie within `bytes`.
struct StridedArray<'a> {
    bytes: &'a [u8],
    count: usize,
    stride: usize,
    element: ElementType,
}

impl<'a> StridedArray<'a> {
    /// The array at the `bufferView` and `byteOffset` of `owner`.
    fn new(owner: Json<'_>, element: ElementType, count: usize, buffers: &'a Buffers<'_>) -> Result<Self> {
        let view = owner.required::<Json>("bufferView")?.resolve("bufferViews")?;
        let offset: usize = owner.optional("byteOffset")?.unwrap_or(0);
        let element_size = element.component.size() * element.width;
        let stride = view.optional::<usize>("byteStride")?.unwrap_or(0).max(element_size);
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(element_size));
        match buffers.view(view)?.get(offset..offset.saturating_add(length)) {
            Some(bytes) => Ok(Self { bytes, count, stride, element }),
            None => Err(owner.error("runs past the end of its buffer view")),
        }
    }

    fn get(&self, element: usize, axis: usize) -> f64 {
        let ElementType { component, normalized, .. } = self.element;
        let bytes = &self.bytes[element * self.stride + axis * component.size()..];
        let scaled = |value: f64, max: f64| if normalized { (value / max).max(-1.0) } else { value };
        let two_bytes = || [bytes[0], bytes[1]];
        let four_bytes = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        match component {
            ComponentType::I8 => scaled((bytes[0] as i8).into(), i8::MAX.into()),
            ComponentType::U8 => scaled(bytes[0].into(), u8::MAX.into()),
            ComponentType::I16 => scaled(i16::from_le_bytes(two_bytes()).into(), i16::MAX.into()),
            ComponentType::U16 => scaled(u16::from_le_bytes(two_bytes()).into(), u16::MAX.into()),
            ComponentType::U32 => scaled(u32::from_le_bytes(four_bytes()).into(), u32::MAX.into()),
            ComponentType::F32 => f32::from_le_bytes(four_bytes()).into(),
        }
    }

    /// Finds `wanted` in an array of ascending indices.
    fn binary_search(&self, wanted: usize) -> Option<usize> {
        let mut range = 0..self.count;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            match (self.get(middle, 0) as usize).cmp(&wanted) {
                Ordering::Less => range.start = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => range.end = middle,
            }
        }
        None
    }
}
