//! A file of calls, read before any timing starts.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use kcol::game::Pose;
use kcol::{Mask, Sphere};
use kcol_benches::peers::{Original, OriginalCall};

use crate::call::{Call, CheckCall, find};

pub struct Race {
    pub course: PathBuf,
    /// Each object's file, pose and margin.
    pub objects: Vec<(PathBuf, Pose, f32)>,
    pub steps: Vec<Step<CheckCall>>,
}

/// A call that is timed. `C` is a check, in the form that some API takes.
pub enum Step<C> {
    Frame,
    Move(Box<Move>),
    Fill(Sphere, Mask),
    Deepest(Mask),
    Check(C),
}

#[derive(Clone, Copy)]
pub struct Move {
    pub object: usize,
    pub matrix: [[f32; 4]; 3],
    pub scale: f32,
    pub velocity: [f32; 3],
}

impl<C> Step<C> {
    pub fn map<D>(&self, convert: impl FnOnce(&C) -> D) -> Step<D> {
        match self {
            Self::Frame => Step::Frame,
            Self::Move(movement) => Step::Move(movement.clone()),
            Self::Fill(bound, mask) => Step::Fill(*bound, *mask),
            Self::Deepest(mask) => Step::Deepest(*mask),
            Self::Check(check) => Step::Check(convert(check)),
        }
    }
}

impl Race {
    pub fn read(path: &Path, folders: &[PathBuf]) -> Result<Self> {
        let bytes = std::fs::read(path)?;
        let mut race = Self { course: PathBuf::new(), objects: Vec::new(), steps: Vec::new() };
        for (number, line) in (1..).zip(kcol_format::text::decode(&bytes).lines()) {
            race.add(line, folders).map_err(|error| anyhow!("line {number}: {error}"))?;
        }
        ensure!(race.course != PathBuf::new() && race.frames() > 0, "there is no `course` or no `frame`; give both");
        Ok(race)
    }

    fn add(&mut self, line: &str, folders: &[PathBuf]) -> Result<()> {
        let Some(call) = Call::parse(line).map_err(anyhow::Error::msg)? else { return Ok(()) };
        match call {
            Call::Course { file } if self.steps.is_empty() => self.course = find(file, folders),
            Call::Add { file, margin, pose } if self.steps.is_empty() => {
                self.objects.push((find(file, folders), pose, margin));
            }
            Call::Frame => self.steps.push(Step::Frame),
            Call::Move { object, pose, velocity } => {
                ensure!(object < self.objects.len(), "there is no object {object}; add it first, and count from 0");
                let movement = Move { object, matrix: pose.matrix(), scale: pose.scale(), velocity };
                self.steps.push(Step::Move(Box::new(movement)));
            }
            Call::Fill { bound, mask } => self.steps.push(Step::Fill(bound, mask)),
            Call::Deepest { mask } => self.steps.push(Step::Deepest(mask)),
            Call::Check(check) => self.steps.push(Step::Check(check)),
            _ => bail!("this call cannot be timed; put `course` and `add` first, and leave out `paused` and `enable`"),
        }
        Ok(())
    }

    pub fn frames(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, Step::Frame)).count()
    }

    /// A pass of KCol's algorithm over the fills and checks, with no objects, no tally and no log.
    pub fn with_original(&self) -> Result<impl FnMut() -> usize> {
        let original = Original::open(&self.course)?;
        let convert = |step: &Step<CheckCall>| match *step {
            Step::Fill(bound, mask) => Some(OriginalCall::Fill { bound, mask }),
            Step::Check(CheckCall { ref letters, sphere, previous, mask }) => {
                Some(OriginalCall::Check { sphere, previous, mask, is_cached: letters.contains('c') })
            }
            _ => None,
        };
        let calls: Vec<_> = self.steps.iter().filter_map(convert).collect();
        Ok(move || original.replay(&calls))
    }
}
