//! Saving a built KCL, on its own or in an archive.

use std::path::{Path, PathBuf};

use kcol_core::{Error, Result};
use kcol_encode::BuildOptions;
use kcol_format::Kcl;
use kcol_source::{Archive, ArchiveOrigin, Dialect, FileKind, Inputs, Source};

use crate::play::course::SOFT;
use crate::warnings::in_metres;
use crate::{Built, rows};

/// What [`Built::save_into`] wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedArchive {
    /// The archive's size in bytes.
    pub size: usize,
    /// What the author should know, a sentence each.
    pub warnings: Vec<String>,
}

/// What saving a KCL must know of the source that it was built from.
#[derive(Clone)]
pub(crate) struct Origin {
    /// The files that it must not replace.
    pub inputs: Inputs,
    archive: Option<ArchiveOrigin>,
    /// Whether any attribute still has Mario Kart Wii's meaning.
    has_wii_types: bool,
    /// Whether it was given a scale, or comes from an archive.
    has_game_units: bool,
    is_unscaled_model: bool,
    is_small_for_wii: bool,
}

impl Origin {
    pub fn of(source: &Source, options: &BuildOptions) -> Self {
        let has_game_units = options.scale != 1.0 || source.has_scale() || source.archive_origin().is_some();
        let is_unscaled_model = source.kcl().is_none() && !has_game_units;
        Self {
            inputs: source.inputs_of_rebuild(),
            archive: source.archive_origin().cloned(),
            has_wii_types: rows::keeps_wii_types(source),
            has_game_units,
            is_unscaled_model,
            is_small_for_wii: is_unscaled_model && in_metres(source, "build").is_some(),
        }
    }
}

impl Built {
    /// Writes the file. If that fails or is interrupted, whatever was at `path` is left as it was.
    ///
    /// If `path` ends in an archive's extension, such as `.szs`, this reads the archive that the source was opened from
    /// again, and does as [`Self::save_into`]. Mario Kart 8's `course_kcl.szs` holds only the KCL, and needs no such
    /// archive.
    ///
    /// # Errors
    ///
    /// If `path` cannot be written, has another format's extension, or is a file that the source was read from. A KCL
    /// may replace the KCL that it was built from, and an archive its old version.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match Archive::for_output(path, self.origin.archive.as_ref(), self.game())? {
            Some(archive) => self.save_into(&archive, path).map(drop),
            None => self.origin.inputs.output(path, FileKind::Kcl)?.write(self.bytes()),
        }
    }

    /// Writes `archive` at `path`, which may be its own, with this KCL in place of the old one.
    ///
    /// # Errors
    ///
    /// As [`Self::save`] and [`Self::pack_into`]. Also if `path` is the archive's own, and has changed since the archive
    /// was opened, or if the KCL that this one was built from has changed in it.
    pub fn save_into(&self, archive: &Archive, path: impl AsRef<Path>) -> Result<SavedArchive> {
        let path = path.as_ref();
        let output = archive.output(&self.origin.inputs, path)?;
        let bytes = self.pack_into(archive).map_err(|error| error.in_file(path))?;
        archive.write(&bytes, &output, self.origin.archive.as_ref())?;
        let new = self.decode()?;
        let warnings =
            archive.old_kcl().into_iter().flat_map(|old| [other_header(old, &new), lost_softening(old, &new)]);
        Ok(SavedArchive { size: bytes.len(), warnings: warnings.flatten().collect() })
    }

    /// The bytes of `archive`, with this KCL in place of the old one.
    ///
    /// # Errors
    ///
    /// As [`Archive::with_kcl`], but what seems to be in metres is refused only if it was given no scale. Also if it has
    /// Mario Kart Wii's types and the game's attributes are rows of a table.
    pub fn pack_into(&self, archive: &Archive) -> Result<Vec<u8>> {
        archive.check_dialect(Some(self.game()))?;
        if self.origin.has_wii_types && (archive.table().is_some() || rows::are_used_by(self.game())) {
            let table = archive.table().map_or("a table".to_owned(), |path| format!("`{path}`"));
            return Err(Error::bad_input(rows::mismatch(&table)).in_file(archive.path()));
        }
        if self.origin.is_unscaled_model {
            archive.check_model_units(&self.decode()?, self.game(), self.origin.is_small_for_wii)?;
        }
        archive.with_kcl_in_units(self.bytes(), self.origin.has_game_units)
    }
}

fn other_header(old: &Kcl, new: &Kcl) -> Option<String> {
    let [old, new] = [old, new].map(|kcl| &kcl.models[0]);
    ((old.thickness, old.sphere_radius) != (new.thickness, new.sphere_radius)).then(|| {
        let radius = old.sphere_radius.map(|radius| format!(" and radius {radius}")).unwrap_or_default();
        format!(
            "the KCL that was replaced had thickness {}{radius}, unlike the new one; build with the same if the game \
             relies on it",
            old.thickness
        )
    })
}

fn lost_softening(old: &Kcl, new: &Kcl) -> Option<String> {
    let has_soft_walls =
        |kcl: &Kcl| kcl.dialect == Dialect::Wii && kcl.prisms().any(|prism| prism.attribute & SOFT != 0);
    (has_soft_walls(old) && !has_soft_walls(new)).then(|| {
        "the KCL that was replaced had soft walls, and the new one has none; to soften its bean corners, build with --fix"
            .to_owned()
    })
}

/// Where a build goes, for the command and the bindings, which take an output, an archive to build into, or both.
#[doc(hidden)]
pub struct Target {
    pub path: PathBuf,
    pub archive: Option<Archive>,
}

impl Target {
    /// Opens the archive, if there is one, and matches `options` to it. With neither path there is no target.
    pub fn new(
        source: &Source,
        path: Option<&Path>,
        into: Option<&Path>,
        options: &mut BuildOptions,
    ) -> Result<Option<Self>> {
        let archive = match (into, path) {
            (Some(into), _) => Some(Archive::open(into)?),
            (None, Some(path)) => Archive::for_output(path, source.archive_origin(), options.game(source)?)?,
            (None, None) => None,
        };
        if let Some(archive) = &archive {
            archive.check_dialect(options.dialect)?;
            options.match_archive(archive, source);
        }
        let path = path.or(archive.as_ref().and_then(Archive::path)).map(Path::to_owned);
        Ok(path.map(|path| Self { path, archive }))
    }

    /// Saves `built`, and describes the archive if it went into one.
    pub fn save(&self, built: &Built) -> Result<Option<SavedArchive>> {
        match &self.archive {
            Some(archive) => built.save_into(archive, &self.path).map(Some),
            None => built.save(&self.path).map(|()| None),
        }
    }
}
