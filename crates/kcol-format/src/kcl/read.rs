//! The reader for every dialect. It checks each offset and index once, so that nothing later has to.

use std::ops::Range;

use kcol_core::{Aabb, Vec3};

use super::error::{KclFault, ReadError};
use super::structure::{EMPTY_CELL, LEAF_BIT, file_header, model_header};
use super::{Dialect, Kcl, Layout, MAX_LISTED, MAX_PRISMS, Model, Number, Partition, PartitionCell, PrismRecord};
use super::{detect, read_octree};
use crate::bytes::Bytes;

impl Kcl {
    /// Decodes and validates a file. With no `dialect`, the bytes tell it.
    ///
    /// Memory is linear in the file's size, and time nearly so.
    pub fn read(data: &[u8], dialect: Option<Dialect>) -> Result<Self, ReadError> {
        let dialect = detect::dialect(data, dialect.map(Dialect::stored))?;
        let layout = Layout::of(dialect);
        let file = Reader { bytes: Bytes { data, big_endian: layout.big_endian }, start: 0, layout: &layout };
        let (ranges, partition) = match layout.version_2 {
            true => (file.model_ranges()?, Some(file.partition()?)),
            false => (std::iter::once(0..data.len()).collect(), None),
        };
        let mut listed_budget = MAX_LISTED;
        let models = ranges.into_iter().map(|range| file.part(range).model(&mut listed_budget));
        Ok(Self { dialect, models: models.collect::<Result<_, _>>()?, partition })
    }
}

/// Reads a file, or one model in it. Offsets count from the start of the file, so that errors can name them.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    /// The file, cut off where the part being read ends.
    pub bytes: Bytes<'a>,
    /// The offset of that part's header.
    pub start: usize,
    pub layout: &'a Layout,
}

impl Reader<'_> {
    pub fn end(&self) -> usize {
        self.bytes.data.len()
    }

    /// The word at `field` in the header.
    pub fn word(&self, field: usize) -> Result<u32, ReadError> {
        self.bytes.u32(self.start + field).ok_or(KclFault::Truncated.at(self.end()))
    }

    /// The vector at `field` in the header.
    pub fn vector(&self, field: usize, number: Number) -> Result<Vec3, ReadError> {
        number.read_vector(self.bytes, self.start + field).ok_or(KclFault::Truncated.at(self.end()))
    }

    fn part(&self, range: Range<usize>) -> Self {
        Self { bytes: Bytes { data: &self.bytes.data[..range.end], ..self.bytes }, start: range.start, ..*self }
    }

    /// Follows the offset at `field`, which must lead between `earliest` and [`Self::end`].
    fn follow(&self, field: usize, bias: usize, earliest: usize, what: &'static str) -> Result<usize, ReadError> {
        let target = (self.word(field)? as usize).saturating_add(self.start + bias);
        if target > self.end() {
            return Err(KclFault::PastTheEnd { what, target, end: self.end() }.at(self.start + field));
        }
        if target < earliest {
            return Err(KclFault::OutOfOrder { what, target }.at(self.start + field));
        }
        Ok(target)
    }

    fn model_table(&self) -> Result<usize, ReadError> {
        self.follow(file_header::MODEL_TABLE, 0, file_header::SIZE, "the table of models")
    }

    /// Where each of version 2's models lies. A model ends where the next one in the file starts.
    fn model_ranges(&self) -> Result<Vec<Range<usize>>, ReadError> {
        let table = self.model_table()?;
        let count = self.word(file_header::MODEL_COUNT)? as usize;
        if count == 0 {
            return Err(KclFault::NoModels.at(file_header::MODEL_COUNT));
        }
        let table_end = count.saturating_mul(4).saturating_add(table);
        if table_end > self.end() {
            let fault =
                KclFault::PastTheEnd { what: "the end of the table of models", target: table_end, end: self.end() };
            return Err(fault.at(file_header::MODEL_COUNT));
        }
        let start_of = |model| Ok((self.follow(table + model * 4, 0, table_end, "a model")?, model));
        let mut starts = (0..count).map(start_of).collect::<Result<Vec<_>, ReadError>>()?;
        starts.sort_unstable();

        let mut ranges = vec![0..0; count];
        let mut end = self.end();
        for &(start, model) in starts.iter().rev() {
            ranges[model] = start..end;
            end = start;
        }
        Ok(ranges)
    }

    fn partition(&self) -> Result<Partition, ReadError> {
        let min = self.vector(file_header::MIN, Number::Float)?;
        let max = self.vector(file_header::MAX, Number::Float)?;
        let size = |axis: usize| self.word(file_header::SIZE_LOG2 + axis * 4);
        let first_key = self.follow(file_header::PARTITION, 0, file_header::SIZE, "the octree of models")?;
        let keys = (first_key..self.model_table()?).step_by(4).filter_map(|at| self.bytes.u32(at));
        let cell = |(index, key): (usize, u32)| match key & EMPTY_CELL {
            EMPTY_CELL => PartitionCell::Empty,
            LEAF_BIT => PartitionCell::Model(key & !LEAF_BIT),
            _ => PartitionCell::Split { first: (index / 8 * 8) as u32 + key },
        };
        let cells = keys.enumerate().map(cell).collect();
        Ok(Partition { bounds: Aabb { min, max }, size_log2: [size(0)?, size(1)?, size(2)?], cells })
    }

    fn model(&self, listed_budget: &mut u64) -> Result<Model, ReadError> {
        let layout = self.layout;
        let header_end = self.start + layout.header_size();
        if header_end > self.end() {
            return Err(KclFault::Truncated.at(self.end()));
        }
        let positions_at = self.follow(model_header::POSITIONS, 0, header_end, "the positions")?;
        let normals_at = self.follow(model_header::NORMALS, 0, header_end, "the normals")?;
        let prisms_at = self.follow(model_header::PRISMS, layout.prism_bias(), header_end, "the prisms")?;
        let octree_at = self.follow(model_header::OCTREE, 0, header_end, "the octree")?;
        // A section stores no count, so it runs up to the next one in the file. Of two at one place, the first is empty.
        let starts = [positions_at, normals_at, prisms_at, octree_at];
        let section = |index: usize| {
            let later = starts.into_iter().zip(0..).filter(|&other| other > (starts[index], index));
            starts[index]..later.map(|(start, _)| start).min().unwrap_or(self.end())
        };

        let thickness = self.length(model_header::THICKNESS, layout.height, "thickness")?;
        let radius = layout.has_radius().then(|| self.length(model_header::RADIUS, layout.position, "sphere radius"));
        let sphere_radius = radius.transpose()?;
        let positions = self.vectors(section(0), layout.position);
        let normals = self.vectors(section(1), layout.normal);
        let record_count = section(2).len() / layout.prism_size();
        if record_count > MAX_PRISMS {
            return Err(KclFault::TooManyPrisms(record_count).at(prisms_at + MAX_PRISMS * layout.prism_size()));
        }
        let octree = read_octree::read(*self, octree_at, record_count, listed_budget)?;
        let listed_count = octree.entries.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let prisms = self.prisms(section(2), listed_count, positions.len(), normals.len())?;
        Ok(Model { thickness, sphere_radius, positions, normals, prisms, octree })
    }

    /// The number at `field` in the header, which must be finite and not negative.
    fn length(&self, field: usize, number: Number, what: &'static str) -> Result<f32, ReadError> {
        match number.read(self.bytes, self.start + field) {
            Some(value) if value.is_finite() && value >= 0.0 => Ok(value),
            Some(value) => Err(KclFault::BadNumber { what, value }.at(self.start + field)),
            None => Err(KclFault::Truncated.at(self.end())),
        }
    }

    /// The whole records of `size` bytes in `section`, which stores no count.
    fn records(&self, section: Range<usize>, size: usize) -> impl ExactSizeIterator<Item = Bytes<'_>> {
        self.bytes.data[section].chunks_exact(size).map(|data| Bytes { data, ..self.bytes })
    }

    fn vectors(&self, section: Range<usize>, number: Number) -> Vec<Vec3> {
        let records = self.records(section, 3 * number.size());
        records.map(|record| number.read_vector(record, 0).expect("a record is a whole vector")).collect()
    }

    /// The prisms in `section`. After the first `listed_count`, a record that cannot be a prism starts the padding.
    fn prisms(
        &self,
        section: Range<usize>,
        listed_count: usize,
        position_count: usize,
        normal_count: usize,
    ) -> Result<Vec<PrismRecord>, ReadError> {
        let size = self.layout.prism_size();
        let records = self.records(section.clone(), size);
        let mut prisms = Vec::with_capacity(records.len());
        for (prism, record) in records.enumerate() {
            let field = |at| record.u16(at).expect("a record is a whole prism");
            let index = |at, table, count| match field(at) {
                index if usize::from(index) < count => Ok(index),
                index => {
                    Err(KclFault::IndexOutOfRange { prism, table, index, count }.at(section.start + prism * size + at))
                }
            };
            let normal = |at| index(at, "normal", normal_count);
            let is_in_range = || {
                index(4, "position", position_count).is_ok() && [6, 8, 10, 12].into_iter().all(|at| normal(at).is_ok())
            };
            if prism >= listed_count && (record.data.iter().all(|&byte| byte == 0) || !is_in_range()) {
                break;
            }
            prisms.push(PrismRecord {
                height: self.layout.height.read(record, 0).expect("a record is a whole prism"),
                position: index(4, "position", position_count)?,
                normal: normal(6)?,
                edge_normals: [normal(8)?, normal(10)?, normal(12)?],
                attribute: field(14),
            });
        }
        Ok(prisms)
    }
}
