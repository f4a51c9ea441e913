//! The items that generated code refers to. They are not public API: the macros and this crate are always
//! used at exactly the same version.

pub use event_derive::{Registry, declare_registry};
pub use heapless::Vec as InlineVec;

pub use crate::event::{
    Migrated, MigratesFrom, Original, Stored, Transient, WithPrevious, same_name,
};
pub use crate::queue::{Origin, View, Writer};
pub use crate::registry::routing::event_of::{buffer, buffer_mut, writer};
pub use crate::registry::routing::layout::RegistryLayout;
pub use crate::registry::routing::slots::{Editors, Fresh, FromEditor, ReadHalves, Writers};
pub use crate::registry::routing::tree::split_tree;
pub use crate::registry::routing::walk::{All, VisitAll, Walk};

#[cfg(feature = "serde")]
pub use {
    crate::migration::{MigratesOnRead, ReadPrevious},
    crate::saving::snapshot::group::{DeserializeGroup, SerializeGroup},
    crate::saving::snapshot::named::{DeserializeIn, SerializeIn},
    serde::{Deserializer, Serializer},
};

/// Short names for use in the code that `events!` generates for each entry. They start with `__` so that
/// they do not shadow any of the user's names.
pub mod names {
    pub use crate::event::{Event as __Event, Stored as __Stored, Transient as __Transient};
    pub use crate::queue::Queue as __Queue;
    pub use crate::registry::group::{Group as __Group, Includes as __Includes};
    pub use crate::registry::routing::checked::{Checked as __Checked, IfValid as __IfValid};
    pub use crate::registry::routing::event_of::EventOf as __EventOf;
    pub use crate::registry::routing::listing::{
        DebugOf as __DebugOf, LacksDebug as _, Listing as __Listing, Written as __Written,
    };
    pub use crate::registry::routing::path::{
        Child0 as __Child0, Child1 as __Child1, Child2 as __Child2, Child3 as __Child3,
        Child4 as __Child4, Child5 as __Child5, Child6 as __Child6, Child7 as __Child7,
        Here as __Here, Path as __Path, Root as __Root,
    };
    pub use crate::registry::routing::slots::Family as __Family;
    pub use crate::registry::routing::tree::{Leaf as __Leaf, Tree as __Tree};

    /// Provides an empty queue `Q` as the constant `VALUE`. The unused parameter `T` keeps the constant
    /// generic, so that rustc's lints do not spend build time evaluating it for every queue.
    pub struct __Empty<Q, T>(core::marker::PhantomData<(Q, T)>);
    impl<Q: __Queue, T> __Empty<Q, T> {
        pub const VALUE: Q = Q::__EMPTY;
    }
}
