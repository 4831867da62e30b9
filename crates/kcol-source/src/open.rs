//! From a path or from bytes to a [`Source`]: unpack, tell the format, decode, and give attributes.

use std::path::{Path, PathBuf};

use kcol_format::archive::{self, ArchiveError};
use kcol_format::named::NamedTriangles;
use kcol_format::{Format, Kcl, obj};

use crate::attributes::{self, Flags};
use crate::file::Contents;
use crate::{Error, Result};
use crate::{OpenOptions, Source};

pub(crate) fn path(path: &Path, options: &OpenOptions) -> Result<Source> {
    let (file, wanted) = split_at_archive(path);
    unpack(&Contents::of(file)?, Some(file), &wanted, options).map_err(|error| error.in_file(file))
}

pub(crate) fn bytes(bytes: &[u8], options: &OpenOptions) -> Result<Source> {
    unpack(bytes, None, "", options)
}

/// The file beside `path` with the same name and another extension.
pub(crate) fn beside(path: &Path, extension: &str) -> Option<PathBuf> {
    [extension, &extension.to_uppercase()].into_iter().map(|it| path.with_extension(it)).find(|path| path.is_file())
}

/// Splits `track.szs/name.kcl` into the file on disk and the path inside it, which is otherwise empty.
fn split_at_archive(path: &Path) -> (&Path, String) {
    let file = path.ancestors().find(|ancestor| ancestor.exists()).filter(|found| found.is_file()).unwrap_or(path);
    let inside = path.strip_prefix(file).into_iter().flatten().map(|part| part.to_string_lossy());
    (file, inside.collect::<Vec<_>>().join("/"))
}

fn unpack(bytes: &[u8], path: Option<&Path>, wanted: &str, options: &OpenOptions) -> Result<Source> {
    if wanted.is_empty() && !archive::is_packed(bytes) {
        return decode(bytes, path, options);
    }
    let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let failed = |error: ArchiveError| if error.is_limit() { Error::limit(error) } else { Error::bad_file(error) };
    let archive::Unpacked { file, route } = archive::unpack(bytes, &name, wanted).map_err(failed)?;

    let path_of = |inside: &str| match inside {
        "" => path.map(Path::to_owned),
        _ => Some(path.unwrap_or(Path::new("")).join(inside)),
    };
    let inner_path = path_of(&file.path);
    // With no archive on disk, a name inside one must not lead to files in the working folder.
    let source = decode(&file.data, path.and(inner_path.as_deref()), options);
    let packed_route = route.and_then(|route| Some((path_of(&route.path)?, route.data.into())));
    Ok(Source { packed_route, ..source.map_err(|error| error.in_file(inner_path.as_deref()))? })
}

fn decode(bytes: &[u8], path: Option<&Path>, options: &OpenOptions) -> Result<Source> {
    let named_obj = path.and_then(Path::extension).is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
    let from_model = |model| {
        let flags = options.flags.clone().or_else(|| beside(path?, "flag"));
        Ok(attributes::from_names(model, flags.map(Flags::open).transpose()?))
    };
    let source = match Format::of(bytes).or((named_obj && !bytes.is_empty()).then_some(Format::Obj)) {
        Some(Format::Obj) => from_model(obj::read(bytes).map_err(Error::bad_file)?),
        Some(Format::Gltf) => from_model(read_gltf(bytes, path)?),
        Some(Format::Kmp) => {
            Err(Error::bad_file("byte 0x0: this is a KMP, which has no collision; give the course's KCL"))
        }
        // The KCL reader also has the words for an empty or a foreign file.
        Some(Format::Kcl | Format::Packed) | None => {
            let kcl = Kcl::read(bytes, options.dialect).map_err(Error::bad_file)?;
            Ok(attributes::remapped(kcl, options.flags.clone().map(Flags::open).transpose()?))
        }
    };
    Ok(Source { path: path.map(Path::to_owned), ..source? })
}

#[cfg(feature = "gltf")]
fn read_gltf(bytes: &[u8], path: Option<&Path>) -> Result<NamedTriangles> {
    let load = |relative: &str, length: usize| {
        let file = path.ok_or("bytes have no folder to find it in")?.with_file_name(relative);
        // A file that names a pipe or a device must not be able to make us wait.
        if file.exists() && !file.is_file() {
            return Err("it is not an ordinary file".to_owned());
        }
        let contents = Contents::of(&file).map_err(|error| error.to_string())?;
        Ok(contents[..length.min(contents.len())].to_vec())
    };
    kcol_format::gltf::read(bytes, load).map_err(Error::bad_file)
}

#[cfg(not(feature = "gltf"))]
fn read_gltf(_: &[u8], _: Option<&Path>) -> Result<NamedTriangles> {
    Err(Error::bad_file("this is a glTF; turn on kcol's `gltf` feature, or export the model as OBJ"))
}
