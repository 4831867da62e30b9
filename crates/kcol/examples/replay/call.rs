//! Reads one line of a file of calls.

use std::str::{FromStr, Split};

use kcol::game::{Check, Pose};
use kcol::{Mask, Sphere};

pub enum Call<'a> {
    Course { file: &'a str },
    Frame,
    Add { file: &'a str, margin: f32, pose: Pose },
    Move { object: usize, pose: Pose, velocity: [f32; 3] },
    Fill { bound: Sphere, mask: Mask },
    Deepest { mask: Mask },
    Check { check: Check, letters: String },
}

impl<'a> Call<'a> {
    /// It is `None` for a blank line.
    pub fn parse(line: &'a str) -> Result<Option<Self>, String> {
        let mut fields = Fields(line.split(','));
        let call = match fields.text().to_ascii_lowercase().as_str() {
            "" => None,
            "course" => Some(Self::Course { file: fields.file()? }),
            "frame" => Some(Self::Frame),
            "add" => Some(Self::Add { file: fields.file()?, margin: fields.number("margin")?, pose: fields.pose()? }),
            "move" => Some(Self::Move {
                object: fields.number("object")?,
                pose: fields.pose()?,
                velocity: fields.numbers("velocity")?,
            }),
            "fill" => Some(Self::Fill { bound: fields.sphere()?, mask: fields.mask()? }),
            "deepest" => Some(Self::Deepest { mask: fields.mask()? }),
            "check" => {
                let letters = fields.text().to_ascii_lowercase();
                Some(Self::Check { check: fields.check(&letters)?, letters })
            }
            other => {
                return Err(format!(
                    "`{other}` is no call; give course, frame, add, move, fill, deepest or check, and then a comma"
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

    fn check(&mut self, letters: &str) -> Result<Check, String> {
        let sphere = self.sphere()?;
        let mut check = match letters.replace(['c', 'l', 's'], "").as_str() {
            "f" => Check::full(sphere),
            "p" => Check::push_only(sphere),
            "t" => Check::types_only(sphere),
            _ => {
                return Err(format!("`{letters}` is no kind of check; give one of f, p and t, with any of c, l and s"));
            }
        };
        if letters.contains('c') {
            check = check.cached();
        }
        if letters.contains('l') {
            check = check.logged();
        }
        if letters.contains('s') {
            check = check.separate_soft_walls();
        }
        if let Some(previous) = self.previous()? {
            check = check.previous(previous);
        }
        Ok(check.mask(self.mask()?))
    }
}
