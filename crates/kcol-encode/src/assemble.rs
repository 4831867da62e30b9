//! From a source to a decoded KCL: encode, merge, split into models, and build octrees.

use kcol_format::kcl::MAX_PRISMS;
use kcol_format::{Kcl, Layout, Model, Partition, PrismRecord};
use kcol_math::Prism;
use kcol_octree::{BuildError, MAX_SPAN, MODEL_PRISMS, Margins};
use kcol_source::{Error, Result, Source};

use crate::encode::{Encoded, FittedPrism, encode};
use crate::weld::VectorTable;
use crate::{BuildOptions, merge};

/// A corner that lands farther than this from where it should be makes its triangle a needle, which the build lists.
const NEEDLE_ERROR: f32 = 0.1;

/// A KCL that is not yet written, and what became of its source's triangles.
pub struct Assembly {
    /// The KCL.
    pub kcl: Kcl,
    /// Each prism's index in the source.
    pub numbers: Vec<u32>,
    /// The triangles that have no area or are too thin for the dialect.
    pub degenerate: Vec<u32>,
    /// The triangles whose corners the dialect cannot store exactly.
    pub needles: Vec<u32>,
    /// How far a corner was allowed to move.
    pub tolerance: f32,
}

/// Does all of a build except writing the bytes and checking them.
pub fn assemble(source: &Source, options: &BuildOptions) -> Result<Assembly> {
    options.validate()?;
    assemble_validated(source, options).map_err(|error| error.in_file(source.path()))
}

fn assemble_validated(source: &Source, options: &BuildOptions) -> Result<Assembly> {
    let layout = Layout::of(options.dialect);
    let margins = options.margins(source);
    let Encoded { fitted_prisms, numbers, degenerate } = encode(source, options);
    if !layout.version_2 && fitted_prisms.len() > MAX_PRISMS {
        return Err(Error::limit(format!(
            "there are {} triangles, but a {} file holds only {MAX_PRISMS}; \
             simplify the model, or choose switch or wiiu, which split it",
            fitted_prisms.len(),
            layout.name
        )));
    }
    let tolerances = merge::tolerances(options.tolerance, source.kcl().is_some());
    let (fitted_prisms, tolerance) = merge::merge_to_fit(fitted_prisms, &tolerances, &layout)?;
    let needles = fitted_prisms.iter().zip(&numbers).filter(|(fitted, _)| is_needle(fitted, tolerance, &layout));
    let needles = needles.map(|(_, &number)| number).collect();
    let prisms: Vec<Prism> = fitted_prisms.into_iter().map(|fitted| fitted.prism).collect();

    // The source's KCL, if its models can be kept: no prism changes, and no model needs more prisms for new margins.
    let unchanged = source.kcl().filter(|kcl| {
        let same_cells = kcl.models.len() == 1 || kcl.models.iter().all(|model| Margins::of(model) == margins);
        kcl.dialect == options.dialect && !options.moves_geometry() && tolerance == 0.0 && same_cells
    });
    let (partition, groups) = split_into_models(&prisms, unchanged, &layout, margins)?;
    let tables = unchanged.map(|kcl| kcl.models.as_slice()).filter(|models| models.len() == groups.len());
    let make_model = |(index, group): (usize, &Vec<u32>)| {
        let prisms: Vec<Prism> = group.iter().map(|&index| prisms[index as usize]).collect();
        build_model(&prisms, tables.map(|models| &models[index]), margins, options)
    };
    let models: Vec<Result<Model>> = kcol_threads::map(groups.iter().enumerate(), 1, make_model);
    let kcl = Kcl { dialect: options.dialect, models: models.into_iter().collect::<Result<_>>()?, partition };
    let numbers = groups.iter().flatten().map(|&index| numbers[index as usize]).collect();
    Ok(Assembly { kcl, numbers, degenerate, needles, tolerance })
}

/// Whether a corner's error is more than the tolerance and the dialect's precision explain.
fn is_needle(fitted: &FittedPrism, tolerance: f32, layout: &Layout) -> bool {
    let precision = f64::from(layout.position.step()) + 4.0 * f64::from(layout.normal.step()) * fitted.longest_edge();
    let error = fitted.error();
    error.is_finite() && error > f64::from(NEEDLE_ERROR.max(tolerance)) + precision
}

/// The octree that says which model covers where (version 2 only), and the indices of the prisms in each model.
fn split_into_models(
    prisms: &[Prism],
    unchanged: Option<&Kcl>,
    layout: &Layout,
    margins: Margins,
) -> Result<(Option<Partition>, Vec<Vec<u32>>)> {
    let mut indices = 0..prisms.len() as u32;
    match unchanged {
        _ if !layout.version_2 => Ok((None, vec![indices.collect()])),
        // Splitting it again would renumber its prisms.
        Some(kcl) if prisms.len() > MODEL_PRISMS => {
            let groups = kcl.models.iter().map(|model| indices.by_ref().take(model.prisms.len()).collect());
            Ok((kcl.partition.clone(), groups.collect()))
        }
        _ => kcol_octree::partition(prisms, margins).map(|(cells, groups)| (Some(cells), groups)).map_err(limit_error),
    }
}

/// Builds a model of `prisms`. If they are unchanged from `original`, its tables are kept and only the octree is new.
fn build_model(prisms: &[Prism], original: Option<&Model>, margins: Margins, options: &BuildOptions) -> Result<Model> {
    let octree = kcol_octree::build(prisms, margins, options.leaf_size).map_err(limit_error)?;
    let (positions, normals, prisms) = match original {
        Some(model) => (model.positions.clone(), model.normals.clone(), model.prisms.clone()),
        None => {
            // Merging and splitting have ensured that every index fits in 16 bits.
            let mut positions = VectorTable::default();
            let mut normals = VectorTable::default();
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

fn limit_error(error: BuildError) -> Error {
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
