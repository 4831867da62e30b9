//! The numbers that a call leaves in memory for JavaScript. `web/kcol/src/answer.ts` is the other side.

use std::cell::RefCell;

use kcol::world::{BodyId, Event, ObjectId, Outcome, Part};
use kcol::{Hit, Slide, Touch};

thread_local!(static NUMBERS: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });

/// Replaces the last answer, and returns the index of this one in a `Float64Array` over the whole memory.
pub fn answer(value: impl Answer) -> usize {
    NUMBERS.with_borrow_mut(|numbers| {
        numbers.clear();
        value.write(numbers);
        numbers.as_ptr().expose_provenance() / size_of::<f64>()
    })
}

/// What can be written as numbers.
pub trait Answer {
    fn write(&self, numbers: &mut Vec<f64>);
}

macro_rules! impl_for_numbers {
    ($($number:ty),*) => {$(
        impl Answer for $number {
            fn write(&self, numbers: &mut Vec<f64>) {
                numbers.push((*self).into());
            }
        }
    )*};
}
impl_for_numbers!(bool, f32, i32, u16, u32);

macro_rules! impl_for_tuple {
    ($($index:tt $item:ident),*) => {
        impl<$($item: Answer),*> Answer for ($($item,)*) {
            fn write(&self, numbers: &mut Vec<f64>) {
                $(self.$index.write(numbers);)*
            }
        }
    };
}
impl_for_tuple!(0 A, 1 B);
impl_for_tuple!(0 A, 1 B, 2 C);
impl_for_tuple!(0 A, 1 B, 2 C, 3 D);
impl_for_tuple!(0 A, 1 B, 2 C, 3 D, 4 E);

impl<T: Answer, const N: usize> Answer for [T; N] {
    fn write(&self, numbers: &mut Vec<f64>) {
        self.iter().for_each(|item| item.write(numbers));
    }
}

/// A list has its length first.
impl<T: Answer> Answer for &[T] {
    fn write(&self, numbers: &mut Vec<f64>) {
        (self.len() as u32).write(numbers);
        self.iter().for_each(|item| item.write(numbers));
    }
}

/// What may be absent is a list of one or none.
impl<T: Answer> Answer for Option<T> {
    fn write(&self, numbers: &mut Vec<f64>) {
        self.as_slice().write(numbers);
    }
}

fn halves(id: u64) -> [u32; 2] {
    [id as u32, (id >> 32) as u32]
}

impl Answer for BodyId {
    fn write(&self, numbers: &mut Vec<f64>) {
        halves((*self).into()).write(numbers);
    }
}

impl Answer for ObjectId {
    fn write(&self, numbers: &mut Vec<f64>) {
        halves((*self).into()).write(numbers);
    }
}

impl Answer for Part {
    fn write(&self, numbers: &mut Vec<f64>) {
        let hitbox = if let Self::Body { hitbox, .. } = *self { hitbox.cast_signed() } else { 0 };
        (self.prism().map_or(-1, u32::cast_signed), self.attribute().unwrap_or(0), hitbox).write(numbers);
        (self.object(), self.body()).write(numbers);
    }
}

impl<P: Copy + Into<Part>> Answer for Hit<P> {
    fn write(&self, numbers: &mut Vec<f64>) {
        (self.t, self.distance, self.point, self.normal, self.with.into()).write(numbers);
    }
}

impl<P: Copy + Into<Part>> Answer for Touch<P> {
    fn write(&self, numbers: &mut Vec<f64>) {
        ([self.depth, self.distance()], self.hitbox, self.point, self.normal, self.with.into()).write(numbers);
    }
}

impl<P: Copy + Into<Part>> Answer for Slide<P> {
    fn write(&self, numbers: &mut Vec<f64>) {
        let flags = [self.grounded, self.squeezed, self.stopped_short];
        (self.position, flags, self.types.0, self.floor, self.wall).write(numbers);
    }
}

impl Answer for Outcome {
    fn write(&self, numbers: &mut Vec<f64>) {
        let vectors = [self.push, self.velocity_change, self.carried_velocity];
        let flags = [self.is_grounded(), self.squeezed, self.stopped_short];
        (vectors, flags, self.types.0, self.floor, self.wall).write(numbers);
    }
}

/// Whether it is an entry, the trigger, the zone and the body.
impl Answer for Event {
    fn write(&self, numbers: &mut Vec<f64>) {
        let is_entry = matches!(self, Self::Enter { .. } | Self::EnterZone { .. });
        let (trigger, zone, body) = match *self {
            Self::Enter { trigger, body } | Self::Exit { trigger, body } => (Some(trigger), None, Some(body)),
            Self::EnterZone { zone, body } | Self::ExitZone { zone, body } => (None, Some(zone), Some(body)),
            _ => (None, None, None),
        };
        (is_entry, trigger, zone, body).write(numbers);
    }
}
