//! Replaces one file inside any layers of compression and archives, and checks each layer by unpacking it again.

use super::compression::{Scheme, Stream};
use super::listing::{Listing, Member};
use super::{ArchiveError, MAX_UNPACKED, MemberLocation, splice};

/// `data` with `contents` in place of the file that [`unpack`](super::unpack) found in it at `location`.
///
/// Every layer keeps its format, and every other file keeps its bytes, its name and its place in the order.
pub fn replace(data: &[u8], location: &MemberLocation, contents: &[u8]) -> Result<Vec<u8>, ArchiveError> {
    if contents.len() > MAX_UNPACKED {
        return Err(ArchiveError::TooLarge);
    }
    replace_within(data, &location.entries, contents)
}

fn replace_within(data: &[u8], entries: &[usize], contents: &[u8]) -> Result<Vec<u8>, ArchiveError> {
    if let Some(stream) = Stream::of(data) {
        let old = stream.decompress()?;
        let new = replace_within(&old, entries, contents)?;
        return if new == old { Ok(data.to_vec()) } else { recompress(&stream, &new) };
    }
    let (Some(listing), [entry, inner_entries @ ..]) = (Listing::of(data), entries) else {
        return Ok(contents.to_vec());
    };
    let mut members = listing.members()?;
    let index = members.iter().position(|member| member.entry == *entry).ok_or(ArchiveError::NotRepacked)?;
    let new = replace_within(members[index].data, inner_entries, contents)?;
    if new == members[index].data {
        return Ok(data.to_vec());
    }
    let archive = splice::replace_member(&listing, &members, index, &new)?;
    members[index].data = &new;
    check_members(&archive, &members)?;
    Ok(archive)
}

/// Compresses `data` as `old` was.
fn recompress(old: &Stream<'_>, data: &[u8]) -> Result<Vec<u8>, ArchiveError> {
    if data.len() > MAX_UNPACKED {
        return Err(ArchiveError::TooLarge);
    }
    if data.len() > old.scheme.max_size() {
        return Err(ArchiveError::TooLargeForLz10);
    }
    let mut packed = old.scheme.compress(data);
    let old_header = old.header();
    match old.scheme {
        // Switch games read the alignment of their buffer from the bytes after the size.
        Scheme::Yaz0 => {
            packed[..4].copy_from_slice(&old_header[..4]);
            packed[8..16].copy_from_slice(&old_header[8..]);
        }
        // This is the `LZ77` prefix, if there was one.
        Scheme::Lz10 => _ = packed.splice(..0, old_header[..old_header.len() - 4].iter().copied()),
    }
    // The games' own files are whole words.
    packed.resize(packed.len().next_multiple_of(4), 0);
    let unpacked = Stream::of(&packed).and_then(|stream| stream.decompress().ok());
    if unpacked.as_deref() == Some(data) { Ok(packed) } else { Err(ArchiveError::NotRepacked) }
}

/// Fails unless `archive` lists exactly the `expected` files.
fn check_members(archive: &[u8], expected: &[Member<'_>]) -> Result<(), ArchiveError> {
    // Files may share their data, so the archive's size does not bound the time that comparing them takes.
    if expected.iter().map(|member| member.data.len() as u64).sum::<u64>() > MAX_UNPACKED as u64 {
        return Err(ArchiveError::TooLarge);
    }
    let found = Listing::of(archive).and_then(|listing| listing.members().ok()).unwrap_or_default();
    let is_same = |(a, b): (&Member<'_>, &Member<'_>)| a.path == b.path && a.hash == b.hash && a.data == b.data;
    let all_same = found.len() == expected.len() && found.iter().zip(expected).all(is_same);
    if all_same { Ok(()) } else { Err(ArchiveError::NotRepacked) }
}
