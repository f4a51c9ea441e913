//! For the macros, which pin this crate's exact version. Not public API.

pub use event_derive::{Registry, declare_registry};

pub use crate::event::{
    Migrated, MigratesFrom, Original, Stored, Transient, WithPrevious, same_name,
};
pub use crate::queue::{Origin, View, Writer};
pub use crate::registry::entry::Listing;
pub use crate::registry::group::{Group, Itself, Mounted};
pub use crate::registry::path::Path;
pub use crate::registry::routing::{
    Follow, MakeSlot, RegistryLayout, read_mut, retain, view, writer,
};
pub use crate::registry::slots::{Family, Fronts, Halves, Wraps, Writers};
pub use crate::registry::tree::{Node, len_of, needs_drop_in, split_tree};
pub use crate::registry::walk::{NodeOf, VisitAll, Walk, make_slots};

#[cfg(feature = "serde")]
pub use {
    crate::snapshot::migration::{MigratesOnRead, ReadPrevious},
    crate::snapshot::named::{DeserializeIn, SerializeIn},
    serde::{Deserializer, Serializer},
};

/// Short names for the code that is generated for each entry, which shadow none of the user's.
pub mod names {
    pub use crate::event::{Stored as __Stored, Transient as __Transient};
    pub use crate::registry::checked::{Checked as __Checked, Reveal as __Reveal};
    pub use crate::registry::group::{
        Group as __Group, Mount as __Mount, Mounted as __Mounted, Nested as __Nested,
        Through as __Through,
    };
    pub use crate::registry::path::{
        Child0 as __Child0, Child1 as __Child1, Child2 as __Child2, Child3 as __Child3,
        Child4 as __Child4, Child5 as __Child5, Child6 as __Child6, Child7 as __Child7,
        Here as __Here,
    };
    pub use crate::registry::routing::Listed as __Listed;
    pub use crate::registry::tree::Leaf as __Leaf;
    pub use crate::{
        Event as __Event, EventOf as __EventOf, Includes as __Includes, Queue as __Queue,
    };

    pub struct __Empty<Q, T>(core::marker::PhantomData<(Q, T)>);
    impl<Q: crate::Queue, T> __Empty<Q, T> {
        pub const VALUE: Q = Q::__EMPTY;
    }
}

/// For tests that feed the dynamic decoder a bare block.
#[cfg(feature = "record")]
pub mod inspect {
    pub use crate::packet::blocks::Block;
    pub use crate::record::value::ValueReader;
}
