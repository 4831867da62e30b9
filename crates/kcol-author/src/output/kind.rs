//! The formats that kcol writes, and the extensions that would misname them.

use std::path::Path;

use kcol_core::{Error, Result};

/// The format of a file that kcol writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A bare KCL.
    Kcl,
    /// An archive of a game's files.
    Archive,
    /// A Wavefront model.
    Obj,
    /// The materials of an OBJ.
    Mtl,
    /// A picture.
    Png,
}

/// The extensions of formats that someone might expect from kcol, or keep beside a course. Any other extension, such as
/// `.bin` or `.tmp`, makes no claim about the contents.
const KNOWN_EXTENSIONS: [&str; 6] = [
    "kcl kmp flag pa brres bfres bcmdl bmd bdl nsbmd byaml byml",
    "szs arc carc u8 rarc sarc narc pack wbz wlz ybz wu8 lz lzma yaz0 zs zst zip 7z rar tar gz tgz bz2 xz",
    "obj mtl gltf glb fbx dae stl ply blend 3ds 3mf max skp usd usda usdc usdz abc x3d wrl off dxf step",
    "png apng svg svgz jpg jpeg gif bmp tga tif tiff webp avif heic jxl ico ppm pgm exr dds psd pdf eps",
    "mp4 webm mov avi html htm",
    "txt csv tsv json xml yaml yml toml xlsx xls ods npy npz f32 pkl pickle py rs js md",
];

impl FileKind {
    /// Fails if the extension of `path`, in any letter case, is that of another format.
    pub(super) fn check_extension(self, path: &Path) -> Result<()> {
        let Some(extension) = extension_of(path) else { return Ok(()) };
        let is_known = KNOWN_EXTENSIONS.iter().flat_map(|group| group.split(' ')).any(|known| known == extension);
        if !is_known || self.is_named_by(path) {
            return Ok(());
        }
        let (what, own) = self.names();
        let message =
            format!("this would be {what}, which is not what .{extension} means; end the name in .{}", own[0]);
        Err(Error::bad_input(message).in_file(path))
    }

    /// Whether `path` has one of this format's extensions.
    pub(crate) fn is_named_by(self, path: &Path) -> bool {
        extension_of(path).is_some_and(|extension| self.names().1.contains(&extension.as_str()))
    }

    /// Its name in a message, and its own extensions, the usual one first.
    fn names(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Kcl => ("a bare KCL", &["kcl"]),
            Self::Archive => {
                ("an archive", &["szs", "arc", "carc", "u8", "rarc", "sarc", "narc", "pack", "lz", "yaz0"])
            }
            Self::Obj => ("an OBJ", &["obj", "txt"]),
            Self::Mtl => ("an OBJ's material file", &["mtl"]),
            Self::Png => ("a PNG", &["png"]),
        }
    }
}

/// The extension of `path`, in lower case.
fn extension_of(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    // Windows drops the dots and spaces that end a name.
    name.trim_end_matches(['.', ' ']).rsplit_once('.').map(|(_, extension)| extension.to_owned())
}
