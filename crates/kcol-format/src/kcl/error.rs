//! Why a KCL cannot be read or written.

use super::{Dialect, MAX_LISTED, MAX_PRISMS};

/// A fault in a KCL file, and where it is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("byte {offset:#x}: {fault}; {}", fault.cure())]
pub struct ReadError {
    /// The first byte of the field at fault.
    pub offset: usize,
    /// What is wrong there.
    pub fault: KclFault,
}

/// What can be wrong with a KCL file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum KclFault {
    #[error("the file is empty")]
    Empty,
    #[error("this is not the start of a KCL file")]
    Foreign,
    #[error("the file is in the {found} dialect, not {asked}")]
    OtherDialect { asked: Dialect, found: Dialect },
    #[error("neither the thickness nor the normals tell whether the dialect is {0} or {1}")]
    Ambiguous(Dialect, Dialect),
    #[error("the data ends inside a header")]
    Truncated,
    #[error("{what} would be at {target:#x}, but the data ends at {end:#x}")]
    PastTheEnd { what: &'static str, target: usize, end: usize },
    #[error("{what} would be at {target:#x}, which is inside what comes before")]
    OutOfOrder { what: &'static str, target: usize },
    #[error("the {what} is {value}")]
    BadNumber { what: &'static str, value: f32 },
    #[error("the file has no models")]
    NoModels,
    #[error("a model has {0} prisms, but its lists can name only {MAX_PRISMS}")]
    TooManyPrisms(usize),
    #[error("prism {prism} uses {table} {index}, but there are only {count}")]
    IndexOutOfRange { prism: usize, table: &'static str, index: u16, count: usize },
    #[error("the grid's mask {0:#010x} is not that of a power of two")]
    BadMask(u32),
    #[error("the grid's shift {0} is too large")]
    BadShift(u32),
    #[error("the grid has 2^{log2} root cubes, but the octree has room for only {max_keys} keys")]
    TooManyRoots { log2: u32, max_keys: usize },
    #[error("the octree loops: this key leads back to its own block")]
    Loop,
    #[error("the octree descends too far: this key leads to cubes smaller than one unit")]
    TooDeep,
    #[error("the octree's blocks of keys overlap")]
    OverlappingBlocks,
    #[error("this key leads to a list at the odd offset {0:#x}")]
    OddList(usize),
    #[error("the list that starts here has no end")]
    EndlessList,
    #[error("a list names prism {prism}, but there are only {count}")]
    ListedOutOfRange { prism: u16, count: usize },
    #[error("the octree's keys name more than {MAX_LISTED} list entries in all, which is the limit")]
    TooManyListed,
}

impl KclFault {
    pub(super) fn at(self, offset: usize) -> ReadError {
        ReadError { offset, fault: self }
    }

    fn cure(&self) -> &'static str {
        match self {
            Self::Empty | Self::Truncated | Self::PastTheEnd { .. } | Self::EndlessList => {
                "it may have been cut short, so copy it again or export it again from its model"
            }
            Self::Foreign => "give a KCL, an archive that holds one, an OBJ or a glTF",
            Self::OtherDialect { .. } => "leave out the dialect, or name the right one",
            Self::Ambiguous(..) => "name the dialect (--dialect)",
            _ => "export the file again from its model",
        }
    }
}

/// Why a [`Kcl`](super::Kcl) cannot be written in its dialect.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum WriteError {
    #[error(
        "{what} is {value}, but {dialect} holds only values under {limit}; scale the model down, or choose a dialect with floats"
    )]
    OutOfRange { dialect: Dialect, what: &'static str, value: f32, limit: f32 },
    #[error(
        "a thickness of {thickness} would make the {dialect} file read as {other}; choose a thickness nearer to {usual}"
    )]
    ReadsAsAnother { dialect: Dialect, other: Dialect, thickness: f32, usual: f32 },
    #[error(
        "a model has {count} {what}, but can hold only {limit}; simplify it, or choose switch or wiiu, which split it"
    )]
    TooMany { what: &'static str, count: usize, limit: usize },
    #[error("{dialect} cannot hold {count} models; build the file again for this dialect")]
    ModelCount { dialect: Dialect, count: usize },
    #[error("the file would be 2 GiB or more; simplify the model, or allow larger leaves")]
    TooLarge,
    #[error("the data is not a valid KCL: {0}")]
    Invalid(String),
}
