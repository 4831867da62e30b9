//! Replaces one file in a U8, RARC, SARC or NARC archive.
//!
//! The new file takes the place of the old one and its padding, and all that follows is shifted as one block. So the
//! tables change only in their offsets and sizes, and bytes that kcol does not understand are kept.

use std::ops::Range;

use super::ArchiveError;
use super::listing::{Container, Listing, Member};
use crate::bytes::ByteWriter;

/// No game is known to need more than 8 KiB. An offset that is a multiple of more than this is so by chance.
const MAX_ALIGNMENT: usize = 64 << 10;

/// A part of the archive whose size is stored in a header.
struct Section {
    size_field: usize,
    range: Range<usize>,
}

/// Where the new file goes.
struct Slot {
    /// The bytes that are taken out: the old file unless they are shared, and the padding after it.
    old: Range<usize>,
    /// Where the new file starts.
    file_start: usize,
    /// Where the padding after the new file ends.
    new_end: usize,
    /// The sections around the slot, which change size with it.
    sections: Vec<Section>,
}

/// The archive with `contents` in place of `members[index]`. The caller must check the result, since the tables of a
/// damaged archive may lie among its files.
pub fn replace_member(
    listing: &Listing<'_>,
    members: &[Member<'_>],
    index: usize,
    contents: &[u8],
) -> Result<Vec<u8>, ArchiveError> {
    let data = listing.bytes.data;
    let slot = Slot::plan(listing, members, index, contents.len())?;
    let first_shifted = slot.old.end.min(slot.old.start + 1);
    let shifted = |position: usize| position.max(slot.old.end) - slot.old.end + slot.new_end;

    let mut out = ByteWriter { data: data.to_vec(), big_endian: listing.bytes.big_endian };
    let mut set = |field: usize, value: usize| {
        u32::try_from(value).map(|value| out.set_u32(field, value)).map_err(|_| ArchiveError::TooLarge)
    };
    for Section { size_field, range } in &slot.sections {
        set(*size_field, shifted(range.end) - range.start)?;
    }
    for (number, member) in members.iter().enumerate() {
        let (start, size) = match member.start() {
            _ if number == index => (slot.file_start, contents.len()),
            // An empty file may have any offset, even one within the slot or past the end.
            start if (first_shifted..=data.len()).contains(&start) => (shifted(start), member.data.len()),
            _ => continue,
        };
        let offset = start.checked_sub(member.base).ok_or(ArchiveError::NotRepacked)?;
        set(member.entry, offset)?;
        match listing.container {
            Container::U8 | Container::Rarc => set(member.entry + 4, size)?,
            Container::Sarc | Container::Narc => set(member.entry + 4, offset + size)?,
        }
    }

    let mut archive = out.data;
    let rest = archive.split_off(slot.old.end);
    archive.truncate(slot.old.start);
    archive.resize(slot.file_start, 0);
    archive.extend(contents);
    archive.resize(slot.new_end, 0);
    archive.extend(rest);
    Ok(archive)
}

impl Slot {
    fn plan(listing: &Listing<'_>, members: &[Member<'_>], index: usize, size: usize) -> Result<Self, ArchiveError> {
        let data = listing.bytes.data;
        let target = &members[index];
        let mut others: Vec<&Member<'_>> =
            members.iter().filter(|member| member.entry != target.entry && !member.data.is_empty()).collect();
        others.sort_by_key(|member| member.start());

        let freed = freed_bytes(target, &others, data.len());
        let mut sections = sections(listing)?;
        sections.retain(|section| section.range.start <= freed.start && freed.end <= section.range.end);
        let following = &others[others.partition_point(|member| member.start() < freed.end)..];

        let section_ends = sections.iter().map(|section| section.range.end);
        let limit = section_ends.chain(following.first().map(|member| member.start())).fold(data.len(), usize::min);
        let padding = data[freed.end..limit].iter().take_while(|byte| matches!(byte, 0 | 0xFF)).count();
        let old = freed.start..freed.end + padding;

        let min_alignment = min_alignment(listing.container);
        let alignment_of = |member: &Member<'_>| alignment(listing.container, member);
        let file_start = match (freed.is_empty(), target.data.is_empty()) {
            (false, _) => freed.start,
            (true, true) => next_congruent(freed.start, target.base, min_alignment),
            (true, false) => next_congruent(freed.start, target.start(), alignment_of(target)),
        };
        // A shift by a multiple of the largest alignment keeps every one.
        let step = following.iter().map(|member| alignment_of(member)).fold(min_alignment, usize::max);
        Ok(Self { new_end: next_congruent(file_start + size, old.end, step), old, file_start, sections })
    }
}

/// The bytes that only `target` uses. If it shares any, or has none, this is an empty range that splits no file.
///
/// `others` are in order of their starts.
fn freed_bytes(target: &Member<'_>, others: &[&Member<'_>], archive_size: usize) -> Range<usize> {
    if target.data.is_empty() {
        let end = others.iter().map(|member| member.end()).max().unwrap_or(archive_size);
        return end..end;
    }
    if !others.iter().any(|member| member.start() < target.end() && target.start() < member.end()) {
        return target.start()..target.end();
    }
    let extend = |end: usize, member: &&Member<'_>| if member.start() < end { end.max(member.end()) } else { end };
    let end = others.iter().fold(target.end(), extend);
    end..end
}

fn sections(listing: &Listing<'_>) -> Result<Vec<Section>, ArchiveError> {
    let section = |size_field: usize, start: usize| -> Result<Section, ArchiveError> {
        Ok(Section { size_field, range: start..start.saturating_add(listing.word(size_field)?) })
    };
    Ok(match listing.container {
        Container::U8 => Vec::new(),
        Container::Sarc => vec![section(8, 0)?],
        Container::Narc => {
            let files = listing.narc_chunks()?.1;
            vec![section(8, 0)?, section(files.saturating_add(4), files)?]
        }
        Container::Rarc => {
            let files = listing.word(0x0C)?.saturating_add(0x20);
            // The files that are loaded into main memory come first, then those for audio memory, then the rest.
            let main = section(0x14, files)?;
            let audio = section(0x18, main.range.end)?;
            let rest = section(0x1C, audio.range.end)?;
            let mut parts = vec![main, audio, rest];
            // An empty part would claim a file that is added at its border. If all are empty, the first takes it.
            if parts.iter().all(|part| part.range.is_empty()) {
                parts.truncate(1);
            } else {
                parts.retain(|part| !part.range.is_empty());
            }
            [section(4, 0)?, section(0x10, files)?].into_iter().chain(parts).collect()
        }
    })
}

fn min_alignment(container: Container) -> usize {
    match container {
        Container::U8 | Container::Rarc => 32,
        Container::Sarc | Container::Narc => 4,
    }
}

/// The alignment that `member` must keep. Only U8's rule is known, so in the others it is whatever the member has,
/// counted from the archive's start or from its data's.
fn alignment(container: Container, member: &Member<'_>) -> usize {
    let offsets = [member.start(), member.offset].into_iter().filter(|&offset| offset != 0);
    let own = offsets.map(|offset| 1 << offset.trailing_zeros()).max().unwrap_or(1);
    let max = if container == Container::U8 { min_alignment(container) } else { MAX_ALIGNMENT };
    own.clamp(min_alignment(container), max)
}

/// The first number from `from` upwards that equals `like` modulo `step`, which is a power of two.
fn next_congruent(from: usize, like: usize, step: usize) -> usize {
    from + like.wrapping_sub(from) % step
}
