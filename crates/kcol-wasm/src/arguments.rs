//! The numbers that JavaScript writes into memory before a call. `web/kcol/src/arguments.ts` is the other side.
//!
//! Each is an `f64`, which holds any `f32` or `i32`. What may be absent has a flag before it.

use std::cell::Cell;

use kcol::broad::Layers;
use kcol::world::{BodyId, Targets};
use kcol::{Capsule, Cast, Filter, Mask};
use wasm_bindgen::prelude::*;

const CAPACITY: usize = 64;

thread_local!(static NUMBERS: [Cell<f64>; CAPACITY] = const { [const { Cell::new(0.0) }; CAPACITY] });

/// The index of the first argument, in a `Float64Array` over the whole memory.
#[wasm_bindgen(js_name = argumentsIndex)]
pub fn arguments_index() -> usize {
    NUMBERS.with(|numbers| numbers.as_ptr().expose_provenance() / size_of::<f64>())
}

/// Reads the arguments in order.
#[derive(Default)]
pub struct Arguments {
    next: usize,
}

impl Arguments {
    fn number(&mut self) -> f64 {
        self.next += 1;
        NUMBERS.with(|numbers| numbers[self.next - 1].get())
    }

    pub fn float(&mut self) -> f32 {
        self.number() as f32
    }

    pub fn floats<const N: usize>(&mut self) -> [f32; N] {
        std::array::from_fn(|_| self.float())
    }

    /// JavaScript gives these with a sign.
    pub fn word(&mut self) -> u32 {
        (self.number() as i32).cast_unsigned()
    }

    pub fn flag(&mut self) -> bool {
        self.number() != 0.0
    }

    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| read(self))
    }

    /// The id of a body or an object, from its low and high halves.
    pub fn id<Id: From<u64>>(&mut self) -> Id {
        Id::from(u64::from(self.word()) | u64::from(self.word()) << 32)
    }

    pub fn mask(&mut self) -> Mask {
        Mask(self.word())
    }

    pub fn layers(&mut self) -> Layers {
        Layers::new(self.word(), self.word())
    }

    /// A point, a sphere or a capsule.
    pub fn shape(&mut self) -> Capsule {
        let start: [f32; 3] = self.floats();
        let end = self.optional(Self::floats).unwrap_or(start);
        Capsule::new(start, end, self.float())
    }

    pub fn targets(&mut self) -> Targets {
        let mut targets = Targets::on_layers(self.word(), self.word());
        targets.except = self.optional(Self::id::<BodyId>);
        targets
    }

    pub fn filter(&mut self) -> Filter {
        let read = |arguments: &mut Self| {
            let filter = arguments.optional(Self::mask).map_or(Filter::SOLID, Filter::from);
            filter.targets(arguments.targets())
        };
        self.optional(read).unwrap_or_default()
    }

    /// A shape, its end or else its direction and length, its filter, and whether it is two-sided.
    #[inline(always)]
    pub fn cast(&mut self) -> Cast {
        let (shape, vector) = (self.shape(), self.floats::<3>());
        let cast = match self.optional(Self::float) {
            Some(length) => Cast::sweep_along(shape, vector, length),
            None => Cast::sweep(shape, vector),
        };
        let cast = cast.filter(self.filter());
        if self.flag() { cast.two_sided() } else { cast }
    }
}
