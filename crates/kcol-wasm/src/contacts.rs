//! Sphere queries: reading their arguments, and laying out their answers.

use js_sys::Object;
use kcol::{AnyMesh, Batch, Cast, Contact, Mask, Sphere};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::js::{self, Floats, Result, object};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContactOptions {
    rule: Option<Rule>,
    previous: Option<Floats>,
    mask: Option<Mask>,
    group_size: Option<usize>,
    bounds: Option<Floats>,
    pushes: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Rule {
    Overlap,
    Still,
    Moving,
}

/// The arguments of `contacts`, validated.
pub struct Request<'a> {
    pub spheres: &'a [Sphere],
    pub mask: Mask,
    pub group_size: Option<usize>,
    /// The spheres that the game's cache is filled for, flat.
    pub bounds: Option<Vec<f32>>,
    pub wants_pushes: bool,
    rule: Rule,
    previous: Vec<[f32; 3]>,
}

impl<'a> Request<'a> {
    pub fn read(spheres: &'a [f32], options: Option<Object>) -> Result<Self> {
        let ContactOptions { rule, previous, mask, group_size, bounds, pushes } = js::options(options)?;
        let spheres = js::rows("spheres", spheres)?;
        let rule = rule.unwrap_or(if previous.is_some() { Rule::Moving } else { Rule::Still });
        let previous = match (rule, previous) {
            (Rule::Moving, Some(flat)) => js::exact_rows("previous", &flat.0.to_vec(), spheres.len())?.to_vec(),
            (Rule::Moving, None) => return Err(JsError::new("the moving rule needs each sphere's `previous` centre")),
            _ => Vec::new(),
        };
        if group_size == Some(0) {
            return Err(JsError::new("`groupSize` is 0; give 1 or more, or leave it out"));
        }
        let mask = mask.unwrap_or(Mask::ALL);
        let bounds = bounds.map(|flat| flat.0.to_vec());
        Ok(Self { spheres, mask, group_size, bounds, wants_pushes: pushes == Some(true), rule, previous })
    }

    /// The batch of up to `count` spheres from `start` on.
    pub fn batch(&self, start: usize, count: usize) -> Batch<'_> {
        let range = start..start.saturating_add(count).min(self.spheres.len());
        let spheres = &self.spheres[range.clone()];
        let batch = match self.rule {
            Rule::Overlap => Batch::overlap(spheres),
            Rule::Still => Batch::still(spheres),
            Rule::Moving => Batch::moving(spheres, &self.previous[range]),
        };
        batch.mask(self.mask)
    }

    /// Answers all the spheres in one batch.
    pub fn answer(&self, mesh: &dyn AnyMesh) -> Answers {
        let batch = self.batch(0, self.spheres.len());
        let mut contacts = kcol::Contacts::new();
        mesh.batch(self.group_size.map_or(batch, |size| batch.groups_of(size)), &mut contacts);
        let mut answers = Answers::new();
        answers.extend(&contacts);
        answers
    }

    /// The move that frees each sphere from the solid types in the mask.
    pub fn pushes(&self, mesh: &kcol::Mesh) -> impl Iterator<Item = [f32; 3]> {
        self.spheres.iter().map(|&sphere| {
            let freed = mesh.slide(Cast::sweep(sphere, sphere.center).mask(self.mask)).position;
            if sphere.is_valid() { std::array::from_fn(|axis| freed[axis] - sphere.center[axis]) } else { [0.0; 3] }
        })
    }
}

/// Every sphere's contacts.
pub struct Answers {
    offsets: Vec<u32>,
    contacts: Vec<Contact>,
}

impl Answers {
    pub fn new() -> Self {
        Self { offsets: vec![0], contacts: Vec::new() }
    }

    pub fn extend(&mut self, contacts: &kcol::Contacts) {
        for list in contacts.iter() {
            self.contacts.extend_from_slice(list);
            self.offsets.push(self.contacts.len() as u32);
        }
    }

    /// The contacts of each sphere.
    pub fn lists(&self) -> impl Iterator<Item = &[Contact]> {
        self.offsets.windows(2).map(|ends| &self.contacts[ends[0] as usize..ends[1] as usize])
    }

    pub fn into_js(self, pushes: Option<Vec<f32>>) -> JsValue {
        let contacts = || self.contacts.iter();
        object! {
            offsets: self.offsets,
            pushes: pushes,
            prisms: contacts().map(|contact| contact.prism).collect::<Vec<_>>(),
            depths: contacts().map(|contact| contact.depth).collect::<Vec<_>>(),
            normals: contacts().flat_map(|contact| contact.normal).collect::<Vec<_>>(),
            attributes: contacts().map(|contact| contact.attribute).collect::<Vec<_>>(),
            features: contacts().map(|contact| contact.feature as u8).collect::<Vec<_>>(),
        }
    }
}
