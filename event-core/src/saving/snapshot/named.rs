//! Snapshots of a queue in a registry, which store a *label* with the events: the event's name, field and
//! version. The code that `events!` generates makes serde's derives call the traits of this file.

use core::fmt::{self, Formatter};
use core::marker::PhantomData;

use serde::de::{DeserializeOwned, DeserializeSeed, Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::group::current_prefix;
use super::lists::AtVersion;
use super::queue::{self, ExpectedEvent};
use crate::event::Event;
use crate::migration::Migrate;
use crate::printable::Printable;
use crate::queue::{Queue, Store};
use crate::registry::routing::event_of::EventOf;
use crate::registry::routing::layout::RegistryLayout;
use crate::registry::routing::walk::VisitAll;

/// Serializes a queue of the registry `R`, together with its event's name, field and version.
#[doc(hidden)]
pub trait SerializeIn<R> {
    fn serialize_in<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error>;
}

/// Deserializes a queue of the registry `R`. It checks the stored name and field, and migrates events of an
/// older version.
#[doc(hidden)]
pub trait DeserializeIn<R>: Sized {
    fn deserialize_in<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error>;
}

impl<R: RegistryLayout, Q: Queue<Event: EventOf<R> + Serialize>> SerializeIn<R> for Q {
    fn serialize_in<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let listing = Q::Event::__LISTING;
        let field = PrefixedField { field: listing.field, prefix: current_prefix().unwrap_or("") };
        let label = Label { name: listing.name, field, version: Q::Event::VERSION };
        queue::write(self.__buffer(), Some(label), output)
    }
}

impl<R: RegistryLayout, Q> DeserializeIn<R> for Q
where
    Q: Queue<Event: EventOf<R> + Migrate, __Store: Store<Listed: DeserializeOwned>>,
{
    fn deserialize_in<'de, D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        queue::read::<Q, Listed<R>, D>(input)
    }
}

/// Says which event a serialized queue holds, and at which version. The types of `name` and `field` differ
/// between writing and reading, since reading only checks the two strings and does not keep them.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Label<Name, Field> {
    name: Name,
    field: Field,
    version: u32,
}

/// Separates the name of a queue's field from the prefix of its group (a plugin's registry) in a snapshot, as
/// in `hit@physics`. No field's name can contain this character.
const BEFORE_PREFIX: char = '@';

/// Serializes as `field@prefix`, or as `field` alone if the prefix is empty.
struct PrefixedField {
    field: &'static str,
    prefix: &'static str,
}

impl Serialize for PrefixedField {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self { field, prefix: "" } => output.serialize_str(field),
            Self { field, prefix } => {
                output.collect_str(&format_args!("{field}{BEFORE_PREFIX}{prefix}"))
            }
        }
    }
}

/// The `ExpectedEvent` for a queue of the registry `R`. It checks the stored name and field against the
/// event's entry in `R`, and reads the events at the stored version.
struct Listed<R>(PhantomData<R>);

impl<'de, R: RegistryLayout, E: EventOf<R> + Migrate> ExpectedEvent<'de, E> for Listed<R> {
    type Label = Label<OwnName<R, E>, OwnField<R, E>>;

    fn reader(label: Option<&Self::Label>) -> impl DeserializeSeed<'de, Value = E> + Clone {
        AtVersion::new(label.map(|label| label.version))
    }
}

/// Deserializes the event name that is stored with a queue, and fails unless it is the name of `E` in `R`.
/// The string is checked and not kept, since there may be no allocator.
struct OwnName<R, E>(PhantomData<(R, E)>);

/// Deserializes the name of the registry field that is stored with a queue, and fails if it belongs to
/// another queue than that of `E` in `R`. The string is checked and not kept, since there may be no
/// allocator.
struct OwnField<R, E>(PhantomData<(R, E)>);

impl<'de, R: RegistryLayout, E: EventOf<R>> Deserialize<'de> for OwnName<R, E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let own = E::__LISTING.name;
        input.deserialize_str(CheckLabel { own, is_another: |name, own| name != own })?;
        Ok(Self(PhantomData))
    }
}

/// Accepts a stored field name that the registry does not have, so that a registry's field may be renamed.
/// The field name is stored in order to distinguish events that share a name, such as `Hit<A>` and `Hit<B>`.
impl<'de, R: RegistryLayout, E: EventOf<R>> Deserialize<'de> for OwnField<R, E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_str(CheckLabel {
            own: E::__LISTING.field,
            is_another: is_other_field::<R>,
        })?;
        Ok(Self(PhantomData))
    }
}

/// Returns whether `field`, a field name stored in a snapshot, belongs to another queue than the one in the
/// registry field `own`. It does if it has the prefix of another group (a plugin's registry), or if it is
/// another field of `R`.
fn is_other_field<R: RegistryLayout>(field: &str, own: &str) -> bool {
    struct FindField<'a>(&'a str, &'a mut bool);

    impl<R: RegistryLayout> VisitAll<R> for FindField<'_> {
        fn visit<E: EventOf<R>>(&mut self) {
            *self.1 |= E::__LISTING.field == self.0;
        }
    }

    let (field, prefix) = field.split_once(BEFORE_PREFIX).unwrap_or((field, ""));
    // Compare the prefixes only if one was stored: the snapshot may be from a release that stored no
    // prefixes.
    if !prefix.is_empty() && current_prefix().is_some_and(|own| own != prefix) {
        return true;
    }
    let mut is_listed = false;
    if field != own {
        R::__visit_all(FindField(field, &mut is_listed));
    }
    is_listed
}

/// A visitor that reads the event name or the field name that is stored with a queue, and fails if
/// `is_another(string, own)` says that it belongs to another queue.
struct CheckLabel {
    own: &'static str,
    is_another: fn(&str, &str) -> bool,
}

impl Visitor<'_> for CheckLabel {
    type Value = ();

    fn expecting(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "the name `{}`", self.own)
    }

    fn visit_str<E: Error>(self, found: &str) -> Result<(), E> {
        if !(self.is_another)(found, self.own) {
            return Ok(());
        }
        Err(E::custom(format_args!(
            "the snapshot has the queue of `{}` where this registry has `{}`; keep the order of the \
             entries, each group's `prefix`, and a renamed event's old name with `#[event(name = \"..\")]`",
            Printable(found),
            self.own
        )))
    }
}
