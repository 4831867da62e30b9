//! The files in a U8, RARC, SARC or NARC archive.

use std::ops::Range;

use super::{ArchiveError, MAX_MEMBERS, MAX_PATH};
use crate::bytes::Bytes;
use crate::text;

type Result<T> = std::result::Result<T, ArchiveError>;

/// One file in an archive.
pub struct Member<'a> {
    /// Its path, with `/` between folders. It is empty if the archive stores none.
    pub path: String,
    /// The hash of its name, in a SARC.
    pub hash: Option<NameHash>,
    pub data: &'a [u8],
    /// Where `offset` is stored. The word after that holds the file's size or its end.
    pub entry: usize,
    /// Where the file starts, counted from `base`.
    pub offset: usize,
    pub base: usize,
}

impl Member<'_> {
    pub fn start(&self) -> usize {
        self.base.saturating_add(self.offset)
    }

    pub fn end(&self) -> usize {
        self.start() + self.data.len()
    }
}

/// A format of archive.
#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    U8,
    Rarc,
    Sarc,
    Narc,
}

/// The hash of a name, and the factor that made it.
#[derive(Clone, Copy, PartialEq)]
pub struct NameHash {
    pub value: u32,
    pub factor: u32,
}

impl NameHash {
    /// The hash of `name` with the same factor.
    pub fn of(self, name: &str) -> u32 {
        name.bytes().fold(0, |hash: u32, byte| hash.wrapping_mul(self.factor).wrapping_add(byte.into()))
    }
}

/// An archive that is being listed. Every read is checked, and a failure names its byte.
pub struct Listing<'a> {
    pub container: Container,
    pub bytes: Bytes<'a>,
}

impl<'a> Listing<'a> {
    /// The archive that `data` is, if its first bytes are those of one.
    pub fn of(data: &'a [u8]) -> Option<Self> {
        let listing = |container, big_endian| Some(Self { container, bytes: Bytes { data, big_endian } });
        match data.first_chunk()? {
            [0x55, 0xAA, 0x38, 0x2D] => listing(Container::U8, true),
            b"RARC" => listing(Container::Rarc, true),
            b"SARC" => listing(Container::Sarc, data.get(6) == Some(&0xFE)),
            b"NARC" => listing(Container::Narc, false),
            _ => None,
        }
    }

    pub fn members(&self) -> Result<Vec<Member<'a>>> {
        match self.container {
            Container::U8 => self.u8_members(),
            Container::Rarc => self.rarc_members(),
            Container::Sarc => self.sarc_members(),
            Container::Narc => self.narc_members(),
        }
    }

    fn u8_members(&self) -> Result<Vec<Member<'a>>> {
        let nodes = self.word(4)?;
        let count = self.word(nodes.saturating_add(8))?;
        let names = self.table(nodes + 8, nodes, count, 12)?.end;
        let mut members = Vec::new();
        // The open folders: the node that each ends before, and its path.
        let mut folders: Vec<(usize, String)> = Vec::new();
        for index in 1..count {
            let at = nodes + index * 12;
            while folders.pop_if(|(end, _)| *end <= index).is_some() {}
            let kind_and_name = self.word(at)?;
            let size = self.word(at + 8)?;
            let folder = folders.last().map_or("", |(_, path)| path);
            let path = self.join(at, folder, self.name(at, names + (kind_and_name & 0xFF_FFFF))?)?;
            match kind_and_name >> 24 {
                0 => members.push(Member { path, ..self.file(at + 4, 0, size)? }),
                _ => folders.push((size, path)),
            }
        }
        Ok(members)
    }

    fn rarc_members(&self) -> Result<Vec<Member<'a>>> {
        let offset = |at| Ok(self.word(at)?.saturating_add(0x20));
        let files = offset(0x0C)?;
        let entries = offset(0x2C)?;
        let names = offset(0x34)?;
        let mut members = Vec::new();
        for at in self.table(0x28, entries, self.word(0x28)?, 20)?.step_by(20) {
            let flags_and_name = self.word(at + 4)?;
            if flags_and_name >> 24 & 1 == 1 {
                let path = self.join(at, "", self.name(at + 5, names.saturating_add(flags_and_name & 0xFF_FFFF))?)?;
                members.push(Member { path, ..self.file(at + 8, files, self.word(at + 12)?)? });
            }
        }
        Ok(members)
    }

    fn sarc_members(&self) -> Result<Vec<Member<'a>>> {
        let files = self.word(0x0C)?;
        let factor = self.word(0x1C)? as u32;
        let nodes = self.table(0x1A, 0x20, self.half(0x1A)?, 16)?;
        let names = nodes.end + 8;
        let member = |at: usize| {
            let path = match self.word(at + 4)? {
                ..=0xFF_FFFF => String::new(),
                word => self.join(at, "", self.name(at + 4, names + (word & 0xFF_FFFF) * 4)?)?,
            };
            let hash = Some(NameHash { value: self.word(at)? as u32, factor });
            Ok(Member { path, hash, ..self.file_between(at + 8, files)? })
        };
        nodes.step_by(16).map(member).collect()
    }

    /// Where a NARC's chunk of names starts, and its chunk of files.
    pub fn narc_chunks(&self) -> Result<(usize, usize)> {
        let chunk_after = |at: usize| Ok(at.saturating_add(self.word(at.saturating_add(4))?));
        let names = chunk_after(0x10)?;
        Ok((names, chunk_after(names)?))
    }

    fn narc_members(&self) -> Result<Vec<Member<'a>>> {
        let (names, files) = self.narc_chunks()?;
        let member = |at| self.file_between(at, files.saturating_add(8));
        let spans = self.table(0x18, 0x1C, self.half(0x18)?, 8)?;
        let mut members = spans.step_by(8).map(member).collect::<Result<Vec<_>>>()?;
        self.name_narc_members(names + 8, &mut members)?;
        Ok(members)
    }

    /// Walks the folders, whose records start at `body`. An archive with no names has one empty folder.
    fn name_narc_members(&self, body: usize, members: &mut [Member<'a>]) -> Result<()> {
        let mut folders = vec![(0, String::new())];
        let mut steps = 0;
        while let Some((folder, folder_path)) = folders.pop() {
            let record = body + folder * 8;
            let mut at = body.saturating_add(self.word(record)?);
            let mut file = self.half(record + 4)?;
            while let &[length @ 1..=255] = self.slice(record, at, 1)? {
                steps += 1;
                // Each name takes at least a byte, so a small archive cannot ask for much work.
                if steps > MAX_MEMBERS.min(self.bytes.data.len()) {
                    return Err(self.damaged(at, "the folders loop"));
                }
                let name = self.slice(at, at + 1, usize::from(length & 0x7F))?;
                let path = self.join(at, &folder_path, name)?;
                at += 1 + name.len();
                if length & 0x80 == 0 {
                    let member = members.get_mut(file);
                    member.ok_or(self.damaged(record + 4, "there are more names than files"))?.path = path;
                    file += 1;
                } else {
                    folders.push((self.half(at)? & 0xFFF, path));
                    at += 2;
                }
            }
        }
        Ok(())
    }

    fn damaged(&self, offset: usize, what: &'static str) -> ArchiveError {
        let format = match self.container {
            Container::U8 => "U8",
            Container::Rarc => "RARC",
            Container::Sarc => "SARC",
            Container::Narc => "NARC",
        };
        ArchiveError::Damaged { format, offset, what }
    }

    pub fn word(&self, at: usize) -> Result<usize> {
        self.bytes.size(at).ok_or(self.damaged(at, "the data ends before this field"))
    }

    fn half(&self, at: usize) -> Result<usize> {
        self.bytes.u16(at).map(usize::from).ok_or(self.damaged(at, "the data ends before this field"))
    }

    /// The `len` bytes at `start`. `field` is the offset at which `start` was read, for errors.
    fn slice(&self, field: usize, start: usize, len: usize) -> Result<&'a [u8]> {
        self.bytes.slice(start, len).ok_or(self.damaged(field, "this leads past the end of the data"))
    }

    /// The byte range of a table of `count` records. `field` is the offset of that count, for errors.
    fn table(&self, field: usize, start: usize, count: usize, record_size: usize) -> Result<Range<usize>> {
        let table = self.slice(field, start, count.saturating_mul(record_size))?;
        if count > MAX_MEMBERS { Err(ArchiveError::TooManyMembers) } else { Ok(start..start + table.len()) }
    }

    /// The file of `size` bytes whose offset, counted from `base`, is at `entry`. It has no name yet.
    fn file(&self, entry: usize, base: usize, size: usize) -> Result<Member<'a>> {
        let offset = self.word(entry)?;
        // Tools give an empty file any offset.
        let data = if size == 0 { &[] } else { self.slice(entry, base.saturating_add(offset), size)? };
        Ok(Member { path: String::new(), hash: None, data, entry, offset, base })
    }

    /// The file whose start and end, counted from `base`, are at `field`.
    fn file_between(&self, field: usize, base: usize) -> Result<Member<'a>> {
        let start = self.word(field)?;
        let end = self.word(field + 4)?;
        let size = end.checked_sub(start).ok_or(self.damaged(field, "a file ends before it starts"))?;
        self.file(field, base, size)
    }

    /// The name at `start`, up to its zero byte.
    fn name(&self, field: usize, start: usize) -> Result<&'a [u8]> {
        let rest = self.bytes.data.get(start..).unwrap_or_default();
        let length = rest.iter().take(MAX_PATH + 1).position(|&byte| byte == 0);
        Ok(&rest[..length.ok_or(self.damaged(field, "this leads to a name with no end"))?])
    }

    fn join(&self, field: usize, folder: &str, name: &[u8]) -> Result<String> {
        let name = text::name(name).replace(char::is_control, "?");
        let parts = [folder].into_iter().chain(name.split('/')).filter(|part| !matches!(*part, "" | "."));
        let path = parts.collect::<Vec<_>>().join("/");
        if path.len() > MAX_PATH { Err(self.damaged(field, "a path is too long")) } else { Ok(path) }
    }
}
