//! The formats that kcol writes, and the extensions that would misname them.

use std::path::Path;

use crate::{Error, Result};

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
    "csv tsv json xml yaml yml toml xlsx xls ods npy npz f32 pkl pickle py rs js md",
];

impl FileKind {
    /// Fails if the extension of `path`, in any letter case, is that of another format.
    pub(super) fn check_extension(self, path: &Path) -> Result<()> {
        // Windows drops the dots and spaces that end a name.
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let Some((_, extension)) = name.trim_end_matches(['.', ' ']).rsplit_once('.') else { return Ok(()) };
        let is_known = KNOWN_EXTENSIONS.iter().flat_map(|group| group.split(' ')).any(|known| known == extension);
        if !is_known || self.extensions().contains(&extension) {
            return Ok(());
        }
        let message = format!(
            "this would be {}, which is not what .{extension} means; end the name in .{}",
            self.description(),
            self.extensions()[0]
        );
        Err(Error::bad_input(message).in_file(path))
    }

    /// Its own extensions, the usual one first.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Kcl => &["kcl"],
            Self::Archive => &["szs", "arc", "carc", "u8", "rarc", "sarc", "narc", "pack"],
            Self::Obj => &["obj"],
            Self::Mtl => &["mtl"],
            Self::Png => &["png"],
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Kcl => "a bare KCL",
            Self::Archive => "an archive",
            Self::Obj => "an OBJ",
            Self::Mtl => "an OBJ's material file",
            Self::Png => "a PNG",
        }
    }
}
