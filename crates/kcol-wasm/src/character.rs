//! Characters. JavaScript holds the fields that its user can set, and gives them with each move.

use wasm_bindgen::prelude::*;

use crate::answer::answer;
use crate::arguments::Arguments;
use crate::js::Result;

/// A character that is in no world.
#[wasm_bindgen]
pub struct Character(kcol::Character);

/// A list of touches that a character reports.
#[wasm_bindgen]
pub enum Touching {
    Floor = "floor",
    Ceiling = "ceiling",
    Walls = "walls",
    Hits = "hits",
}

#[wasm_bindgen]
impl Character {
    /// Takes its position from the arguments.
    #[wasm_bindgen(constructor)]
    pub fn new(radius: f32, height: f32) -> Result<Character> {
        Ok(Self(kcol::Character::new(radius, height, Arguments::default().floats::<3>())?))
    }

    /// Becomes a copy of another.
    #[wasm_bindgen(js_name = copyFrom)]
    pub fn copy_from(&mut self, other: &Character) {
        self.0.clone_from(&other.0);
    }

    /// See [`status`].
    pub fn status(&self) -> usize {
        status(&self.0)
    }

    /// See [`touches`].
    pub fn touches(&self, list: Touching) -> usize {
        touches(&self.0, list)
    }
}

impl Character {
    /// The character, with the fields that are next in `arguments`.
    pub(crate) fn updated(&mut self, arguments: &mut Arguments) -> &mut kcol::Character {
        let character = &mut self.0;
        character.position = arguments.floats();
        character.velocity = arguments.floats();
        read_limits(character, arguments);
        character.up = arguments.optional(Arguments::floats);
        character.mask = arguments.mask();
        character.targets = arguments.targets();
        character
    }
}

/// Takes the step height and the steepest slope.
pub fn read_limits<P>(character: &mut kcol::Character<P>, arguments: &mut Arguments) {
    character.step_height = arguments.float();
    character.max_slope = arguments.optional(Arguments::float);
}

/// Answers with whether it is grounded, squeezed and stopped short, and then its radius, height and step height.
pub fn status<P>(character: &kcol::Character<P>) -> usize {
    let flags = [character.is_grounded(), character.is_squeezed(), character.has_stopped_short()];
    answer((flags, [character.radius(), character.height(), character.step_height]))
}

/// Answers with one of the lists of its last move.
pub fn touches<P>(character: &kcol::Character<P>, list: Touching) -> usize {
    match list {
        Touching::Floor => answer(character.floor()),
        Touching::Ceiling => answer(character.ceiling()),
        Touching::Walls => answer(character.walls()),
        _ => answer(character.hits()),
    }
}
