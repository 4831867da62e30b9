//! A course, made ready for every side.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kcol::author::{self, BuildOptions};
use kcol::{Dialect, GameMesh, Mesh, Source};
use kcol_format::{Kcl, archive};

use crate::peers::{self, Original, Peer};
use crate::{Queries, QueryCounts};

/// The usual header of a Mario Kart Wii course.
const WII_RADIUS: f32 = 250.0;
const WII_THICKNESS: f32 = 300.0;

/// A mesh, its queries and its peers.
pub struct Course {
    /// What to call it.
    pub name: String,
    /// kcol under the default rules.
    pub mesh: Mesh,
    /// What is asked of it.
    pub queries: Queries,
    /// The other engines, holding the same triangles.
    pub peers: Vec<Box<dyn Peer>>,
    /// It is `None` if the mesh does not fit in a KCL.
    pub game: Option<Game>,
}

/// The two sides that need a KCL, holding the same one.
pub struct Game {
    /// kcol under the game's rules.
    pub mesh: GameMesh,
    /// KCol's own algorithm.
    pub original: Original,
}

impl Course {
    /// The built-in course.
    pub fn demo(counts: QueryCounts, seed: u64) -> Result<Self> {
        Self::new("demo", &kcol_scenes::demo_course().source(), counts, seed)
    }

    /// Any file that kcol opens.
    pub fn open(path: &Path, counts: QueryCounts, seed: u64) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::new(&name, &Source::open(path)?, counts, seed).with_context(|| path.display().to_string())
    }

    fn new(name: &str, source: &Source, counts: QueryCounts, seed: u64) -> Result<Self> {
        let mesh = Mesh::new(source);
        let queries = Queries::new(&mesh, counts, seed).context("there is no sound triangle; see `kcol check`")?;
        let game = Game::new(source, queries.scale)
            .inspect_err(|error| eprintln!("{name}: KCol and the game's rules are left out: {error:#}"));
        let peers = peers::for_triangles(&mesh, queries.scale)?;
        Ok(Self { name: name.to_owned(), peers, mesh, queries, game: game.ok() })
    }
}

impl Game {
    /// A Wii course serves as it is. Anything else is built into one whose header suits the queries.
    fn new(source: &Source, scale: f32) -> Result<Self> {
        let header_fits = source.sphere_radius() >= Some(WII_RADIUS) && source.thickness() >= Some(WII_THICKNESS);
        let bytes = match (source.dialect(), source.path()) {
            (Some(Dialect::Wii), Some(path)) if header_fits => read_kcl(path)?,
            _ => {
                let mut options = BuildOptions::default();
                options.dialect = Some(Dialect::Wii);
                options.radius = Some(WII_RADIUS * scale);
                options.thickness = Some(WII_THICKNESS * scale);
                author::build(source, &options)?.bytes().to_vec()
            }
        };
        let model = Kcl::read(&bytes, None)?.models.swap_remove(0);
        let mesh = GameMesh::new(&Source::from_bytes(&bytes)?)?;
        Ok(Self { mesh, original: Original::new(model) })
    }
}

/// The bytes of a KCL, whose path may lead into an archive.
pub(crate) fn read_kcl(path: &Path) -> Result<Vec<u8>> {
    let file = path.ancestors().find(|ancestor| ancestor.is_file()).unwrap_or(path);
    let bytes = std::fs::read(file)?;
    if !archive::is_packed(&bytes) {
        return Ok(bytes);
    }
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    Ok(archive::unpack(&bytes, &name, &path.strip_prefix(file)?.to_string_lossy())?.file.data)
}

/// The arguments that choose courses and how to time them.
#[derive(clap::Args)]
pub struct CourseArgs {
    /// KCL files, archives, OBJ or glTF [default: the demo course]
    #[arg(value_name = "COURSE")]
    paths: Vec<PathBuf>,
    /// Chooses the queries
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// The passes that each side makes, of which the best counts
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
}

impl CourseArgs {
    /// Opens them all, so that a wrong name shows before any timing starts.
    pub fn open(&self) -> Result<Vec<Course>> {
        if self.paths.is_empty() {
            return Ok(vec![Course::demo(QueryCounts::STANDARD, self.seed)?]);
        }
        self.paths.iter().map(|path| Course::open(path, QueryCounts::STANDARD, self.seed)).collect()
    }
}
