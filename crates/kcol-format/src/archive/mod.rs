//! Finding and replacing a KCL inside compression and archives, which are detected by their first bytes.

mod choice;
mod compress;
mod compression;
mod foreign;
mod listing;
mod repack;
mod splice;

pub use choice::is_course;
pub use compression::Scheme;
use compression::Stream;
use listing::{Listing, Member};
pub use repack::replace;

use crate::{kmp, table};

/// The most bytes that opening one file may unpack, over all its layers.
pub const MAX_UNPACKED: usize = 512 << 20;
/// The most layers of compression and archives around a KCL.
pub const MAX_LAYERS: usize = 8;
/// The most files in an archive, with those in the archives that are opened inside it.
pub const MAX_MEMBERS: usize = 1 << 17;
/// The most bytes in a path within an archive.
pub const MAX_PATH: usize = 512;

/// A file that was extracted or decompressed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its path in the archive. It is empty if the file was only compressed.
    pub path: String,
    /// Its contents.
    pub data: Vec<u8>,
}

/// What [`unpack`] finds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unpacked {
    /// The file that was asked for, or else the course's KCL.
    pub file: File,
    /// The Mario Kart Wii KMP in the same archive.
    pub route: Option<File>,
    /// The table that the KCL's attributes index, in Super Mario Galaxy and Odyssey.
    pub table: Option<File>,
    /// Where `file` is, for [`replace`].
    pub location: MemberLocation,
}

/// Which file is meant in each layer of archives. Unlike a path, it is never ambiguous.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemberLocation {
    /// The offset of the file's entry in each archive, from the outermost inwards.
    entries: Vec<usize>,
}

/// Why nothing can be extracted from an archive, or replaced in it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum ArchiveError {
    #[error("byte {offset:#x} of the {format} data: {what}; it is damaged or cut short, so copy or pack it again")]
    Damaged { format: &'static str, offset: usize, what: &'static str },
    #[error("it is compressed as {format}, which kcol does not read; {cure}")]
    Foreign { format: &'static str, cure: &'static str },
    #[error("the archive holds no KCL; give the one that has the collision, not the model or textures alone")]
    NoKcl,
    #[error("the archive holds several KCLs; choose one by adding its name to the path, as in ARCHIVE/NAME: {}", listed(.0))]
    Several(Vec<String>),
    #[error("the archive has no `{wanted}`; its KCLs are: {}", listed(.choices))]
    NotFound { wanted: String, choices: Vec<String> },
    #[error("this is not an archive, so it has no `{0}` inside; leave that out of the path")]
    NotAnArchive(String),
    #[error("it unpacks to more than {} MiB, which is the limit; extract the KCL with another tool", MAX_UNPACKED >> 20)]
    TooLarge,
    #[error(
        "it has more than {MAX_LAYERS} layers of archives, and may contain itself; extract the KCL with another tool"
    )]
    TooDeep,
    #[error("it holds more than {MAX_MEMBERS} files, which is the limit; extract the KCL with another tool")]
    TooManyMembers,
    #[error("with the new KCL it would unpack to 16 MiB or more, which LZ10 cannot hold; simplify the model")]
    TooLargeForLz10,
    #[error("the new archive did not unpack to the same files, as its tables lie among them; pack it again first")]
    NotRepacked,
}

impl From<ArchiveError> for kcol_core::Error {
    fn from(error: ArchiveError) -> Self {
        if error.is_limit() { Self::limit(error) } else { Self::bad_file(error) }
    }
}

impl ArchiveError {
    /// Whether the file exceeded a limit, rather than being invalid.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooLarge | Self::TooDeep | Self::TooManyMembers | Self::TooLargeForLz10)
    }
}

/// The paths that could be asked for, as a message lists them.
fn listed(paths: &[String]) -> String {
    const MAX_SHOWN: usize = 100;
    if paths.is_empty() { "none".to_owned() } else { kcol_core::abridged(paths, MAX_SHOWN) }
}

/// Whether `data` is compressed, or is an archive.
pub fn is_packed(data: &[u8]) -> bool {
    Stream::of(data).is_some() || Listing::of(data).is_some() || foreign::refusal(data).is_some()
}

/// Extracts the file at the path `wanted`, or the course's KCL if that is empty.
///
/// `name` is the archive's own file name, which can tell the main KCL from the others.
pub fn unpack(data: &[u8], name: &str, wanted: &str) -> Result<Unpacked, ArchiveError> {
    Unpacker { bytes_left: MAX_UNPACKED, members_left: MAX_MEMBERS }.open(data, name, wanted, 0)
}

/// Holds the remaining budgets. They are shared by all layers, so that nesting cannot multiply them.
struct Unpacker {
    bytes_left: usize,
    members_left: usize,
}

impl Unpacker {
    fn open(&mut self, data: &[u8], name: &str, wanted: &str, layer: usize) -> Result<Unpacked, ArchiveError> {
        if layer > MAX_LAYERS {
            return Err(ArchiveError::TooDeep);
        }
        if let Some(refusal) = foreign::refusal(data) {
            return Err(refusal);
        }
        if let Some(stream) = Stream::of(data) {
            self.charge_bytes(stream.size)?;
            return self.open(&stream.decompress()?, name, wanted, layer + 1);
        }
        let Some(listing) = Listing::of(data) else {
            if !wanted.is_empty() {
                return Err(ArchiveError::NotAnArchive(wanted.to_owned()));
            }
            return Ok(Unpacked {
                file: self.copy("", data)?,
                route: None,
                table: None,
                location: MemberLocation::default(),
            });
        };
        // Listing an archive can take as long as its size, even if it turns out to be damaged or to hold nothing.
        self.charge_bytes(if layer > 1 { data.len() } else { 0 })?;
        let mut members = listing.members()?;
        self.members_left = self.members_left.checked_sub(members.len()).ok_or(ArchiveError::TooManyMembers)?;
        choice::complete_paths(&mut members);

        let mut found = self.choose(&members, name, wanted, layer + 1)?;
        let routes = members.iter().filter(|member| member.data.starts_with(kmp::MAGIC));
        let route = routes.min_by_key(|member| choice::stem(&member.path) != choice::stem(&found.file.path));
        if let Some(route) = route.filter(|_| found.route.is_none()) {
            found.route = Some(self.copy(&route.path, route.data)?);
        }
        if let Some(table) =
            members.iter().find(|member| table::is_table_of(&member.path, choice::stem(&found.file.path)))
        {
            found.table = Some(self.copy(&table.path, table.data)?);
        }
        Ok(found)
    }

    fn choose(
        &mut self,
        members: &[Member<'_>],
        name: &str,
        wanted: &str,
        layer: usize,
    ) -> Result<Unpacked, ArchiveError> {
        let kcls: Vec<_> = members.iter().filter(|member| choice::is_named_kcl(member)).collect();
        let kcl_paths = || kcls.iter().map(|member| member.path.clone()).collect();
        if !wanted.is_empty() {
            return match choice::matching(members, wanted).as_slice() {
                &[(member, rest)] => self.open_member(member, rest, layer),
                [] => Err(ArchiveError::NotFound { wanted: wanted.to_owned(), choices: kcl_paths() }),
                several => Err(ArchiveError::Several(several.iter().map(|(member, _)| member.path.clone()).collect())),
            };
        }
        match choice::course(&kcls, members, choice::stem(name)) {
            Some(member) => self.open_member(member, "", layer),
            None if kcls.is_empty() => self.search_nested(members, layer),
            None => Err(ArchiveError::Several(kcl_paths())),
        }
    }

    /// Looks in the packed files of an archive that has no KCL of its own.
    fn search_nested(&mut self, members: &[Member<'_>], layer: usize) -> Result<Unpacked, ArchiveError> {
        let mut last_found = None;
        let mut why_none = ArchiveError::NoKcl;
        let mut choices = Vec::new();
        for member in members.iter().filter(|member| is_packed(member.data)) {
            match self.open_member(member, "", layer) {
                Ok(found) if crate::kcl::is_kcl(&found.file.data) => {
                    choices.push(found.file.path.clone());
                    last_found = Some(found);
                }
                Err(ArchiveError::Several(inner)) => {
                    choices.extend(inner.iter().map(|path| format!("{}/{path}", member.path)));
                }
                Err(error) if error.is_limit() => return Err(error),
                Err(error @ ArchiveError::Foreign { .. }) => why_none = error,
                // A texture may merely start like a compressed file.
                Ok(_) | Err(_) => {}
            }
        }
        if choices.len() > 1 { Err(ArchiveError::Several(choices)) } else { last_found.ok_or(why_none) }
    }

    fn open_member(&mut self, member: &Member<'_>, wanted: &str, layer: usize) -> Result<Unpacked, ArchiveError> {
        let mut found = self.open(member.data, choice::file_name(&member.path), wanted, layer)?;
        found.location.entries.insert(0, member.entry);
        for file in [&mut found.file].into_iter().chain(&mut found.route).chain(&mut found.table) {
            file.path =
                if file.path.is_empty() { member.path.clone() } else { format!("{}/{}", member.path, file.path) };
        }
        Ok(found)
    }

    fn copy(&mut self, path: &str, data: &[u8]) -> Result<File, ArchiveError> {
        self.charge_bytes(data.len())?;
        Ok(File { path: path.to_owned(), data: data.to_vec() })
    }

    fn charge_bytes(&mut self, bytes: usize) -> Result<(), ArchiveError> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(ArchiveError::TooLarge)?;
        Ok(())
    }
}
