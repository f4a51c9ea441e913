//! The parts of generated code that depend on this crate's Cargo features. A `cfg` in generated code
//! would test the features of the user's crate, so each macro here is defined twice: with its feature and
//! without.

#[cfg(feature = "trace")]
#[doc(hidden)]
#[macro_export]
macro_rules! __located_methods {
    () => {
        $crate::__send_and_read_methods!(track_caller);
    };
}

#[cfg(not(feature = "trace"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __located_methods {
    () => {
        $crate::__send_and_read_methods!();
    };
}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($items:tt)*) => {};
}

#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __deferred_method {
    () => {
        /// Returns a new, empty buffer that events can be sent to while this registry is borrowed immutably.
        /// Its `apply` sends them to the registry later.
        #[inline]
        #[must_use]
        pub fn deferred(&self) -> $crate::Deferred<Self> {
            $crate::Deferred::new()
        }
    };
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __deferred_method {
    () => {};
}

#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __growable {
    ($($queue:tt)*) => { $crate::$($queue)* };
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __growable {
    ($($queue:tt)*) => {
        ::core::compile_error!(
            "this event's queue needs an allocator; make it a ring with `#[event(capacity = 16)]`, \
             or turn on the `alloc` feature of event-core"
        )
    };
}
