//! Saving a built KCL, on its own or in an archive.

use std::path::{Path, PathBuf};

use kcol_core::attribute::SOFT;
use kcol_core::{Error, Result};
use kcol_format::Kcl;
use kcol_source::{ArchiveOrigin, Dialect, Provenance, Source, kcl_of};
use serde::Serialize;

use crate::metres::in_metres;
use crate::{Archive, BuildOptions, Built, FileKind, Output, build, rows};

/// What [`Built::save_into`] wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SavedArchive {
    /// As [`Archive::member`].
    pub member: String,
    /// The archive's size in bytes.
    #[serde(rename = "bytes")]
    pub size: usize,
    /// What the author should know, a sentence each.
    pub warnings: Vec<String>,
}

/// What saving a KCL must know of the source that it was built from.
#[derive(Clone)]
pub(crate) struct Origin {
    /// The files that it must not replace.
    pub inputs: Vec<PathBuf>,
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
        let Provenance { files, is_whole_kcl_file, archive, .. } = Provenance::of(source);
        let has_game_units = options.scale != 1.0 || source.has_scale() || archive.is_some();
        let is_unscaled_model = kcl_of(source).is_none() && !has_game_units;
        Self {
            // A KCL may replace its own file, which is the first, if that holds a KCL and nothing else.
            inputs: files.iter().skip(usize::from(*is_whole_kcl_file)).cloned().collect(),
            archive: archive.clone(),
            has_wii_types: rows::keeps_wii_types(source),
            has_game_units,
            is_unscaled_model,
            is_small_for_wii: is_unscaled_model && in_metres(source, "build").is_some(),
        }
    }
}

/// Builds `source` and saves it at `path`, as `kcol build` does. It also describes the archive, if it wrote one.
///
/// The KCL goes `into` the given archive, or else into the one that [`Built::save`] would choose. The build is first
/// [matched](BuildOptions::match_archive) to that archive.
///
/// # Errors
///
/// As [`build`] and [`Built::save_into`]. Also if the options ask for a dialect that is not the archive's.
pub fn build_and_save(
    source: &Source,
    options: &BuildOptions,
    path: impl AsRef<Path>,
    into: Option<&Archive>,
) -> Result<(Built, Option<SavedArchive>)> {
    let path = path.as_ref();
    let own = match into {
        Some(_) => None,
        None => Archive::for_output(path, Provenance::of(source).archive.as_ref(), options.game(source)?)?,
    };
    let Some(archive) = into.or(own.as_ref()) else {
        let built = build(source, options)?;
        built.save(path)?;
        return Ok((built, None));
    };
    archive.check_dialect(options.dialect)?;
    let mut options = options.clone();
    options.match_archive(archive, source);
    let built = build(source, &options)?;
    let saved = built.save_into(archive, path)?;
    Ok((built, Some(saved)))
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
            None => Output::new(path, FileKind::Kcl, &self.origin.inputs)?.write(self.bytes()),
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
        let warnings = archive.old_kcl.iter().flat_map(|old| [other_header(old, &new), lost_softening(old, &new)]);
        Ok(SavedArchive {
            member: archive.member().to_owned(),
            size: bytes.len(),
            warnings: warnings.flatten().collect(),
        })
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
