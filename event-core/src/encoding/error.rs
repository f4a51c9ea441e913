use core::fmt::{self, Display, Formatter};

use crate::printable::Printable;

pub type Result<T = ()> = core::result::Result<T, CodecError>;

/// Why events could not be encoded or decoded, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodecError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: CodecErrorKind,
    path: String,
    message: String,
    /// The field of `Limits` that was exceeded, and its value.
    limit: Option<(&'static str, usize)>,
}

/// The cause of a [`CodecError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CodecErrorKind {
    /// The bytes are not these events, or a type refused a value.
    Invalid,
    /// The frame is over one of the [`Limits`](crate::Limits).
    OverLimit,
    /// A type uses a part of serde that postcard cannot carry.
    Unsupported,
    /// Events of this frame were drained before it was encoded.
    Drained,
    /// An input was edited or consumed before its frame was recorded or verified.
    Edited,
    /// A registry that a `Runner` swaps was swapped by the game.
    Swapped,
    /// The packet is from a build whose schema was not accepted, has an event that this build lacks,
    /// or has no schema's tag.
    OtherSchema,
    /// The registry marks its inputs, and this event is not one.
    NotAnInput,
}

/// One step of a path such as `Damage.source::Trap.cells[]`.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Event(&'a str),
    Field(&'a str),
    Position(usize),
    Variant(&'a str),
    Element,
    #[cfg(feature = "record")]
    Index(usize),
    /// The value of a map, by the text of its key.
    #[cfg(feature = "runner")]
    Entry(&'a dyn Display),
    Key,
    /// Options and newtypes do not show in a path.
    Inside,
}

impl Display for Step<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Event(name) => f.write_str(name),
            Self::Field(name) => write!(f, ".{name}"),
            Self::Position(position) => write!(f, ".{position}"),
            Self::Variant(name) => write!(f, "::{name}"),
            Self::Element => f.write_str("[]"),
            #[cfg(feature = "record")]
            Self::Index(index) => write!(f, "[{index}]"),
            #[cfg(feature = "runner")]
            Self::Entry(key) => write!(f, "[{key}]"),
            Self::Key => f.write_str("[key]"),
            Self::Inside => Ok(()),
        }
    }
}

impl<'a> Step<'a> {
    /// The step to a member of a struct with these field names, or of a tuple.
    pub fn member(names: &[&'a str], position: usize) -> Self {
        names.get(position).map_or(Self::Position(position), |name| Self::Field(name))
    }
}

impl CodecError {
    /// The cause.
    #[must_use]
    pub fn kind(&self) -> CodecErrorKind {
        self.0.kind
    }

    /// The place, such as `Damage.source.kind`. It is empty if no one event is at fault.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.0.path
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    #[cold]
    pub(crate) fn new(kind: CodecErrorKind, message: impl Display) -> Self {
        Self(Box::new(Details {
            kind,
            path: String::new(),
            message: message.to_string(),
            limit: None,
        }))
    }

    #[cold]
    pub(crate) fn over_limit(name: &'static str, limit: usize) -> Self {
        let message = format!("the frame is over the `{name}` limit of {limit}");
        let mut error = Self::new(CodecErrorKind::OverLimit, message);
        error.0.limit = Some((name, limit));
        error
    }

    pub(crate) fn limit(&self) -> Option<&'static str> {
        self.0.limit.map(|(name, _)| name)
    }

    /// Two limits are measured on the reader's types, so they can refuse what another build wrote.
    #[cold]
    pub(crate) fn with_advice_on_limits(mut self) -> Self {
        self.0.message += match self.limit() {
            Some("memory") => {
                "; it counts the sizes of this build's types, so if a large variant or field was \
                 added since the frame was written, box it, or raise the limit with `with_limits`"
            }
            Some("depth") => {
                "; it counts the nesting of this build's types, so if a newtype or a struct was \
                 added to a recursive type since the frame was written, mark it \
                 `#[serde(transparent)]`, or raise the limit with `with_limits`"
            }
            _ => "",
        };
        self
    }

    /// The limits of a save hold for all of its events together, and not for one frame.
    #[cold]
    pub(crate) fn about_a_save(mut self) -> Self {
        if let Some((name, limit)) = self.0.limit {
            self.0.message = format!(
                "the save is over the `{name}` limit of {limit}; keep large or deeply nested data \
                 outside of events"
            );
        }
        self
    }

    #[cold]
    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(CodecErrorKind::Invalid, message)
    }

    #[cold]
    pub(crate) fn unsupported(message: impl Display) -> Self {
        Self::new(CodecErrorKind::Unsupported, message)
    }

    #[cold]
    pub(crate) fn self_describing() -> Self {
        Self::unsupported(
            "postcard cannot carry `untagged`, `tag`, `flatten` or other types that look at the \
             data to learn its shape; use a plain enum or a nested struct",
        )
    }

    /// Paths are built from the inside out, as an error returns, so success pays nothing for them.
    #[cold]
    pub(crate) fn within(mut self, step: Step<'_>) -> Self {
        self.0.path.insert_str(0, &step.to_string());
        self
    }

    #[cfg(feature = "runner")]
    #[cold]
    pub(crate) fn with_message(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    /// For a state that this build has just written.
    #[cfg(feature = "runner")]
    #[cold]
    pub(crate) fn on_reading_back(mut self) -> Self {
        self.0.message.insert_str(0, "it could not be read back: ");
        self
    }

    /// For a path that starts at a struct, and not at an event.
    #[cfg(feature = "runner")]
    #[cold]
    pub(crate) fn without_leading_dot(mut self) -> Self {
        self.0.path = self.0.path.trim_start_matches('.').to_owned();
        self
    }

    #[cold]
    pub(crate) fn postcard(error: postcard::Error) -> Self {
        use postcard::Error::*;
        Self::invalid(match error {
            DeserializeUnexpectedEnd => "the bytes end too soon",
            DeserializeBadVarint => "an integer is out of range",
            DeserializeBadBool => "a bool or the mark of an option is neither 0 nor 1",
            DeserializeBadChar => "a char is not one Unicode character",
            DeserializeBadUtf8 => "a string is not UTF-8",
            other => return Self::invalid(other),
        })
    }
}

impl Display for CodecError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.path().is_empty() {
            write!(f, "`{}`: ", Printable(self.path()))?;
        }
        Printable(self.message()).fmt(f)
    }
}

impl core::error::Error for CodecError {}

#[doc(hidden)]
impl serde::ser::Error for CodecError {
    fn custom<T: Display>(message: T) -> Self {
        Self::invalid(message)
    }
}

#[doc(hidden)]
impl serde::de::Error for CodecError {
    fn custom<T: Display>(message: T) -> Self {
        Self::invalid(message)
    }
}
