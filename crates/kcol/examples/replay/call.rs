//! Reads one line of a file of calls.

use std::path::PathBuf;
use std::str::{FromStr, Split};

use kcol::game::{Check, Pose};
use kcol::{Mask, Sphere};

pub enum Call<'a> {
    Course { file: &'a str },
    Frame,
    PausedFrame,
    Add { file: &'a str, margin: f32, pose: Pose },
    Move { object: usize, pose: Pose, velocity: [f32; 3] },
    Enable { object: usize, is_enabled: bool },
    Fill { bound: Sphere, mask: Mask },
    Deepest { mask: Mask },
    Check(CheckCall),
}

/// The fields of a check.
pub struct CheckCall {
    pub letters: String,
    pub sphere: Sphere,
    pub previous: Option<[f32; 3]>,
    pub mask: Mask,
}

impl CheckCall {
    pub fn check(&self) -> Check {
        let has = |letter: char| self.letters.contains(letter);
        let mut check = match (has('p'), has('t')) {
            (true, _) => Check::push_only(self.sphere),
            (_, true) => Check::types_only(self.sphere),
            _ => Check::full(self.sphere),
        };
        if has('c') {
            check = check.cached();
        }
        if has('l') {
            check = check.logged();
        }
        if has('s') {
            check = check.separate_soft_walls();
        }
        if let Some(previous) = self.previous {
            check = check.previous(previous);
        }
        check.mask(self.mask)
    }
}

impl<'a> Call<'a> {
    /// It is `None` for a blank line.
    pub fn parse(line: &'a str) -> Result<Option<Self>, String> {
        let mut fields = Fields(line.split(','));
        let call = match fields.text().to_ascii_lowercase().as_str() {
            "" => None,
            "course" => Some(Self::Course { file: fields.file()? }),
            "frame" => Some(Self::Frame),
            "paused" => Some(Self::PausedFrame),
            "add" => Some(Self::Add { file: fields.file()?, margin: fields.number("margin")?, pose: fields.pose()? }),
            "move" => Some(Self::Move {
                object: fields.number("object")?,
                pose: fields.pose()?,
                velocity: fields.numbers("velocity")?,
            }),
            "enable" => Some(Self::Enable { object: fields.number("object")?, is_enabled: fields.switch()? }),
            "fill" => Some(Self::Fill { bound: fields.sphere()?, mask: fields.mask()? }),
            "deepest" => Some(Self::Deepest { mask: fields.mask()? }),
            "check" => Some(Self::Check(fields.check()?)),
            other => {
                return Err(format!(
                    "`{other}` is no call; give course, frame, paused, add, move, enable, fill, deepest or check, \
                     and then a comma"
                ));
            }
        };
        // A spreadsheet pads its rows with empty fields.
        match fields.0.find(|field| !field.trim().is_empty()) {
            Some(extra) => Err(format!("the field `{extra}` belongs to no call; remove it")),
            None => Ok(call),
        }
    }
}

struct Fields<'a>(Split<'a, char>);

impl<'a> Fields<'a> {
    fn text(&mut self) -> &'a str {
        self.0.next().unwrap_or_default().trim()
    }

    fn file(&mut self) -> Result<&'a str, String> {
        Some(self.text()).filter(|file| !file.is_empty()).ok_or("the file is missing; give its name".to_owned())
    }

    fn number<T: FromStr>(&mut self, name: &str) -> Result<T, String> {
        let text = self.text();
        text.parse().map_err(|_| format!("the {name} has `{text}`; give a number"))
    }

    fn numbers<const N: usize>(&mut self, name: &str) -> Result<[f32; N], String> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number(name)?;
        }
        Ok(numbers)
    }

    fn switch(&mut self) -> Result<bool, String> {
        match self.text() {
            "0" => Ok(false),
            "1" => Ok(true),
            other => Err(format!("the switch is `{other}`; give 0 for off or 1 for on")),
        }
    }

    fn mask(&mut self) -> Result<Mask, String> {
        let text = self.text();
        let bits = u32::from_str_radix(text.strip_prefix("0x").unwrap_or(text), 16);
        bits.map(Mask).map_err(|_| format!("the mask is `{text}`; give up to 8 hexadecimal digits"))
    }

    fn sphere(&mut self) -> Result<Sphere, String> {
        Ok(Sphere { center: self.numbers("centre")?, radius: self.number("radius")? })
    }

    fn pose(&mut self) -> Result<Pose, String> {
        let scale = self.number("scale")?;
        let matrix = [self.numbers("matrix")?, self.numbers("matrix")?, self.numbers("matrix")?];
        Pose::new(matrix, scale).map_err(|error| error.to_string())
    }

    /// Three numbers, or three empty fields.
    fn previous(&mut self) -> Result<Option<[f32; 3]>, String> {
        if self.0.clone().take(3).all(|field| field.trim().is_empty()) {
            self.0.nth(2);
            return Ok(None);
        }
        self.numbers("previous centre").map(Some)
    }

    fn check(&mut self) -> Result<CheckCall, String> {
        let letters = self.text().to_ascii_lowercase();
        if !["f", "p", "t"].contains(&letters.replace(['c', 'l', 's'], "").as_str()) {
            return Err(format!("`{letters}` is no kind of check; give one of f, p and t, with any of c, l and s"));
        }
        Ok(CheckCall { letters, sphere: self.sphere()?, previous: self.previous()?, mask: self.mask()? })
    }
}

/// The path of a file that a call names, in the first of `folders` that has it.
pub fn find(file: &str, folders: &[PathBuf]) -> PathBuf {
    let mut paths = folders.iter().map(|folder| folder.join(file));
    paths.clone().find(|path| path.exists()).or(paths.next()).unwrap_or_else(|| file.into())
}
