//! What a step reports, as the fields of the classes in `_outcomes.py`.

use std::sync::Arc;

use kcol::Touch;
use kcol::world::{BodyId, Event, Part, Report, World};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::fields::{Field, Fields};
use crate::ids::object_number;
use crate::{Any, answers};

/// One field of `Outcomes`, for these bodies. Working out whole outcomes would take several times as long.
pub fn outcome_field<'py>(py: Python<'py>, world: &World, ids: &[BodyId], name: &str) -> PyResult<Any<'py>> {
    let field = Field { py, name, shape: &[ids.len()] };
    // Each use is expanded in place, so that the compiler drops the parts of the outcome that it does not read.
    macro_rules! each {
        ($outcome:ident => $value:expr) => {
            |index: usize| world.outcome(ids[index]).map(|$outcome| $value).unwrap_or_default()
        };
    }
    let touches = |touch: &dyn Fn(usize) -> Option<Touch<Part>>| {
        answers::each(field.shape, (0..ids.len()).map(touch).collect()).into_bound_py_any(py)
    };
    match name {
        "floor" => touches(&each!(outcome => outcome.floor)),
        "wall" => touches(&each!(outcome => outcome.wall)),
        "grounded" => field.array(each!(outcome => outcome.is_grounded())),
        "push" => field.array(each!(outcome => outcome.push)),
        "velocity_change" => field.array(each!(outcome => outcome.velocity_change)),
        "carried_velocity" => field.array(each!(outcome => outcome.carried_velocity)),
        "types" => field.array(each!(outcome => outcome.types.0)),
        "squeezed" => field.array(each!(outcome => outcome.squeezed)),
        "stopped_short" => field.array(each!(outcome => outcome.stopped_short)),
        _ => field.unknown(),
    }
}

/// The fields of a `StepReport`. Its shape is that of its events.
pub fn report(report: Report) -> Fields {
    let events: Arc<[EventRow]> = report.events.iter().filter_map(EventRow::of).collect();
    Fields::new(&[events.len()], move |field| match field.name {
        "events" => {
            let events = Arc::clone(&events);
            field.nested(move |field| event_field(field, &events))
        }
        "contacts" => report.contacts.into_bound_py_any(field.py),
        "pairs" => report.pairs.into_bound_py_any(field.py),
        "crowded" => report.crowded.into_bound_py_any(field.py),
        "moves" => report.moves.into_bound_py_any(field.py),
        "proved_moves" => report.proved_moves.into_bound_py_any(field.py),
        _ => field.unknown(),
    })
}

/// An event, in which the id that does not apply is 0.
struct EventRow {
    entered: bool,
    body: u64,
    trigger: u64,
    zone: u64,
}

impl EventRow {
    fn of(event: &Event) -> Option<Self> {
        let entered = matches!(event, Event::Enter { .. } | Event::EnterZone { .. });
        match *event {
            Event::Enter { trigger, body } | Event::Exit { trigger, body } => {
                Some(Self { entered, body: body.into(), trigger: trigger.into(), zone: 0 })
            }
            Event::EnterZone { zone, body } | Event::ExitZone { zone, body } => {
                Some(Self { entered, body: body.into(), trigger: 0, zone: object_number(zone) })
            }
            _ => None,
        }
    }
}

fn event_field<'py>(field: Field<'_, 'py>, events: &[EventRow]) -> PyResult<Any<'py>> {
    match field.name {
        "entered" => field.array(|index| events[index].entered),
        "body" => field.array(|index| events[index].body),
        "trigger" => field.array(|index| events[index].trigger),
        "zone" => field.array(|index| events[index].zone),
        _ => field.unknown(),
    }
}
