//! Typed, double-buffered events for games and simulations that run their own loop.
//!
//! [`events!`] generates a plain struct with one queue for each type of event. It costs what a
//! hand-written struct of `Vec`s costs, and an event that is not in the list does not compile.
//!
//! ```
//! use event_core::prelude::*;
//!
//! #[derive(Event)]
//! struct Damage { amount: u32 }
//! #[derive(Event)]
//! struct PlayerDied;
//!
//! events!(pub struct GameEvents<Damage, PlayerDied>);
//!
//! fn combat(inbox: &impl Reads<Damage>, outbox: &mut impl Sends<PlayerDied>) {
//!     for damage in inbox.read::<Damage>() {
//!         if damage.amount > 99 {
//!             outbox.send(PlayerDied);
//!         }
//!     }
//! }
//!
//! let mut events = GameEvents::new();
//! events.send(Damage { amount: 100 });
//! events.swap_buffers();
//! let (inbox, mut outbox) = events.split();
//! combat(&inbox, &mut outbox);
//! assert_eq!(events.player_died.pending_len(), 1);
//! ```
//!
//! An event is *pending* from its send to the next `swap_buffers`, and *readable* from there to
//! the swap after. A *frame* is the time between two swaps.
//!
//! # Features
//!
//! Features only add, and none puts a bound on an event that compiled without it.
//!
//! | feature | adds |
//! |---|---|
//! | none | `no_std` with no allocator: the macros, [`RingQueue`], [`EventReader`], [`Edits`], [`Log`] |
//! | `alloc` | `EventQueue`, `HistoryQueue`, `CoalescingQueue`, `Timers`, `Intervals`, `EventIndex`, `Deferred`, `EffectGate` |
//! | `std` (default) | `Mailbox` |
//! | `serde` | `Serialize` and `Deserialize` for queues, readers and timers; works without `std` |
//! | `rayon` | `Workers` |
//! | `trace` | `Trace`; reads then change a registry, so a `const` can no longer borrow one, but a `static` can |
//! | `schema` | `Schema`, compatibility reports, packets (`Codec`), `Checksum`, `save` |
//! | `record` | `Recorder`, `Replay`, `FlightRecorder`, `inspect` |

#![cfg_attr(not(feature = "std"), no_std)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod access;
#[cfg(feature = "schema")]
mod catalog;
mod delivery;
#[cfg(feature = "schema")]
mod encoding;
mod event;
#[cfg(feature = "schema")]
mod packet;
mod printable;
mod queue;
#[cfg(feature = "record")]
mod record;
mod registry;
#[cfg(feature = "schema")]
mod schema;
#[cfg(feature = "alloc")]
mod threads;

pub use access::{
    Adapter, EditEvents, Edits, EventSink, EventSource, ReadEvents, Readable, Reads, SendEvents,
    Sends,
};
pub use delivery::*;
pub use event::Event;
pub use event_derive::Event;
pub use queue::{DrainableQueue, DropNewest, DropOldest, Overflow, Queue, RingQueue};
#[cfg(feature = "record")]
pub use record::*;
pub use registry::{
    CloneRegistry, EventOf, FeedbackLoop, Inbox, InboxMut, Includes, Log, Outbox, QueueStats,
    QueueView, QueueVisitor, Registry, Stats, StatsIter, VisitQueues,
};
#[cfg(feature = "schema")]
pub use {
    catalog::{SerdeRegistry, assert_schema_file},
    encoding::{CodecError, CodecErrorKind, Limits},
    packet::*,
    schema::{Change, Changes, Schema, SchemaError},
};
#[cfg(feature = "alloc")]
pub use {
    queue::{Coalesce, CoalescingQueue, EventQueue, HistoryQueue},
    threads::*,
};

#[cfg(feature = "trace")]
pub use registry::{Trace, UnreadCount};

/// What most games need: `use event_core::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "alloc")]
    pub use crate::{Coalesce, Deferred, EventQueue, SystemBuffer, Timers};
    pub use crate::{
        Event, EventReader, Inbox, Outbox, ReadEvents, Reads, SendEvents, Sends, events,
    };
}

/// For the macros, which pin this crate's exact version. Not public API.
#[doc(hidden)]
pub mod __private {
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
    pub use crate::registry::slots::{Family, Fronts, Halves, Writers};
    pub use crate::registry::tree::{Node, split_tree};
    pub use crate::registry::walk::{NodeOf, VisitAll, Walk};

    /// Short names for the code that is generated for each entry, which shadow none of the user's.
    pub mod names {
        pub use core::option::Option::{None as __None, Some as __Some};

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
        pub type __QueueOf<E> = <E as crate::Event>::Queue;
    }

    /// For tests that feed the dynamic decoder a bare block.
    #[cfg(feature = "record")]
    pub mod inspect {
        pub use crate::packet::blocks::Block;
        pub use crate::record::value::ValueReader;
    }
}
