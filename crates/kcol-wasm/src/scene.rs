//! The lone queries that a mesh and a world both answer. Each takes its [`Arguments`], and returns its [`answer`].

use std::cell::RefCell;

use kcol::world::Part;
use kcol::{FaceId, Hit, Touch};
use wasm_bindgen::prelude::*;

use crate::answer::answer;
use crate::arguments::Arguments;
use crate::character::Character;
use crate::js::Result;
use crate::mesh::Mesh;
use crate::world::World;

/// wasm-bindgen cannot export a trait's methods.
macro_rules! export_scene {
    ($scene:ident, $part:ty) => {
        #[wasm_bindgen]
        impl $scene {
            /// The first hit of a cast.
            pub fn cast(&self) -> usize {
                answer(self.0.cast(Arguments::default().cast()))
            }

            /// Whether a cast hits anything.
            #[wasm_bindgen(js_name = isBlocked)]
            pub fn is_blocked(&self) -> bool {
                self.0.is_blocked(Arguments::default().cast())
            }

            /// Every hit of a cast.
            #[wasm_bindgen(js_name = castAll)]
            pub fn cast_all(&self) -> usize {
                thread_local!(static HITS: RefCell<Vec<Hit<$part>>> = const { RefCell::new(Vec::new()) });
                HITS.with_borrow_mut(|hits| {
                    self.0.cast_all(Arguments::default().cast(), hits);
                    answer(&hits[..])
                })
            }

            /// What a shape overlaps, under a filter.
            pub fn overlaps(&self) -> usize {
                thread_local!(static TOUCHES: RefCell<Vec<Touch<$part>>> = const { RefCell::new(Vec::new()) });
                let mut arguments = Arguments::default();
                TOUCHES.with_borrow_mut(|touches| {
                    self.0.overlaps(arguments.shape(), arguments.filter(), touches);
                    answer(&touches[..])
                })
            }

            /// What is nearest to a shape, within a limit and under a filter.
            pub fn nearest(&self) -> usize {
                let mut arguments = Arguments::default();
                answer(self.0.nearest_within(arguments.shape(), arguments.float(), arguments.filter()))
            }

            /// The slide of a cast.
            pub fn slide(&self) -> usize {
                answer(self.0.slide(Arguments::default().cast()))
            }

            /// The slide of a shape to its own centre, under a filter.
            #[wasm_bindgen(js_name = pushOut)]
            pub fn push_out(&self) -> usize {
                let mut arguments = Arguments::default();
                let shape = arguments.shape();
                answer(self.0.slide(kcol::Cast::sweep(shape, shape.center()).filter(arguments.filter())))
            }

            /// Takes a character's fields and a displacement, and answers with its position and velocity.
            pub fn walk(&self, character: &mut Character) -> usize {
                let mut arguments = Arguments::default();
                let character = character.updated(&mut arguments);
                character.walk(&self.0, arguments.floats::<3>());
                answer([character.position, character.velocity])
            }

            /// Takes a character's fields and its new height.
            #[wasm_bindgen(js_name = setHeight)]
            pub fn set_height(&self, character: &mut Character) -> Result<bool> {
                let mut arguments = Arguments::default();
                let character = character.updated(&mut arguments);
                Ok(character.set_height(&self.0, arguments.float())?)
            }
        }
    };
}

export_scene!(Mesh, FaceId);
export_scene!(World, Part);
