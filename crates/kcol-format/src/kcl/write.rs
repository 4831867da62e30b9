//! The writer for every dialect. It refuses what a dialect cannot hold, and never wraps a value.

use kcol_core::Vec3;

use super::error::WriteError;
use super::structure::{EMPTY_CELL, LEAF_BIT, MAGIC, file_header, model_header};
use super::{Dialect, Kcl, Layout, MAX_PRISMS, MAX_VECTORS, Model, Number, Partition, PartitionCell};
use super::{detect, write_octree};
use crate::bytes::ByteWriter;

impl Kcl {
    /// Encodes the file in its dialect. The same data always gives the same bytes.
    ///
    /// Equal lists are stored once, a list that ends another is stored within it, and shared blocks stay shared.
    pub fn write(&self) -> Result<Vec<u8>, WriteError> {
        let layout = Layout::of(self.dialect);
        let out = ByteWriter { data: Vec::new(), big_endian: layout.big_endian };
        let mut writer = Writer { out, dialect: self.dialect, layout, prisms_written: 0 };
        match (self.models.as_slice(), &self.partition) {
            ([model], _) if !layout.version_2 => writer.model(model)?,
            (models @ [_, ..], Some(partition)) if layout.version_2 => writer.write_version_2(models, partition)?,
            ([_, ..], None) if layout.version_2 => return Err(WriteError::Invalid("it has no partition".into())),
            (models, _) => return Err(WriteError::ModelCount { dialect: self.dialect, count: models.len() }),
        }
        let data = writer.out.data;
        if data.len() >= LEAF_BIT as usize {
            return Err(WriteError::TooLarge);
        }
        // Reading the file back validates it, which is quick and keeps the rules in one place.
        Self::read(&data, None).map_err(|error| WriteError::Invalid(error.fault.to_string()))?;
        Ok(data)
    }
}

struct Writer {
    out: ByteWriter,
    dialect: Dialect,
    layout: Layout,
    prisms_written: u32,
}

impl Writer {
    fn write_version_2(&mut self, models: &[Model], partition: &Partition) -> Result<(), WriteError> {
        let table = file_header::SIZE + partition.cells.len() * 4;
        self.out.data.extend(MAGIC);
        self.words([file_header::SIZE, table, models.len()].map(|word| word as u32));
        self.vector(Number::Float, partition.bounds.min, "the world's corner")?;
        self.vector(Number::Float, partition.bounds.max, "the world's corner")?;
        self.words(partition.size_log2);
        self.out.u32(models.iter().map(|model| model.prisms.len() as u32).sum());
        self.words(partition_keys(&partition.cells, models.len())?);
        self.words(models.iter().map(|_| 0));
        for (index, model) in models.iter().enumerate() {
            self.out.set_u32(table + index * 4, self.out.data.len() as u32);
            self.model(model)?;
            self.out.align();
        }
        Ok(())
    }

    fn model(&mut self, model: &Model) -> Result<(), WriteError> {
        check_counts(model)?;
        let layout = self.layout;
        let start = self.out.data.len();
        self.header(model)?;
        self.begin_section(start, model_header::POSITIONS, 0);
        self.check_thickness(model.thickness)?;

        model.positions.iter().try_for_each(|&position| self.vector(layout.position, position, "a position"))?;
        self.begin_section(start, model_header::NORMALS, 0);
        model.normals.iter().try_for_each(|&normal| self.vector(layout.normal, normal, "a normal"))?;
        self.begin_section(start, model_header::PRISMS, layout.prism_bias());
        for prism in &model.prisms {
            self.number(layout.height, prism.height, "a prism's height")?;
            let [ca, ab, bc] = prism.edge_normals;
            for field in [prism.position, prism.normal, ca, ab, bc, prism.attribute] {
                self.out.u16(field);
            }
            if layout.version_2 {
                self.out.u32(self.prisms_written);
            }
            self.prisms_written += 1;
        }
        self.begin_section(start, model_header::OCTREE, 0);
        write_octree::write(&model.octree, &layout, &mut self.out)
    }

    /// Writes a model's header, with placeholders for the sections' offsets.
    fn header(&mut self, model: &Model) -> Result<(), WriteError> {
        let layout = self.layout;
        let grid = model.octree.grid;
        self.words([0; 4]);
        self.number(layout.height, model.thickness, "the thickness")?;
        self.vector(layout.position, grid.origin, "the grid's origin")?;
        self.words(grid.size_log2.map(|size| u32::MAX << size));
        let [x_bits, y_bits, _] = grid.roots_log2();
        self.words([grid.root_log2, x_bits, x_bits + y_bits]);
        if layout.has_radius() {
            self.number(layout.position, model.sphere_radius.unwrap_or(0.0), "the sphere radius")?;
        }
        Ok(())
    }

    /// Refuses a thickness that would make readers take floats for fixed point, or the other way round.
    fn check_thickness(&self, thickness: f32) -> Result<(), WriteError> {
        let Self { dialect, layout, .. } = *self;
        let looks_fixed = layout.height.encode(thickness).is_some_and(detect::is_fixed_thickness);
        match detect::candidates(&self.out.data).find(|&other| other != dialect) {
            Some(other) if looks_fixed != layout.is_fixed() => {
                Err(WriteError::ReadsAsAnother { dialect, other, thickness, usual: layout.usual_thickness })
            }
            _ => Ok(()),
        }
    }

    /// Sets the offset at `field`, in the header at `start`, to the current position.
    fn begin_section(&mut self, start: usize, field: usize, bias: usize) {
        self.out.align();
        self.out.set_u32(start + field, (self.out.data.len() - start - bias) as u32);
    }

    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        words.into_iter().for_each(|word| self.out.u32(word));
    }

    fn vector(&mut self, number: Number, vector: Vec3, what: &'static str) -> Result<(), WriteError> {
        vector.to_array().into_iter().try_for_each(|value| self.number(number, value, what))
    }

    fn number(&mut self, number: Number, value: f32, what: &'static str) -> Result<(), WriteError> {
        match number.encode(value) {
            Some(bits) if number.size() == 2 => self.out.u16(bits as u16),
            Some(bits) => self.out.u32(bits),
            None => return Err(WriteError::OutOfRange { dialect: self.dialect, what, value, limit: number.limit() }),
        }
        Ok(())
    }
}

fn check_counts(model: &Model) -> Result<(), WriteError> {
    let counts = [
        ("prisms", model.prisms.len(), MAX_PRISMS),
        ("positions", model.positions.len(), MAX_VECTORS),
        ("normals", model.normals.len(), MAX_VECTORS),
    ];
    if let Some((what, count, limit)) = counts.into_iter().find(|(_, count, limit)| count > limit) {
        return Err(WriteError::TooMany { what, count, limit });
    }
    // Reading the file back would miss an entry that turns into the end of its list.
    match model.octree.entries.iter().find(|&&prism| usize::from(prism) >= model.prisms.len()) {
        Some(prism) => Err(WriteError::Invalid(format!("a list names prism {prism}, which does not exist"))),
        None => Ok(()),
    }
}

fn partition_keys(cells: &[PartitionCell], model_count: usize) -> Result<Vec<u32>, WriteError> {
    let key = |(index, cell): (usize, &PartitionCell)| match *cell {
        PartitionCell::Empty => Ok(EMPTY_CELL),
        PartitionCell::Model(model) if (model as usize) < model_count => Ok(LEAF_BIT | model),
        PartitionCell::Split { first } if index < first as usize && first as usize + 8 <= cells.len() => {
            Ok(first - (index / 8 * 8) as u32)
        }
        _ => Err(WriteError::Invalid(format!("cell {index} of the partition leads nowhere"))),
    };
    cells.iter().enumerate().map(key).collect()
}
