//! Where in the user's code a send or a read stands. Without the feature `trace`, that is nothing.

use core::hash::{Hash, Hasher};
#[cfg(feature = "trace")]
use core::panic::Location;

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Origin {
    #[cfg(feature = "trace")]
    pub(crate) location: Option<&'static Location<'static>>,
}

#[doc(hidden)]
impl Origin {
    /// That of an event that was deserialized.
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

/// The trace never shows in a comparison or a hash.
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

/// An event that waits in a buffer is the bare event, so a whole buffer can move into its queue.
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

    /// An event that waits in a buffer.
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
