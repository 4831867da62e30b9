//! Chooses a file within an archive.

use rustc_hash::FxHashSet;

use super::listing::Member;
use crate::kcl::is_kcl;

/// What Mario Kart Wii and Mario Kart DS call a course's KCL.
const COURSE_NAMES: [&str; 2] = ["course.kcl", "course_collision.kcl"];

/// Gives every member a path of its own, so that each can be listed and asked for.
pub fn complete_paths(members: &mut [Member<'_>]) {
    let mut taken = FxHashSet::default();
    for (index, member) in members.iter_mut().enumerate() {
        if member.path.is_empty() {
            let stem = member.hash.map_or_else(|| index.to_string(), |hash| format!("{:08X}", hash.value));
            member.path = stem + if starts_as_kcl(member.data) { ".kcl" } else { ".bin" };
        }
        if !taken.insert(member.path.to_lowercase()) {
            member.path = format!("{index}/{}", member.path);
        }
    }
}

/// A KCL's first word is only a small number, so the second, the normals' offset, is checked too.
fn starts_as_kcl(data: &[u8]) -> bool {
    let Some(&second) = data.get(4..).and_then(<[u8]>::first_chunk) else { return false };
    let offsets = [u32::from_be_bytes(second), u32::from_le_bytes(second)];
    is_kcl(data) && offsets.iter().any(|&offset| (0x38..data.len()).contains(&(offset as usize)))
}

pub fn is_named_kcl(member: &Member<'_>) -> bool {
    member.path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("kcl"))
}

/// The course's KCL among `kcls`, by the first rule that matches exactly one. `archive_name` has no extension.
pub fn course<'m, 'a>(kcls: &[&'m Member<'a>], all: &[Member<'_>], archive_name: &str) -> Option<&'m Member<'a>> {
    let only = |is_wanted: &dyn Fn(&Member<'_>) -> bool| {
        let mut found = kcls.iter().copied().filter(|member| is_wanted(member));
        found.next().filter(|_| found.next().is_none())
    };
    let paths: FxHashSet<String> = all.iter().map(|member| member.path.to_lowercase()).collect();
    let hashes: FxHashSet<u32> = all.iter().filter_map(|member| Some(member.hash?.value)).collect();
    // Only a course has a KMP of the same name. The hash is a polynomial, so the KCL's hash gives the KMP's.
    let has_kmp = |member: &Member<'_>| {
        let kmp_hash = member.hash.map(|hash| hash.value.wrapping_sub(hash.of("kcl")).wrapping_add(hash.of("kmp")));
        paths.contains(&format!("{}.kmp", stem(&member.path).to_lowercase()))
            || kmp_hash.is_some_and(|hash| hashes.contains(&hash))
    };
    let letters = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let has_archive_name = |member: &Member<'_>| {
        letters(stem(file_name(&member.path))) == letters(archive_name)
            || has_hash_of(member, &format!("{archive_name}.kcl"))
    };

    only(&|_| true)
        .or_else(|| only(&|member| is_course_name(&member.path)))
        .or_else(|| only(&|member| is_course(&member.path)))
        .or_else(|| only(&has_kmp))
        .or_else(|| only(&has_archive_name))
}

/// Whether the file at `path` has the name that Mario Kart Wii or Mario Kart DS gives a whole course's KCL.
pub fn is_course(path: &str) -> bool {
    is_course_name(file_name(path))
}

fn is_course_name(name: &str) -> bool {
    COURSE_NAMES.iter().any(|course| course.eq_ignore_ascii_case(name))
}

/// The members that `wanted` may mean, each with what is left of `wanted` to look for inside it.
///
/// A whole path comes first. Failing that, the folders may be left out.
pub fn matching<'m, 'a, 'w>(members: &'m [Member<'a>], wanted: &'w str) -> Vec<(&'m Member<'a>, &'w str)> {
    let under = |path: &str| {
        let (start, rest) = wanted.split_at_checked(path.len())?;
        let inside = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
        start.eq_ignore_ascii_case(path).then_some(inside)
    };
    let by = |rest_after: &dyn Fn(&Member<'_>) -> Option<&'w str>| {
        members.iter().filter_map(|member| Some((member, rest_after(member)?))).collect::<Vec<_>>()
    };
    let whole = by(&|member| under(&member.path).or(has_hash_of(member, wanted).then_some("")));
    if whole.is_empty() { by(&|member| under(file_name(&member.path))) } else { whole }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn has_hash_of(member: &Member<'_>, name: &str) -> bool {
    member.hash.is_some_and(|hash| hash.value == hash.of(name))
}
