//! What went wrong, where, and what the user can do about it.

use std::fmt;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to open or report a profile. Its `Display` text is meant for the user: it names the
/// file, the place in it and what to do.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    /// What failed because of it.
    context: Option<String>,
    file: Option<String>,
    place: Option<Place>,
    defect: Defect,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Line(u64),
    Byte(u64),
}

/// The page turns this ending of a message into a link.
const SEE_FORMATS: &str = "For the list of formats, run callscope formats.";

#[derive(Debug, thiserror::Error)]
pub(crate) enum Defect {
    #[error("the file is empty. Check that the profiler finished and that the copy is complete.")]
    Empty,
    #[error("the folder is empty.")]
    EmptyFolder,
    #[error("callscope.json is damaged: {0}. Mend it, or publish into a new folder.")]
    DamagedList(String),
    #[error("The work was interrupted.")]
    Interrupted,
    #[error(
        "the file is cut short. Copy it again, or check that the program that wrote it finished."
    )]
    Truncated,
    #[error("{0}. The file is damaged: copy it again, or write it again with the profiler.")]
    Damaged(String),
    #[error(
        "{0}. The file is damaged, or has a pre-release layout from 2022. Copy it again, or \
         run a current hpcprof on the measurements."
    )]
    BadLayout(String),
    #[error(
        "this is version {found} of the format, and Callscope reads {known}. Use a newer \
         Callscope, or write the data in a version that it reads."
    )]
    Version { found: String, known: &'static str },
    #[error("it is sound JSON, but not laid out as a profile that Callscope knows: {0}.")]
    OtherJson(String),
    #[error("this is not a profile that Callscope knows. {SEE_FORMATS}")]
    UnknownFormat,
    #[error("it is no profile that Callscope knows.")]
    Stray,
    /// Why a file that came with a folder is not read, though it could be.
    #[error("{0}")]
    Unproven(&'static str),
    #[error("there is no profile in it. {SEE_FORMATS}")]
    NoProfile,
    #[error("the text is not UTF-8. Save it as UTF-8, with iconv for example, and open that.")]
    NotUtf8,
    #[error(
        "{0} is missing beside it. An HPCToolkit database needs both meta.db and profile.db: open \
         the whole folder."
    )]
    MissingSibling(&'static str),
    #[error("it is larger than the limit of {0} MiB for such a file.")]
    TooLarge(u64),
    #[error("it has {count} {what}, and Callscope's limit is {limit}.")]
    TooMany { count: usize, limit: usize, what: &'static str },
    #[error("{0}")]
    PastLimit(String),
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("{0}")]
    Request(String),
    #[error("{0}")]
    Io(std::io::Error),
}

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such file, folder or address.
    NotFound,
    /// A disk or a host failed or refused, or a file changed while it was in use.
    Io,
    /// The input holds no profile that Callscope knows.
    UnknownFormat,
    /// The format is known, but this version or variant of it is not read.
    Unsupported,
    /// A profile is empty, cut short, damaged, or lacks one of its files.
    Damaged,
    /// The input is past one of the stated limits.
    TooLarge,
    /// An option, a formula, a pattern or a link has a fault, or doesn't suit the profile.
    InvalidRequest,
    /// The work was ended by an [`Interrupt`](crate::Interrupt).
    Interrupted,
}

impl Error {
    /// What sort of failure it is. The text may change between releases, and this doesn't.
    pub fn kind(&self) -> ErrorKind {
        use Defect::*;
        match &self.0.defect {
            Io(error) if error.kind() == std::io::ErrorKind::NotFound => ErrorKind::NotFound,
            Io(error) if error.kind() == std::io::ErrorKind::FileTooLarge => ErrorKind::TooLarge,
            Io(_) => ErrorKind::Io,
            OtherJson(_) | UnknownFormat | Stray | Unproven(_) | NoProfile | EmptyFolder => {
                ErrorKind::UnknownFormat
            }
            Version { .. } | Unsupported(_) | NotUtf8 => ErrorKind::Unsupported,
            Empty | Truncated | Damaged(_) | DamagedList(_) | BadLayout(_) | MissingSibling(_) => {
                ErrorKind::Damaged
            }
            TooLarge(_) | TooMany { .. } | PastLimit(_) => ErrorKind::TooLarge,
            Request(_) => ErrorKind::InvalidRequest,
            Interrupted => ErrorKind::Interrupted,
        }
    }

    /// The same failure, as one of `file`.
    pub(crate) fn of(mut self, file: &str) -> Self {
        self.0.file = Some(file.to_owned());
        self
    }

    pub(crate) fn within(mut self, context: String) -> Self {
        self.0.context = Some(context);
        self
    }

    /// Whether the reader of standard output has gone. The failure of a named file has a context.
    pub(crate) fn is_broken_pipe(&self) -> bool {
        self.0.context.is_none()
            && matches!(&self.0.defect, Defect::Io(error) if error.kind() == std::io::ErrorKind::BrokenPipe)
    }

    pub(crate) fn in_file(file: &str, defect: Defect) -> Self {
        Self(Box::new(Details { context: None, file: Some(file.to_owned()), place: None, defect }))
    }

    /// A fault in what the user asked for, not in a file.
    pub(crate) fn request(message: impl Into<String>) -> Self {
        Defect::Request(message.into()).into()
    }

    /// Whether the error says what to do with a kind of file that is recognised, but not supported.
    pub(crate) fn is_advice(&self) -> bool {
        matches!(self.0.defect, Defect::Unsupported(_))
    }

    pub(crate) fn is_unproven(&self) -> bool {
        matches!(self.0.defect, Defect::Unproven(_))
    }

    pub(crate) fn is_unknown_format(&self) -> bool {
        matches!(self.0.defect, Defect::UnknownFormat)
    }

    /// Whether the host could not hand over the file's bytes.
    pub(crate) fn is_unreadable(&self) -> bool {
        matches!(self.0.defect, Defect::Io(_))
    }

    pub(crate) fn is_other_json(&self) -> bool {
        matches!(self.0.defect, Defect::OtherJson(_))
    }

    pub(crate) fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }
}

/// Notices for files that were left out. Of many, only the first are named.
pub(crate) fn skipped(failures: &[Error]) -> Vec<String> {
    const MOST_NAMED: usize = 20;
    let more = (failures.len() > MOST_NAMED)
        .then(|| format!("{} more files were skipped.", failures.len() - MOST_NAMED));
    failures.iter().take(MOST_NAMED).map(|error| format!("Skipped {error}")).chain(more).collect()
}

impl From<Defect> for Error {
    fn from(defect: Defect) -> Self {
        Self(Box::new(Details { context: None, file: None, place: None, defect }))
    }
}

impl From<std::io::Error> for Defect {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::Truncated,
            std::io::ErrorKind::InvalidInput | std::io::ErrorKind::InvalidData => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Io(error),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { context, file, place, defect } = &*self.0;
        context.iter().try_for_each(|context| write!(f, "{context}: "))?;
        match (file, place) {
            (None, _) => write!(f, "{defect}"),
            (Some(file), None) => write!(f, "{file}: {defect}"),
            (Some(file), Some(Place::Line(line))) => write!(f, "{file}, line {line}: {defect}"),
            (Some(file), Some(Place::Byte(byte))) => write!(f, "{file}, byte {byte}: {defect}"),
        }
    }
}

impl std::error::Error for Error {}
