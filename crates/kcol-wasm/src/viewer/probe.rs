//! One sphere's contacts, with the octree's leaf.

use js_sys::Object;
use kcol::{AnyMesh, Contact, Contacts, GameMesh, Source};
use kcol_encode::Recipe;
use kcol_format::{Cube, Octree, OctreeNode};
use kcol_source::kcl_of;
use wasm_bindgen::prelude::*;

use super::course::Course;
use crate::contacts::Request;
use crate::js::{Result, array, object};

/// A course under the game's rules, with the octrees that `GameMesh` keeps to itself.
pub struct GameRules {
    mesh: GameMesh,
    /// Each model's octree, with the source's number for each of the model's prisms.
    octrees: Vec<(Octree, Vec<u32>)>,
}

impl GameRules {
    fn new(source: &Source) -> kcol::Result<Self> {
        let mesh = GameMesh::new(source)?;
        let Some(kcl) = kcl_of(source) else {
            let mut built = kcol_encode::assemble(source, &Recipe::default(), &[])?;
            return Ok(Self { mesh, octrees: vec![(built.kcl.models.remove(0).octree, built.numbers)] });
        };
        let mut numbers = 0..;
        let octrees =
            kcl.models.iter().map(|model| (model.octree.clone(), numbers.by_ref().take(model.prisms.len()).collect()));
        Ok(Self { mesh, octrees: octrees.collect() })
    }

    /// The leaf of each model that holds `point`.
    fn leaves(&self, point: [f32; 3]) -> impl Iterator<Item = JsValue> {
        self.octrees.iter().enumerate().filter_map(move |(model, (octree, numbers))| {
            let bounds = octree.grid.bounds_of(leaf_cube(octree, point)?);
            let prisms = octree.leaf_at(point.into()).iter().map(|&prism| numbers[usize::from(prism)]);
            Some(object! {
                model: (self.octrees.len() > 1).then_some(model),
                min: array(bounds.min.to_array()),
                max: array(bounds.max.to_array()),
                prisms: array(prisms),
            })
        })
    }
}

fn leaf_cube(octree: &Octree, point: [f32; 3]) -> Option<Cube> {
    let cell = octree.grid.cell_of(point.into())?;
    let root = octree.grid.root_index(cell);
    let mut found = (octree.grid.root_cube(root), octree.nodes[root]);
    while let (cube, OctreeNode::Branch { first }) = found {
        found = octree.children(cube, first).find(|(child, _)| cell.cmplt(child.min + child.side()).all())?;
    }
    Some(found.0)
}

#[wasm_bindgen]
impl Course {
    /// What one sphere touches. A model has leaves only under the game's rules, which build it.
    #[wasm_bindgen(unchecked_return_type = "Probed")]
    pub fn probe(
        &mut self,
        sphere: &[f32],
        has_game_rules: bool,
        #[wasm_bindgen(unchecked_optional_param_type = "ContactOptions")] options: Option<Object>,
    ) -> Result<JsValue> {
        let request = Request::read(sphere, options)?;
        let center = request.spheres.first().ok_or_else(|| JsError::new("`sphere` is empty"))?.center;
        let needs_octree = has_game_rules || self.source.dialect().is_some();
        if needs_octree && self.game.is_none() {
            self.game = Some(GameRules::new(&self.source)?);
        }
        let game = self.game.as_ref().filter(|_| needs_octree);
        let mesh: &dyn AnyMesh = match game {
            Some(game) if has_game_rules => &game.mesh,
            _ => &self.mesh,
        };
        let mut contacts = Contacts::new();
        mesh.batch(request.batch(0, 1), &mut contacts);
        let describe = |contact: &Contact| {
            object! {
                prism: contact.prism,
                depth: contact.depth,
                normal: array(contact.normal),
                attribute: contact.attribute,
                feature: contact.feature.name(),
                point: self.mesh.nearest_on(contact.prism, center).map(array),
            }
        };
        let push = match has_game_rules {
            true => Some(mesh.response(contacts.all()).push),
            false => request.pushes(&self.mesh).next(),
        };
        Ok(object! {
            contacts: array(contacts.all().iter().map(describe)),
            push: push.map(array),
            leaves: game.map(|game| array(game.leaves(center))),
        })
    }
}
