//! Makes each call on a course.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use kcol::GameMesh;
use kcol::game::Course;

use super::call::{Call, find};
use super::row::Row;

pub struct Replay<'a> {
    folders: &'a [PathBuf],
    /// Objects that have the same file share a mesh.
    meshes: HashMap<&'a str, Arc<GameMesh>>,
    course: Option<Course>,
}

impl<'a> Replay<'a> {
    /// The calls name files in `folders`.
    pub fn new(folders: &'a [PathBuf]) -> Self {
        Self { folders, meshes: HashMap::new(), course: None }
    }

    /// The row of each call in `text` that has one, or what is wrong with its line.
    pub fn rows(mut self, text: &'a str) -> impl Iterator<Item = Result<String, String>> {
        (1..).zip(text.lines()).filter_map(move |(number, line)| {
            self.run(line, Row::new(number)).map_err(|error| format!("line {number}: {error}")).transpose()
        })
    }

    fn run(&mut self, line: &'a str, mut row: Row) -> Result<Option<String>, String> {
        let Some(call) = Call::parse(line)? else { return Ok(None) };
        match call {
            Call::Course { file } => {
                self.course = Some(Course::new(self.mesh(file)?));
                return Ok(None);
            }
            Call::Frame => {
                self.course()?.begin_frame();
                return Ok(None);
            }
            Call::PausedFrame => {
                self.course()?.begin_paused_frame();
                return Ok(None);
            }
            Call::Enable { object, is_enabled } => {
                self.course_with(object)?.set_object_enabled(object, is_enabled);
                return Ok(None);
            }
            Call::Add { file, margin, pose } => {
                let mesh = self.mesh(file)?;
                let course = self.course()?;
                let object = course.add_object(mesh, pose, margin).map_err(|error| error.to_string())?;
                let square = course.objects()[object].square();
                row.numbers(Some([square.center[0], square.center[1], square.half_width]));
            }
            Call::Move { object, pose, velocity } => {
                self.course_with(object)?.move_object(object, pose, velocity);
                pose.inverse().into_iter().for_each(|numbers| row.numbers(Some(numbers)));
            }
            Call::Fill { bound, mask } => {
                let course = self.course()?;
                course.fill_caches(bound, mask);
                row.text(course.cached_prisms().len());
                course.objects().iter().for_each(|object| row.text(object.cached_prisms().len()));
            }
            Call::Deepest { mask } => {
                let index = self.course()?.log().deepest(mask);
                row.text(index.map(|index| index.to_string()).unwrap_or_default());
            }
            Call::Check(call) => {
                let course = self.course()?;
                let collision = course.check(call.check());
                row.text(u8::from(collision.is_some()));
                if let Some(collision) = collision {
                    let log = if call.letters.contains('l') { course.log().entries() } else { &[] };
                    row.collision(&collision, !call.letters.contains('t'), log);
                }
            }
        }
        Ok(Some(row.finish()))
    }

    fn course(&mut self) -> Result<&mut Course, String> {
        self.course.as_mut().ok_or_else(|| "there is no course yet; begin with `course,FILE`".to_owned())
    }

    fn course_with(&mut self, object: usize) -> Result<&mut Course, String> {
        let course = self.course()?;
        if object >= course.objects().len() {
            return Err(format!("there is no object {object}; add it first, and count from 0"));
        }
        Ok(course)
    }

    fn mesh(&mut self, file: &'a str) -> Result<Arc<GameMesh>, String> {
        if !self.meshes.contains_key(file) {
            let mesh = GameMesh::open(find(file, self.folders)).map_err(|error| error.to_string())?;
            self.meshes.insert(file, Arc::new(mesh));
        }
        Ok(Arc::clone(&self.meshes[file]))
    }
}
