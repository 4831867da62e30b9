//! Sphere queries: reading their arguments, and laying out their answers.

use js_sys::Object;
use kcol::{Batch, Cast, Contact, Mask, Sphere};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::js::{self, Floats, Result, object};

/// The most contacts in one answer. WebAssembly has 4 GiB at best, and never gives any back.
const MAX_CONTACTS: usize = 1 << 24;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContactOptions {
    rule: Option<Rule>,
    previous: Option<Floats>,
    mask: Option<Mask>,
    group_size: Option<usize>,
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
    #[cfg_attr(not(feature = "full"), expect(dead_code))]
    pub group_size: Option<usize>,
    pub wants_pushes: bool,
    rule: Rule,
    previous: Vec<[f32; 3]>,
}

impl<'a> Request<'a> {
    pub fn read(spheres: &'a [f32], options: Option<Object>) -> Result<Self> {
        let ContactOptions { rule, previous, mask, group_size, pushes } = js::options(options)?;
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
        Ok(Self { spheres, mask, group_size, wants_pushes: pushes == Some(true), rule, previous })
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

    /// Answers all the spheres, a part at a time, so that too many contacts are refused before they fill the memory.
    #[cfg(feature = "full")]
    pub fn answer(&self, mesh: &dyn kcol::AnyMesh) -> Result<Answers> {
        const SPHERES_PER_PART: usize = 256;
        let part_len = SPHERES_PER_PART.next_multiple_of(self.group_size.unwrap_or(1));
        let mut contacts = kcol::Contacts::new();
        let mut answers = Answers::new();
        for start in (0..self.spheres.len()).step_by(part_len) {
            let batch = self.batch(start, part_len);
            mesh.try_batch(self.group_size.map_or(batch, |size| batch.groups_of(size)), &mut contacts)?;
            answers.extend(&contacts)?;
        }
        Ok(answers)
    }

    /// The same answers, a sphere at a time. The code for batches and groups would add a tenth to a game's download.
    #[cfg(not(feature = "full"))]
    pub fn answer(&self, mesh: &kcol::Mesh) -> Result<Answers> {
        let mut contacts = kcol::Contacts::new();
        let mut answers = Answers::new();
        for query in self.batch(0, self.spheres.len()).queries() {
            mesh.contacts(query, &mut contacts);
            answers.extend(&contacts)?;
        }
        Ok(answers)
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

    pub fn extend(&mut self, contacts: &kcol::Contacts) -> Result<()> {
        if self.contacts.len() + contacts.all().len() > MAX_CONTACTS {
            let cure = "ask about fewer or smaller spheres at once";
            return Err(JsError::new(&format!("there are over {MAX_CONTACTS} contacts; {cure}")));
        }
        for list in contacts.iter() {
            self.contacts.extend_from_slice(list);
            self.offsets.push(self.contacts.len() as u32);
        }
        Ok(())
    }

    /// The contacts of each sphere.
    #[cfg(feature = "full")]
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
