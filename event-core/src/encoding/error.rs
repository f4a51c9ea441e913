//! The error of encoding and decoding, and the steps that make up its path.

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
    /// The bytes are not a valid encoding of these events, or a type's own serde code refused a value.
    Invalid,
    /// The frame is over one of the [`Limits`](crate::Limits).
    OverLimit,
    /// A type uses a feature of serde that postcard's format cannot represent.
    Unsupported,
    /// Events of this frame were drained before it was encoded.
    Drained,
    /// An input was edited or consumed before its frame was recorded or verified.
    Edited,
    /// The game swapped the buffers of a registry that only its `Runner` may swap.
    Swapped,
    /// The packet comes from a build whose schema was not accepted, holds an event that this build lacks,
    /// or lacks the tag that identifies its schema.
    OtherSchema,
    /// The registry marks some events as `input`, and this event is not one of them.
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
    /// The element at a known index, shown as `[3]`.
    #[cfg(feature = "record")]
    Index(usize),
    /// The value of a map's entry, shown as the text of its key in brackets.
    #[cfg(feature = "runner")]
    Entry(&'a dyn Display),
    Key,
    /// A step into an option or a newtype, which adds nothing to the text of the path.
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
    /// Returns the step to the member at `position`: a field if `names` has a name for it, and otherwise
    /// a position in a tuple.
    pub fn member(names: &[&'a str], position: usize) -> Self {
        names.get(position).map_or(Self::Position(position), |name| Self::Field(name))
    }
}

impl CodecError {
    /// Returns the cause of the error.
    #[must_use]
    pub fn kind(&self) -> CodecErrorKind {
        self.0.kind
    }

    /// Returns the path to the value at fault, such as `Damage.source.kind`. The path is empty if no
    /// single event is at fault.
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

    /// Adds advice to an error about the `memory` or `depth` limit. Those two are measured on the types
    /// of the build that decodes, so they can refuse a frame that another build was allowed to write.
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

    /// Rewords an error about a limit for a save or saved events, where the limits apply to all the
    /// events together and not to one frame. Other errors are unchanged.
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

    /// Prepends `step` to the error's path. Paths are built from the inside out as an error propagates,
    /// so they cost nothing when there is no error.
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

    /// Rewords the error to say that it came from decoding a state that this build has just written.
    #[cfg(feature = "runner")]
    #[cold]
    pub(crate) fn on_reading_back(mut self) -> Self {
        self.0.message.insert_str(0, "it could not be read back: ");
        self
    }

    /// Turns a path such as `.world.time` into `world.time`. This is for a path that starts at a struct,
    /// and so has no event's name in front.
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
