//! One step of a world, phase by phase.

use kcol_math::Vec3;
use slotmap::DefaultKey;

use crate::body_entry::BodyEntry;
use crate::body_pair::{BodyPair, collide_bodies, meets_trigger};
use crate::hitbox_search::HitboxSearch;
use crate::movement::BodyMover;
use crate::pairs::PairFinder;
use crate::solver::Solver;
use crate::{BodyId, Event, Kind, Phase, Report, World};

/// Fewer hitboxes than this are not worth waking another thread for.
const MIN_HITBOXES_PER_TASK: usize = 1024;
/// Nor are fewer pairs of bodies than this.
const MIN_PAIRS_PER_TASK: usize = 256;

/// What a world keeps from step to step, besides its bodies and meshes.
#[derive(Default)]
pub(crate) struct StepState {
    report: Report,
    tasks: Tasks,
    pair_finder: PairFinder,
    solver: Solver,
    /// Each trigger with each body that overlaps it, sorted.
    trigger_overlaps: Vec<[BodyId; 2]>,
    /// The same for the step before.
    previous_trigger_overlaps: Vec<[BodyId; 2]>,
}

#[derive(Default)]
struct Tasks(Vec<TaskScratch>);

/// The scratch space and the results of one task.
#[derive(Default)]
struct TaskScratch {
    mover: BodyMover,
    search: HitboxSearch,
    body_pairs: Vec<BodyPair>,
    /// The index of each trigger, with that of a body that overlaps it.
    trigger_overlaps: Vec<[u32; 2]>,
}

impl World {
    /// Takes every body from where the last step left it towards where it has been put, and corrects its position and
    /// velocity for what it hit. [`Self::outcome`] then has the details for each.
    ///
    /// A large world is stepped on rayon's current pool. The bits are the same for any number of threads.
    pub fn step(&mut self) -> &Report {
        self.step_with(|_| {})
    }

    /// As [`Self::step`], for a profiler: `on_end` is called as each phase ends. A phase can come more than once.
    pub fn step_with(&mut self, mut on_end: impl FnMut(Phase)) -> &Report {
        let Self { geometry, bodies, state } = self;
        let hitbox_count = bodies.values().iter().map(|entry| entry.hitboxes.len()).sum();
        let body_tasks = kcol_threads::task_count(hitbox_count, MIN_HITBOXES_PER_TASK);

        geometry.begin_moves();
        state.tasks.for_each_body(bodies.as_mut_slices().1, body_tasks, |entry, mover| {
            mover.move_body(entry, geometry);
            entry.update_bounds();
        });
        on_end(Phase::Meshes);

        (0..bodies.len()).for_each(|index| bodies.update_proxy(index));
        let (keys, entries, broad) = bodies.split();
        let candidates = state.pair_finder.find(broad, entries);
        state.report.pairs = candidates.len();
        on_end(Phase::Broad);

        let pair_tasks = kcol_threads::task_count(candidates.len(), MIN_PAIRS_PER_TASK);
        state.tasks.collide_pairs(entries, candidates, pair_tasks, geometry.up());
        let body_pairs = state.tasks.0[..pair_tasks].iter().flat_map(|task| task.body_pairs.iter().copied());
        state.solver.solve(body_pairs, keys, entries);
        state.update_events(keys, pair_tasks);
        on_end(Phase::Bodies);

        // The corrections are tested against the meshes too, so that one body cannot push another through a wall.
        state.tasks.for_each_body(entries, body_tasks, |entry, mover| mover.apply_correction(entry, geometry));
        state.solver.mark_squeezed(entries);
        geometry.end_moves();
        let report = &mut state.report;
        report.contacts = 0;
        report.cache_hits = 0;
        report.cache_misses = 0;
        for index in 0..bodies.len() {
            let entry = &mut bodies.as_mut_slices().1[index];
            report.cache_hits += entry.state.gather_counts[0];
            report.cache_misses += entry.state.gather_counts[1];
            report.contacts += entry.outcome.contacts.len();
            if std::mem::take(&mut entry.state.correction) != Vec3::ZERO {
                entry.update_bounds();
                bodies.update_proxy(index);
            }
        }
        on_end(Phase::Meshes);
        report
    }
}

impl Tasks {
    /// Cuts the bodies into `task_count` chunks, and runs `work` on each body, with the chunks in parallel.
    fn for_each_body(
        &mut self,
        entries: &mut [BodyEntry],
        task_count: usize,
        work: impl Fn(&mut BodyEntry, &mut BodyMover) + Sync,
    ) {
        let chunk_len = entries.len().div_ceil(task_count).max(1);
        let tasks = entries.chunks_mut(chunk_len).zip(self.first_tasks(task_count));
        kcol_threads::for_each(tasks, |(chunk, task)| chunk.iter_mut().for_each(|entry| work(entry, &mut task.mover)));
    }

    /// Runs the narrow phase. The results of the first `task_count` tasks, joined, are in the order of `candidates`.
    fn collide_pairs(&mut self, entries: &[BodyEntry], candidates: &[[u32; 2]], task_count: usize, up: Vec3) {
        let chunk_start = |index: usize| candidates.len() * index / task_count;
        kcol_threads::for_each(self.first_tasks(task_count).iter_mut().enumerate(), |(index, task)| {
            task.collide_pairs(entries, &candidates[chunk_start(index)..chunk_start(index + 1)], up);
        });
    }

    fn first_tasks(&mut self, count: usize) -> &mut [TaskScratch] {
        self.0.resize_with(count.max(self.0.len()), TaskScratch::default);
        &mut self.0[..count]
    }
}

impl StepState {
    /// Copies what a later step depends on. The rest is scratch space.
    pub fn copy_from(&mut self, source: &Self) {
        self.trigger_overlaps.clone_from(&source.trigger_overlaps);
    }

    /// Reports how the trigger overlaps that the first `task_count` tasks found differ from the last step's.
    fn update_events(&mut self, keys: &[DefaultKey], task_count: usize) {
        std::mem::swap(&mut self.trigger_overlaps, &mut self.previous_trigger_overlaps);
        let found = self.tasks.0[..task_count].iter().flat_map(|task| &task.trigger_overlaps);
        self.trigger_overlaps.clear();
        self.trigger_overlaps.extend(found.map(|overlap| overlap.map(|body| BodyId(keys[body as usize]))));
        self.trigger_overlaps.sort_unstable();

        let current = &self.trigger_overlaps;
        let previous = &self.previous_trigger_overlaps;
        let ended = previous.iter().filter(|overlap| current.binary_search(overlap).is_err());
        let begun = current.iter().filter(|overlap| previous.binary_search(overlap).is_err());
        self.report.events.clear();
        self.report.events.extend(ended.map(|&[trigger, body]| Event::Exit { trigger, body }));
        self.report.events.extend(begun.map(|&[trigger, body]| Event::Enter { trigger, body }));
    }
}

impl TaskScratch {
    fn collide_pairs(&mut self, entries: &[BodyEntry], candidates: &[[u32; 2]], up: Vec3) {
        self.body_pairs.clear();
        self.trigger_overlaps.clear();
        for &bodies @ [a, b] in candidates {
            let trigger_and_body = match bodies.map(|body| entries[body as usize].body.kind) {
                [Kind::Solid, Kind::Solid] => {
                    self.body_pairs.extend(collide_bodies(entries, bodies, up, &mut self.search));
                    continue;
                }
                [Kind::Trigger, Kind::Solid | Kind::Ghost] => [a, b],
                [Kind::Solid | Kind::Ghost, Kind::Trigger] => [b, a],
                _ => continue,
            };
            let [trigger, body] = trigger_and_body.map(|index| &entries[index as usize]);
            if meets_trigger(body, trigger, &mut self.search) {
                self.trigger_overlaps.push(trigger_and_body);
            }
        }
    }
}
