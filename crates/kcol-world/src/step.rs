//! One step of a world, phase by phase.

use kcol_math::Vec3;

use crate::body::Entry;
use crate::bump::Solver;
use crate::deepest::Deepest;
use crate::overlap::{Meeting, meeting};
use crate::tester::Tester;
use crate::travel;
use crate::{BodyId, Event, Kind, Phase, Report, World};

/// The least number of hitboxes, or of pairs, that repays waking another thread.
const HITBOXES_PER_JOB: usize = 1024;
const PAIRS_PER_JOB: usize = 256;

/// What a world keeps from step to step, besides its contents.
#[derive(Default)]
pub(crate) struct Stepper {
    report: Report,
    jobs: Vec<Job>,
    solver: Solver,
    /// Each trigger with each body in it, in order: after this step and after the one before.
    visits: Vec<[BodyId; 2]>,
    visits_before: Vec<[BodyId; 2]>,
}

/// The buffers of one share of the work.
#[derive(Default)]
struct Job {
    tester: Tester,
    bumps: Vec<Meeting>,
    visits: Vec<[u32; 2]>,
    deepest: Deepest,
}

impl World {
    /// Takes every body from where the last step left it towards where it has been put, and corrects its position and
    /// velocity for what it met. [`Self::outcome`] then has the details for each.
    ///
    /// A large world is stepped on rayon's current pool. The bits are the same for any number of threads.
    pub fn step(&mut self) -> &Report {
        self.step_with(|_| {})
    }

    /// As [`Self::step`], for a profiler: `on_end` is called as each phase ends. A phase can come more than once.
    pub fn step_with(&mut self, mut on_end: impl FnMut(Phase)) -> &Report {
        let Self { scenery, bodies, broad, stepper } = self;
        let (keys, entries) = bodies.as_mut_slices();
        let body_jobs =
            kcol_threads::task_count(entries.iter().map(|entry| entry.hitboxes.len()).sum(), HITBOXES_PER_JOB);

        scenery.advance();
        stepper.share_out(entries, body_jobs, |entries, tester| travel::make_moves(entries, scenery, tester));
        on_end(Phase::Meshes);

        entries.iter().for_each(|entry| entry.file(broad));
        let pairs = broad.pairs();
        stepper.report.pairs = pairs.len();
        on_end(Phase::Broad);

        let pair_jobs = stepper.find_meetings(entries, pairs);
        let jobs = &stepper.jobs[..pair_jobs];
        stepper.solver.solve(jobs.iter().flat_map(|job| job.bumps.iter().copied()), keys, entries);
        std::mem::swap(&mut stepper.visits, &mut stepper.visits_before);
        stepper.visits.clear();
        let visits = jobs.iter().flat_map(|job| &job.visits);
        stepper.visits.extend(visits.map(|visit| visit.map(|body| BodyId(keys[body as usize]))));
        stepper.list_events();
        on_end(Phase::Bodies);

        // The meshes have the last word, so that no body is shoved through a wall.
        stepper.share_out(entries, body_jobs, |entries, tester| travel::take_shoves(entries, scenery, tester));
        let report = &mut stepper.report;
        (report.contacts, report.cache_hits, report.cache_misses) = (0, 0, 0);
        for entry in entries {
            let counts = [entry.cache.hits(), entry.cache.misses()];
            let [hits, misses] = std::mem::replace(&mut entry.cache_counts, counts);
            report.cache_hits += counts[0] - hits;
            report.cache_misses += counts[1] - misses;
            report.contacts += entry.outcome.contacts.len();
            if std::mem::take(&mut entry.shove) != Vec3::ZERO {
                entry.file(broad);
            }
        }
        on_end(Phase::Meshes);
        report
    }
}

impl Stepper {
    fn share_out(&mut self, entries: &mut [Entry], jobs: usize, work: impl Fn(&mut [Entry], &mut Tester) + Sync) {
        let share = entries.len().div_ceil(jobs).max(1);
        let run = |(entries, job): (&mut [Entry], &mut Job)| work(entries, &mut job.tester);
        kcol_threads::for_each(entries.chunks_mut(share).zip(self.jobs(jobs)), run);
    }

    /// Fills the first jobs' `bumps` and `visits`, which are then in the order of `pairs`, and returns their number.
    fn find_meetings(&mut self, entries: &[Entry], pairs: &[[u32; 2]]) -> usize {
        let count = kcol_threads::task_count(pairs.len(), PAIRS_PER_JOB);
        let share = |at: usize| &pairs[pairs.len() * at / count..pairs.len() * (at + 1) / count];
        kcol_threads::for_each(self.jobs(count).iter_mut().enumerate(), |(at, job)| {
            job.find_meetings(entries, share(at))
        });
        count
    }

    fn jobs(&mut self, count: usize) -> &mut [Job] {
        self.jobs.resize_with(count.max(self.jobs.len()), Job::default);
        &mut self.jobs[..count]
    }

    fn list_events(&mut self) {
        self.visits.sort_unstable();
        let (now, before) = (&self.visits, &self.visits_before);
        let exits = before.iter().filter(|visit| now.binary_search(visit).is_err());
        let entries = now.iter().filter(|visit| before.binary_search(visit).is_err());
        self.report.events.clear();
        self.report.events.extend(exits.map(|&[trigger, body]| Event::Exit { trigger, body }));
        self.report.events.extend(entries.map(|&[trigger, body]| Event::Enter { trigger, body }));
    }
}

impl Job {
    fn find_meetings(&mut self, entries: &[Entry], pairs: &[[u32; 2]]) {
        self.bumps.clear();
        self.visits.clear();
        for &pair @ [a, b] in pairs {
            let visit = match pair.map(|body| entries[body as usize].body.kind) {
                [Kind::Solid, Kind::Solid] => {
                    self.bumps.extend(meeting(entries, pair, &mut self.deepest));
                    continue;
                }
                [Kind::Trigger, Kind::Solid | Kind::Ghost] => [a, b],
                [Kind::Solid | Kind::Ghost, Kind::Trigger] => [b, a],
                _ => continue,
            };
            if meeting(entries, pair, &mut self.deepest).is_some_and(|meeting| meeting.depth > 0.0) {
                self.visits.push(visit);
            }
        }
    }
}
