//! From a source to a decoded KCL: encode, merge, share out among models, and index.

use kcol_format::kcl::MAX_PRISMS;
use kcol_format::{Kcl, Layout, Model, Partition, PrismRecord};
use kcol_math::Prism;
use kcol_octree::{BuildError, MAX_SPAN, MODEL_PRISMS, Margins};

use crate::encode::{Encoded, Face, encode};
use crate::pool::Table;
use crate::{BuildOptions, merge};
use kcol_source::{Error, Result, Source};

/// A corner that lands farther than this from its place makes its triangle a needle, which the build lists.
const NEEDLE_ERROR: f32 = 0.1;

/// A KCL that is not yet written, and what became of its source's triangles.
pub struct Assembly {
    /// The KCL.
    pub kcl: Kcl,
    /// Each prism's number in the source.
    pub numbers: Vec<u32>,
    /// The triangles that have no area or are too thin for the dialect.
    pub degenerate: Vec<u32>,
    /// The triangles whose corners the dialect cannot store exactly.
    pub needles: Vec<u32>,
    /// How far a corner was allowed to move.
    pub tolerance: f32,
}

/// Does the work of a build, short of writing and checking the bytes.
pub fn assemble(source: &Source, options: &BuildOptions) -> Result<Assembly> {
    options.validate()?;
    assemble_validated(source, options).map_err(|error| error.in_file(source.path()))
}

fn assemble_validated(source: &Source, options: &BuildOptions) -> Result<Assembly> {
    let (layout, margins) = (Layout::of(options.dialect), options.margins(source));
    let Encoded { faces, numbers, degenerate } = encode(source, options);
    if !layout.version_2 && faces.len() > MAX_PRISMS {
        return Err(Error::limit(format!(
            "there are {} triangles, but a {} file holds only {MAX_PRISMS}; \
             simplify the model, or choose switch or wiiu, which split it",
            faces.len(),
            layout.name
        )));
    }
    let tolerances = merge::tolerances(options.tolerance, source.kcl().is_some());
    let (faces, tolerance) = merge::merge_to_fit(faces, &tolerances, &layout)?;
    let needles = faces.iter().zip(&numbers).filter(|(face, _)| is_needle(face, tolerance, &layout));
    let needles = needles.map(|(_, &number)| number).collect();
    let prisms: Vec<Prism> = faces.into_iter().map(|face| face.prism).collect();

    // The source, if its prisms are the ones to store and its models have all that the new margins can reach.
    let unchanged = source.kcl().filter(|kcl| {
        let same_cells = kcl.models.len() == 1 || kcl.models.iter().all(|model| Margins::of(model) == margins);
        kcl.dialect == options.dialect && !options.moves_geometry() && tolerance == 0.0 && same_cells
    });
    let (partition, groups) = share_out(&prisms, unchanged, &layout, margins)?;
    let tables = unchanged.map(|kcl| kcl.models.as_slice()).filter(|models| models.len() == groups.len());
    let make_model = |(index, group): (usize, &Vec<u32>)| {
        let prisms: Vec<Prism> = group.iter().map(|&index| prisms[index as usize]).collect();
        model(&prisms, tables.map(|models| &models[index]), margins, options)
    };
    let models: Vec<Result<Model>> = kcol_threads::map(groups.iter().enumerate(), 1, make_model);
    let kcl = Kcl { dialect: options.dialect, models: models.into_iter().collect::<Result<_>>()?, partition };
    let numbers = groups.iter().flatten().map(|&index| numbers[index as usize]).collect();
    Ok(Assembly { kcl, numbers, degenerate, needles, tolerance })
}

/// Whether a corner is farther out than the tolerance and the dialect's precision would put a well-shaped triangle's.
fn is_needle(face: &Face, tolerance: f32, layout: &Layout) -> bool {
    let precision = f64::from(layout.position.step()) + 4.0 * f64::from(layout.normal.step()) * face.longest_edge();
    let error = face.error();
    error.is_finite() && error > f64::from(NEEDLE_ERROR.max(tolerance)) + precision
}

/// The octree of models, and the prisms of each.
fn share_out(
    prisms: &[Prism],
    unchanged: Option<&Kcl>,
    layout: &Layout,
    margins: Margins,
) -> Result<(Option<Partition>, Vec<Vec<u32>>)> {
    let mut numbers = 0..prisms.len() as u32;
    match unchanged {
        _ if !layout.version_2 => Ok((None, vec![numbers.collect()])),
        // Cutting it afresh would renumber its prisms.
        Some(kcl) if prisms.len() > MODEL_PRISMS => {
            let groups = kcl.models.iter().map(|model| numbers.by_ref().take(model.prisms.len()).collect());
            Ok((kcl.partition.clone(), groups.collect()))
        }
        _ => kcol_octree::partition(prisms, margins).map(|(cells, groups)| (Some(cells), groups)).map_err(explain),
    }
}

/// A model of `prisms`, with the tables of `original` if they are its prisms, so that only the octree is new.
fn model(prisms: &[Prism], original: Option<&Model>, margins: Margins, options: &BuildOptions) -> Result<Model> {
    let octree = kcol_octree::build(prisms, margins, options.leaf_size).map_err(explain)?;
    let (positions, normals, prisms) = match original {
        Some(model) => (model.positions.clone(), model.normals.clone(), model.prisms.clone()),
        None => {
            // Merging and sharing out have seen to it that every index fits.
            let (mut positions, mut normals) = (Table::default(), Table::default());
            let record = |prism: &Prism| PrismRecord {
                height: prism.height,
                position: positions.intern(prism.corner) as u16,
                normal: normals.intern(prism.normal) as u16,
                edge_normals: prism.edge_normals.map(|normal| normals.intern(normal) as u16),
                attribute: prism.attribute,
            };
            let records = prisms.iter().map(record).collect();
            (positions.vectors, normals.vectors, records)
        }
    };
    let sphere_radius = Layout::of(options.dialect).has_radius().then_some(margins.radius);
    Ok(Model { thickness: margins.thickness, sphere_radius, positions, normals, prisms, octree })
}

fn explain(error: BuildError) -> Error {
    Error::limit(match error {
        BuildError::TooWide { span } => format!(
            "with its thickness and radius the course spans {span:.3e} units, but a grid can span only {MAX_SPAN}; \
             look for a stray vertex, or scale the model down"
        ),
        BuildError::TooDense { count, position } => format!(
            "{count} triangles are within reach of {position}, but a model holds only {MODEL_PRISMS}; \
             simplify the model there, scale it up, or reduce the thickness and the radius"
        ),
    })
}
