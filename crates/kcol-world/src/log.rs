//! What bodies met in their moves. A body keeps only where its part is, so its record is flat.

use std::ops::Range;

use kcol_core::{Vec3, Vec3A};
use kcol_mover::ContactPlane;

use crate::{ObjectId, Part};

/// One task's bodies' contacts with meshes, and their paths, in one step. No two share a cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Log {
    pub records: Vec<Record>,
    /// How many contacts the bodies have among them.
    pub contacts: usize,
    /// The slots of the bodies whose moves have run out of legs.
    pub stopped_short: Vec<u32>,
    /// The slots of the bodies that have gone further than their own size.
    pub fast: Vec<u32>,
    /// The slots of the bodies that something may carry.
    pub riders: Vec<u32>,
    /// The slots of the bodies that are in a solid, each with the face by which it cannot leave.
    pub engulfed: Vec<(u32, ObjectId, u32)>,
    /// The end of each leg of the swept moves that had several, and which of those belong to each move.
    corners: Vec<Vec3>,
    paths: Vec<Span>,
}

/// What one or more of a body's hitboxes touched. It becomes a [`Touch`](crate::Touch) for each when they are asked for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Record {
    pub normal: Vec3A,
    /// For one hitbox, the point that it touched. For feet, where the body was.
    pub point: Vec3A,
    pub with: Part,
    pub hitboxes: Hitboxes,
    pub depth: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hitboxes {
    One(u32),
    /// A bit for each foot of one of the shape's footings. With no bit, it is the foot that is lowest along the normal.
    Feet {
        footing: u8,
        feet: u8,
    },
}

/// A run of items in a [`Log`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// The place of an item in a [`Log`], or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Index(u32);

/// A point that a [`Log`] has reached.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    len: u32,
    contacts: usize,
}

impl Log {
    pub fn clear(&mut self) {
        self.records.clear();
        self.contacts = 0;
        self.stopped_short.clear();
        self.fast.clear();
        self.riders.clear();
        self.engulfed.clear();
        self.corners.clear();
        self.paths.clear();
    }

    /// Adds a record that is no part of a move.
    #[inline(always)]
    pub fn push(&mut self, record: Record) -> Index {
        let index = Index(self.records.len() as u32);
        debug_assert!(
            record.normal.is_finite() && record.depth >= 0.0,
            "a contact with {:?} is not sound",
            record.with
        );
        self.records.push(record);
        index
    }

    #[inline(always)]
    pub fn get(&self, index: Index) -> Option<&Record> {
        self.records.get(index.0 as usize)
    }

    /// The place of the first record in `span` that `is_it`.
    #[inline]
    pub fn find(&self, span: Span, is_it: impl Fn(&Record) -> bool) -> Option<Index> {
        self.records[span.range()].iter().position(is_it).map(|at| Index(span.start + at as u32))
    }

    /// Adds a record of a move, and counts its contacts.
    #[inline(always)]
    pub fn add(&mut self, record: Record) -> Index {
        self.contacts += record.count();
        self.push(record)
    }

    /// Where a move's records will begin.
    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark { len: self.records.len() as u32, contacts: self.contacts }
    }

    /// Takes back what has been added since `mark`.
    #[inline(always)]
    pub fn rewind(&mut self, mark: Mark) {
        self.records.truncate(mark.len as usize);
        self.contacts = mark.contacts;
    }

    /// Stops counting the contacts of a move that is to be made again.
    pub fn forget(&mut self, span: Span) {
        self.contacts -= self.records[span.range()].iter().map(Record::count).sum::<usize>();
    }

    /// The records of a body's first move, followed by those since `mark` of what that had not touched already.
    #[inline(always)]
    pub fn join(&mut self, first: Span, mark: Mark) -> Span {
        let second = Span { start: mark.len, end: self.records.len() as u32 };
        if first.len() == 0 { second } else { self.join_spans(first, second) }
    }

    #[inline(never)]
    fn join_spans(&mut self, first: Span, second: Span) -> Span {
        let start = self.records.len() as u32;
        self.records.extend_from_within(first.range());
        for at in second.range() {
            let record = self.records[at];
            match self.find(first, |earlier| earlier.with == record.with) {
                Some(_) => self.contacts -= record.count(),
                None => self.records.push(record),
            }
        }
        Span { start, end: self.records.len() as u32 }
    }

    /// Keeps the deeper of two records, and returns whether that is the new one. The first wins a tie.
    #[inline(always)]
    pub fn keep_deepest(&self, deepest: &mut Index, new: Index) -> bool {
        let is_deeper = self.get(*deepest).is_none_or(|old| self.get(new).is_some_and(|new| new.depth > old.depth));
        if is_deeper {
            *deepest = new;
        }
        is_deeper
    }

    /// Copies a body's records from the log of the step before. `indices` are among them.
    #[inline(always)]
    pub fn carry_over(&mut self, before: &Self, span: &mut Span, indices: [&mut Index; 2]) {
        let start = self.records.len();
        for index in indices.into_iter().filter(|index| index.is_some()) {
            index.0 = index.0 - span.start + start as u32;
        }
        before.records[span.range()].iter().for_each(|&record| _ = self.add(record));
        *span = Span { start: start as u32, end: self.records.len() as u32 };
    }

    /// Adds a path, unless it is one straight leg.
    pub fn push_path(&mut self, corners: impl ExactSizeIterator<Item = Vec3>) -> Index {
        if corners.len() <= 1 {
            return Index::NONE;
        }
        let start = self.corners.len() as u32;
        self.corners.extend(corners);
        self.paths.push(Span { start, end: self.corners.len() as u32 });
        Index(self.paths.len() as u32 - 1)
    }

    /// The corners of a path. There are none if it is straight.
    #[inline(always)]
    pub fn path(&self, index: Index) -> &[Vec3] {
        self.paths.get(index.0 as usize).map_or(&[], |span| &self.corners[span.range()])
    }
}

// A copy has what outcomes read.
kcol_core::impl_clone!(Log { records, stopped_short; ..Self::default() });

impl Record {
    /// One of the mover's contacts.
    #[inline]
    pub fn of(contact: &ContactPlane, with: Part) -> Self {
        let (normal, point) = (contact.normal.as_vec3a(), contact.point.as_vec3a());
        Self { normal, point, with, hitboxes: Hitboxes::One(contact.hitbox), depth: contact.depth as f32 }
    }

    /// How many contacts it stands for.
    #[inline(always)]
    fn count(&self) -> usize {
        match self.hitboxes {
            Hitboxes::One(_) => 1,
            Hitboxes::Feet { feet, .. } => feet.count_ones().max(1) as usize,
        }
    }
}

impl Span {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

impl Index {
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn is_some(self) -> bool {
        self != Self::NONE
    }
}
