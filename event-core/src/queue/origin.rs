//! The line of the user's code that sent or read an event. Without the feature `trace`, nothing is
//! recorded.

use core::hash::{Hash, Hasher};
#[cfg(feature = "trace")]
use core::panic::Location;

/// The source location of a send or a read. Without the feature `trace`, this type is empty.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Origin {
    #[cfg(feature = "trace")]
    pub(crate) location: Option<&'static Location<'static>>,
}

#[doc(hidden)]
impl Origin {
    /// The origin of an event whose sender is not known, such as an event that was deserialized.
    #[cfg(any(feature = "trace", all(feature = "serde", feature = "alloc")))]
    pub(crate) const UNKNOWN: Self = Self {
        #[cfg(feature = "trace")]
        location: None,
    };

    #[inline(always)]
    #[cfg_attr(feature = "trace", track_caller)]
    pub fn caller() -> Self {
        Self {
            #[cfg(feature = "trace")]
            location: Some(Location::caller()),
        }
    }
}

/// All origins are equal and hash alike, so that the feature `trace` never affects a comparison or a
/// hash.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[cfg(feature = "alloc")]
pub use stamps::{Stamped, stamp, unstamp};

/// Without the feature `trace`, an event that waits in a buffer does not carry the line of code that sent it.
/// `Stamped<E>` is then just `E`, so a whole buffer can be moved into its queue at once.
#[cfg(all(feature = "alloc", not(feature = "trace")))]
mod stamps {
    use super::Origin;

    pub type Stamped<E> = E;

    #[inline]
    pub fn stamp<E>(event: E, _: Origin) -> E {
        event
    }

    #[inline]
    pub fn unstamp<E>(event: E) -> (E, Origin) {
        (event, Origin {})
    }
}

#[cfg(feature = "trace")]
mod stamps {
    use core::fmt::{self, Debug, Formatter};

    use super::Origin;

    /// An event together with the line of code that sent it, for an event that waits in a buffer before it
    /// reaches its queue.
    #[derive(Clone)]
    pub struct Stamped<E>(E, Origin);

    #[inline]
    pub fn stamp<E>(event: E, origin: Origin) -> Stamped<E> {
        Stamped(event, origin)
    }

    #[inline]
    pub fn unstamp<E>(Stamped(event, origin): Stamped<E>) -> (E, Origin) {
        (event, origin)
    }

    impl<E: Debug> Debug for Stamped<E> {
        fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
            self.0.fmt(formatter)
        }
    }
}
