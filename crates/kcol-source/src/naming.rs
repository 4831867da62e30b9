//! Chooses a part's attribute among all its names: group, material, further groups, object and parent nodes.

use kcol_format::flags::{Embedded, Flag, FlagFile, Match, is_colour_material};
use kcol_format::named::{NamedPart, NamedTriangles};

use crate::Prefer;

/// Which of a part's names one is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Group,
    Material,
    /// One word of the group's name, since OBJ's `g` can list several groups.
    Word,
    Parent,
}

/// How strong a [`Claim`] is, from the strongest to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    WholeEntry,
    CutEntry,
    ParentEntry,
    Pattern,
    WordEntry,
    CatchAll,
    MaterialNumber,
    GroupNumber,
    ParentPattern,
    ParentNumber,
    ColourMaterial,
}

/// The attribute that one name asks for.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub name: &'a str,
    pub flag: Flag,
    /// How the flag file matched the name, or `None` if the number is in the name.
    pub entry: Option<Match>,
    pub is_wii: bool,
    role: Role,
    rank: Rank,
}

impl Claim<'_> {
    pub fn rule(&self) -> &'static str {
        match (self.entry, self.role) {
            (Some(_), Role::Material) => "flag file, by material",
            (Some(_), _) => "flag file, by group",
            (None, Role::Material) => "material's name",
            (None, _) => "group's name",
        }
    }

    pub fn is_material(&self) -> bool {
        self.role == Role::Material
    }

    fn is_pattern(&self) -> bool {
        matches!(self.entry, Some(Match::Pattern | Match::Inside | Match::Any))
    }
}

/// The claim that wins, and the strongest that disagrees with it.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    pub winner: Claim<'a>,
    pub loser: Option<Claim<'a>>,
}

pub(crate) struct Chooser<'a> {
    flags: Option<&'a FlagFile>,
    prefer: Option<Prefer>,
    is_named_by_material: bool,
    /// For each parent, the choice among it and the parents around it.
    inherited: Vec<Option<Choice<'a>>>,
}

impl<'a> Chooser<'a> {
    pub fn new(model: &'a NamedTriangles, flags: Option<&'a FlagFile>, prefer: Option<Prefer>) -> Self {
        let mut chooser =
            Self { flags, prefer, is_named_by_material: model.is_named_by_material, inherited: Vec::new() };
        for parent in &model.parents {
            let mut claims = chooser.claims(&parent.name, Role::Parent);
            claims.extend(chooser.inherited(parent.parent));
            chooser.inherited.push(chooser.choose_among(claims));
        }
        chooser
    }

    /// The choice for `part`, or `None` if none of its names has an attribute.
    pub fn choose(&self, part: &'a NamedPart) -> Option<Choice<'a>> {
        let mut claims = Vec::new();
        // An empty name matches no entry. The exception is a part with neither name, which `*` can match.
        if !part.group.is_empty() {
            claims.extend(self.claims(&part.group, Role::Group));
        }
        if !part.material.is_empty() || part.group.is_empty() {
            claims.extend(self.claims(&part.material, Role::Material));
        }
        claims.extend(part.group.split_whitespace().skip(1).flat_map(|word| self.claims(word, Role::Word)));
        claims.extend(self.inherited(part.parent));
        // `*` is for the faces that no other entry names.
        if claims.iter().any(|claim| claim.rank == Rank::ParentPattern) {
            claims.retain(|claim| claim.rank != Rank::CatchAll);
        }
        self.choose_among(claims)
    }

    fn choose_among(&self, mut claims: Vec<Claim<'a>>) -> Option<Choice<'a>> {
        // The sort is stable, so of equal claims the one that was added first wins.
        claims.sort_by_key(|claim| {
            let is_passed_over = self.is_named_by_material && claim.is_pattern() && !claim.is_material();
            (!self.is_preferred(claim), claim.rank, is_passed_over)
        });

        let (&winner, others) = claims.split_first()?;
        let disagrees = |other: &&Claim<'_>| {
            // A pattern is meant to give way to a whole name, and `*` to anything. But wkclt reads only one of a face's
            // names, so there a pattern for that name beats an entry for any other.
            let is_outranked = other.is_pattern() && winner.rank <= Rank::ParentEntry;
            let wins_in_wkclt = self.nearness_to_wkclt(other) > self.nearness_to_wkclt(&winner);
            let gives_way = other.entry == Some(Match::Any) || (is_outranked && !wins_in_wkclt);
            let is_settled = self.is_preferred(&winner) && !self.is_preferred(other);
            other.flag != winner.flag && !gives_way && !is_settled
        };
        Some(Choice { winner, loser: others.iter().find(disagrees).copied() })
    }

    /// How likely a claim's name is to be the one that wkclt reads. An OBJ's `g` is a parent if an `o` follows it.
    fn nearness_to_wkclt(&self, claim: &Claim<'_>) -> u8 {
        match claim.role {
            Role::Material if self.is_named_by_material => 3,
            Role::Group => 2,
            Role::Parent => 1,
            Role::Material | Role::Word => 0,
        }
    }

    fn is_preferred(&self, claim: &Claim<'_>) -> bool {
        claim.rank != Rank::CatchAll
            && self.prefer == Some(if claim.is_material() { Prefer::Material } else { Prefer::Group })
    }

    fn inherited(&self, parent: Option<u32>) -> impl Iterator<Item = Claim<'a>> {
        let choice = parent.and_then(|parent| self.inherited[parent as usize]);
        choice.into_iter().flat_map(|choice| [Some(choice.winner), choice.loser]).flatten()
    }

    /// The flag file's entry for `name`, and the numbers in it unless that entry is meant to replace them.
    fn claims(&self, name: &'a str, role: Role) -> Vec<Claim<'a>> {
        let entry = self.flags.and_then(|flags| flags.find(name)).and_then(|(flag, how)| {
            Some(Claim { name, flag, entry: Some(how), is_wii: true, role, rank: entry_rank(role, how)? })
        });
        let mut claims = Vec::from_iter(entry);
        if entry.is_some_and(|entry| entry.rank != Rank::CatchAll) {
            return claims;
        }
        let rank = match role {
            Role::Material if is_colour_material(name) => Rank::ColourMaterial,
            Role::Material => Rank::MaterialNumber,
            Role::Group | Role::Word => Rank::GroupNumber,
            Role::Parent => Rank::ParentNumber,
        };
        let numbers = Embedded::all_in(name, self.flags.map(|flags| flags.suffixes).unwrap_or_default());
        claims.extend(numbers.map(|Embedded { attribute, is_wii }| Claim {
            name,
            flag: Flag::Attribute(attribute),
            entry: None,
            is_wii,
            role,
            rank,
        }));
        claims
    }
}

/// The rank of an entry, or `None` if such an entry does not apply to such a name.
fn entry_rank(role: Role, how: Match) -> Option<Rank> {
    match (role, how) {
        (Role::Group | Role::Material, Match::Whole) => Some(Rank::WholeEntry),
        (Role::Group | Role::Material, Match::Cut) => Some(Rank::CutEntry),
        (Role::Group | Role::Material, Match::Pattern | Match::Inside) => Some(Rank::Pattern),
        (Role::Group | Role::Material, Match::Any) => Some(Rank::CatchAll),
        (Role::Word, Match::Whole) => Some(Rank::WordEntry),
        (Role::Parent, Match::Whole | Match::Cut) => Some(Rank::ParentEntry),
        (Role::Parent, Match::Pattern | Match::Inside) => Some(Rank::ParentPattern),
        (Role::Word, _) | (Role::Parent, Match::Any) => None,
    }
}
