//! The way that a body has gone in a step.

use kcol_core::{DVec3, Vec3};

use crate::body_entry::BodyEntry;
use crate::log::Log;

/// Straight legs from a start through some corners to an end. The body is taken to go at one speed all the way.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    start: DVec3,
    corners: &'a [Vec3],
    end: DVec3,
}

/// One straight part of a [`Route`], and the fractions of the step at its ends.
#[derive(Clone, Copy)]
pub(crate) struct RouteLeg {
    pub ends: [DVec3; 2],
    pub times: [f64; 2],
}

impl<'a> Route<'a> {
    /// `log` is that of the body's task.
    #[inline]
    pub fn of(entry: &BodyEntry, log: &'a Log) -> Self {
        let state = &entry.state;
        // The last corner is where its own move ended.
        let corners = log.path(state.path).split_last().map_or(&[][..], |(_, others)| others);
        Self { start: state.start.as_dvec3(), corners, end: state.position.as_dvec3() }
    }

    /// The same ends, with nothing in between.
    pub fn straightened(self) -> Self {
        Self { corners: &[], ..self }
    }

    pub fn is_straight(&self) -> bool {
        self.corners.is_empty()
    }

    /// How far any corner is from the straight line between the ends.
    pub fn bend(&self) -> f64 {
        let chord = self.end - self.start;
        let distance = |corner: &Vec3| {
            let offset = corner.as_dvec3() - self.start;
            offset.distance(chord * (offset.dot(chord) / chord.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
        };
        self.corners.iter().map(distance).fold(0.0, f64::max)
    }

    pub fn length(&self) -> f64 {
        self.segments().map(|[from, to]| from.distance(to)).sum()
    }

    pub fn legs(self) -> impl Iterator<Item = RouteLeg> {
        let length = self.length();
        self.segments().scan(0.0, move |time, ends @ [from, to]| {
            let start = *time;
            *time = if length > 0.0 { start + from.distance(to) / length } else { 1.0 };
            Some(RouteLeg { ends, times: [start, *time] })
        })
    }

    /// Where the body is at a fraction of the step.
    pub fn at(&self, time: f64) -> DVec3 {
        let Some(RouteLeg { ends: [from, to], times: [start, end] }) = self.legs().find(|leg| time < leg.times[1])
        else {
            return self.end;
        };
        from.lerp(to, (time - start) / (end - start))
    }

    fn segments(self) -> impl Iterator<Item = [DVec3; 2]> {
        let ends = self.corners.iter().map(|corner| corner.as_dvec3()).chain([self.end]);
        ends.scan(self.start, |from, to| Some([std::mem::replace(from, to), to]))
    }
}

impl RouteLeg {
    /// The fraction of the step at a fraction of the leg.
    pub fn time_at(&self, share: f64) -> f64 {
        self.times[0] + share * (self.times[1] - self.times[0])
    }
}
