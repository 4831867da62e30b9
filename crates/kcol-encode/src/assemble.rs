//! From a source to a decoded KCL: encode, merge, split into models, and build octrees.

use crate::octree::{MODEL_PRISMS, Margins};
use kcol_core::triangle::longest_edge;
use kcol_core::weld::VectorTable;
use kcol_core::{Error, Prism, Result, threads};
use kcol_format::kcl::MAX_PRISMS;
use kcol_format::{Dialect, Kcl, Layout, Model, Partition, PrismRecord};
use kcol_source::{Source, copies_of, kcl_of};

use crate::encode::{Encoded, FittedPrism, encode};
use crate::{Recipe, merge, octree};

/// A corner that lands farther than this from where it should be makes its triangle a needle, which the build lists.
const NEEDLE_ERROR: f32 = 0.1;

/// A KCL that is not yet written, and what became of its source's triangles.
pub struct Assembly {
    /// The KCL.
    pub kcl: Kcl,
    /// The game that it is for.
    pub game: Dialect,
    /// Each prism's index in the source.
    pub numbers: Vec<u32>,
    /// The triangles that have no area or are too thin for the dialect.
    pub degenerate: Vec<u32>,
    /// The triangles whose corners the dialect cannot store exactly.
    pub needles: Vec<u32>,
    /// The walls that were lowered.
    pub lowered: Vec<u32>,
    /// The copies on the borders of the source's models, if they were left out.
    pub copies: Vec<u32>,
    /// How far a corner was allowed to move.
    pub tolerance: f32,
}

/// Does all of a build except writing the bytes and checking them. The triangles that are `dropped` are left out.
pub fn assemble(source: &Source, recipe: &Recipe, dropped: &[u32]) -> Result<Assembly> {
    let game = recipe.game;
    let dialect = game.stored();
    let layout = Layout::of(dialect);
    let margins = recipe.margins();
    let tolerances = merge::tolerances(recipe.tolerance, kcl_of(source).is_some());

    // The source's KCL, if its models can be kept: no prism changes, and no model needs more prisms for new margins.
    let unchanged_at = |tolerance: f32| {
        kcl_of(source).filter(|kcl| {
            let same_cells = kcl.models.len() == 1 || kcl.models.iter().all(|model| Margins::of(model) == margins);
            let same_prisms = !recipe.moves_geometry() && tolerance == 0.0 && dropped.is_empty();
            kcl.dialect == dialect && same_prisms && same_cells
        })
    };
    // Splitting a large file again would renumber its prisms. If its borders go, the copies on them must go too.
    let mut copies = copies_of(source);
    let needs_split = layout.version_2 && source.prism_count() - copies.len() > MODEL_PRISMS;
    let kept_split = unchanged_at(tolerances[0]).filter(|_| needs_split);
    if kept_split.is_some() {
        copies.clear();
    }
    let mut left_out = [&copies, dropped].concat();
    left_out.sort_unstable();

    let Encoded { fitted_prisms, numbers, degenerate, lowered } = encode(source, recipe, dialect, &left_out);
    if !layout.version_2 && fitted_prisms.len() > MAX_PRISMS {
        return Err(Error::limit(format!(
            "there are {} triangles, but a {} file holds only {MAX_PRISMS}; \
             simplify the model, or choose odyssey, deluxe or wiiu, which split it",
            fitted_prisms.len(),
            layout.name
        )));
    }
    let (fitted_prisms, tolerance) = merge::merge_to_fit(fitted_prisms, &tolerances, &layout)?;
    let needles = fitted_prisms.iter().zip(&numbers).filter(|(fitted, _)| is_needle(fitted, tolerance, &layout));
    let needles = needles.map(|(_, &number)| number).collect();
    let prisms: Vec<Prism> = fitted_prisms.into_iter().map(|fitted| fitted.prism).collect();

    let (partition, groups) = split_into_models(&prisms, kept_split, &layout, margins)?;
    let tables = unchanged_at(tolerance).map(|kcl| kcl.models.as_slice()).filter(|models| models.len() == groups.len());
    let make_model = |(index, group): (usize, &Vec<u32>)| {
        let prisms: Vec<Prism> = group.iter().map(|&index| prisms[index as usize]).collect();
        build_model(&prisms, tables.map(|models| &models[index]), margins, recipe.leaf_size, &layout)
    };
    let models: Vec<Result<Model>> = threads::map(groups.iter().enumerate(), 1, make_model);
    let kcl = Kcl { dialect, models: models.into_iter().collect::<Result<_>>()?, partition };
    let numbers = groups.iter().flatten().map(|&index| numbers[index as usize]).collect();
    Ok(Assembly { kcl, game, numbers, degenerate, needles, lowered, copies, tolerance })
}

/// Whether a corner's error is more than the tolerance and the dialect's precision explain.
fn is_needle(fitted: &FittedPrism, tolerance: f32, layout: &Layout) -> bool {
    let precision =
        f64::from(layout.position.step()) + 4.0 * f64::from(layout.normal.step()) * longest_edge(fitted.corners);
    let error = fitted.error();
    error.is_finite() && error > f64::from(NEEDLE_ERROR.max(tolerance)) + precision
}

/// The octree that says which model covers where (version 2 only), and the indices of the prisms in each model.
fn split_into_models(
    prisms: &[Prism],
    kept_split: Option<&Kcl>,
    layout: &Layout,
    margins: Margins,
) -> Result<(Option<Partition>, Vec<Vec<u32>>)> {
    let mut indices = 0..prisms.len() as u32;
    match kept_split {
        _ if !layout.version_2 => Ok((None, vec![indices.collect()])),
        Some(kcl) => {
            let groups = kcl.models.iter().map(|model| indices.by_ref().take(model.prisms.len()).collect());
            Ok((kcl.partition.clone(), groups.collect()))
        }
        None => octree::partition(prisms, margins).map(|(cells, groups)| (Some(cells), groups)),
    }
}

/// Builds a model of `prisms`. If they are unchanged from `original`, its tables are kept and only the octree is new.
fn build_model(
    prisms: &[Prism],
    original: Option<&Model>,
    margins: Margins,
    leaf_size: usize,
    layout: &Layout,
) -> Result<Model> {
    let octree = octree::build(prisms, margins, leaf_size)?;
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
    let sphere_radius = layout.has_radius().then_some(margins.radius);
    Ok(Model { thickness: margins.thickness, sphere_radius, positions, normals, prisms, octree })
}
