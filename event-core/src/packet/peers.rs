//! Keeps the builds whose packets a codec decodes, and decides which of their events a packet may hold.

use alloc::collections::BTreeMap;

use super::tag::Tag;
use crate::encoding::error::{CodecError, CodecErrorKind, Step};
use crate::frames::routes::{Route, Routes, find_routes};
use crate::schema::{Changes, Schema, SchemaError};

/// Which events a packet may hold.
#[derive(Clone, Copy)]
pub struct PacketPolicy {
    /// Whether a packet with an event that is not marked `input` is refused.
    pub takes_only_inputs: bool,
    /// Whether events that this build lacks are skipped, and not refused.
    pub skips_unknown: bool,
}

/// A build whose packets a codec decodes. `names` and `routes` have one item for each event of that build's
/// schema. An event's *route* says which of this build's events to decode it as.
pub struct AcceptedBuild {
    fingerprint: u64,
    names: Box<[String]>,
    pub routes: Box<Routes>,
    /// The accepted build's schema, if only its input events were matched to this build's. It is kept so that
    /// the other events can be matched too if `Codec::with_all_events` is called later.
    schema: Option<Schema>,
    /// The schema changes that keep this build from reading the accepted build's events other than inputs, if
    /// `Codec::with_all_events` led to a comparison that found any. They are shown in the error for a packet
    /// with such an event.
    obstacles: Option<Changes>,
}

pub struct Peers {
    pub own_tag: Tag,
    /// The accepted builds, including this build, by the tag that their packets start with.
    by_tag: BTreeMap<Tag, AcceptedBuild>,
}

impl Peers {
    pub fn new(own: &Schema) -> Self {
        let routes = own.events.iter().enumerate();
        let routes = routes.map(|(index, event)| Some(Route { index, version: event.version }));
        let peer = AcceptedBuild::new(own, routes.collect());
        let own_tag = Tag::of(peer.fingerprint);
        Self { own_tag, by_tag: [(own_tag, peer)].into() }
    }

    /// Accepts the packets of the build with the schema `other`, or fails if this build cannot read them.
    /// Only the events that `policy` allows in a packet are compared, so a server is free to change its
    /// other events.
    pub fn accept(
        &mut self,
        other: &Schema,
        own: &Schema,
        policy: PacketPolicy,
    ) -> Result<(), SchemaError> {
        let other_marks_inputs = other.marks_inputs();
        let can_come = |name: &str| match (own.event(name), other.event(name)) {
            _ if !policy.takes_only_inputs => true,
            (Some(known), _) => known.input,
            // This build lacks the event, so the other build's schema decides whether a packet may hold it:
            // yes if it is marked `input` there, or if that schema marks no inputs at all.
            (None, unknown) => !other_marks_inputs || unknown.is_some_and(|event| event.input),
        };
        let routes = find_routes(other, own, &can_come, policy.skips_unknown);
        let mut peer = AcceptedBuild::new(other, routes.map_err(SchemaError::Incompatible)?);
        peer.schema = policy.takes_only_inputs.then(|| other.clone());

        let tag = Tag::of(peer.fingerprint);
        match self.by_tag.get(&tag) {
            Some(taken) if taken.fingerprint != peer.fingerprint => {
                return Err(SchemaError::SameTag {
                    fingerprints: [peer.fingerprint, taken.fingerprint],
                });
            }
            _ if tag == self.own_tag => {}
            _ => _ = self.by_tag.insert(tag, peer),
        }
        Ok(())
    }

    /// If `policy` now allows all events in a packet, compares the schemas again for each build of which only
    /// the inputs were compared when it was accepted. If this build cannot read all events of such a build,
    /// it goes on decoding only that build's inputs.
    pub fn compare_again(&mut self, own: &Schema, policy: PacketPolicy) {
        if policy.takes_only_inputs {
            return;
        }
        for peer in self.by_tag.values_mut() {
            let Some(other) = &peer.schema else { continue };
            match find_routes(other, own, &|_| true, policy.skips_unknown) {
                Ok(routes) => *peer = AcceptedBuild::new(other, routes),
                Err(changes) => peer.obstacles = Some(changes),
            }
        }
    }

    /// Splits off the tag at the start of `packet`, which identifies the sender's schema. Returns the
    /// accepted build that has this tag, and the rest of the packet, which is the encoded frame.
    #[inline]
    pub fn open<'a>(&self, packet: &'a [u8]) -> Result<(&AcceptedBuild, &'a [u8]), CodecError> {
        let (tag, frame) = Tag::split(packet)?;
        Ok((self.by_tag.get(&tag).ok_or_else(|| tag.is_not(self.own_tag))?, frame))
    }
}

impl AcceptedBuild {
    fn new(schema: &Schema, routes: Box<Routes>) -> Self {
        let names = schema.events.iter().map(|event| event.name.clone()).collect();
        Self { fingerprint: schema.fingerprint(), names, routes, schema: None, obstacles: None }
    }

    /// Decides what to do with a packet's events of the type at `index` in this accepted build's schema.
    /// Returns which of this build's events to decode them as, or `None` if this build lacks the type and
    /// `policy` says to skip it. It fails if `policy` does not allow that event in a packet.
    #[inline]
    pub fn admit(
        &self,
        index: usize,
        own: &Schema,
        policy: PacketPolicy,
    ) -> Result<Option<Route>, CodecError> {
        let name = &self.names[index];
        match self.routes[index] {
            Some(route) if own.events[route.index].input || !policy.takes_only_inputs => {
                Ok(Some(route))
            }
            _ if own.event(name).is_some() => Err(match &self.obstacles {
                Some(changes) => unreadable(name, changes),
                None => not_an_input(name),
            }),
            _ if policy.skips_unknown => Ok(None),
            _ => Err(unknown(name)),
        }
    }
}

#[cold]
pub fn not_an_input(name: &str) -> CodecError {
    let message = "the registry marks its inputs, and this event is not one, so a packet may not hold \
                   it; encode a registry that holds only inputs, or to send or take every event, as \
                   for a spectator, call `Codec::with_all_events`";
    CodecError::new(CodecErrorKind::NotAnInput, message).within(Step::Event(name))
}

#[cold]
fn unreadable(name: &str, changes: &Changes) -> CodecError {
    let causes = Vec::from_iter(changes.iter().map(|it| format!("`{}`: {}", it.path(), it.kind)));
    let message = format!(
        "this build can read only the inputs of the build that sent it, because of these changes: {}",
        causes.join("; ")
    );
    CodecError::new(CodecErrorKind::OtherSchema, message).within(Step::Event(name))
}

#[cold]
fn unknown(name: &str) -> CodecError {
    let message = "this build has no such event; to pass over it, call `Codec::skipping_unknown`";
    CodecError::new(CodecErrorKind::OtherSchema, message).within(Step::Event(name))
}
