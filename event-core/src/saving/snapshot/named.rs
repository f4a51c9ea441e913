//! A queue in a registry is stored with its event's name and version. `events!` points serde's
//! derives here.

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

/// A queue of the registry `R` that can be written.
#[doc(hidden)]
pub trait SerializeIn<R> {
    fn serialize_in<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error>;
}

/// A queue of the registry `R` that can be read.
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

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Label<Name, Field> {
    name: Name,
    field: Field,
    version: u32,
}

/// Stands between a field and its group's prefix. No field can have it in its name.
const BEFORE_PREFIX: char = '@';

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

/// An event that is listed in `R`.
struct Listed<R>(PhantomData<R>);

impl<'de, R: RegistryLayout, E: EventOf<R> + Migrate> ExpectedEvent<'de, E> for Listed<R> {
    type Label = Label<OwnName<R, E>, OwnField<R, E>>;

    fn reader(label: Option<&Self::Label>) -> impl DeserializeSeed<'de, Value = E> + Clone {
        AtVersion::new(label.map(|label| label.version))
    }
}

// These check a string as it passes, since there may be no allocator to keep it in.
struct OwnName<R, E>(PhantomData<(R, E)>);
struct OwnField<R, E>(PhantomData<(R, E)>);

impl<'de, R: RegistryLayout, E: EventOf<R>> Deserialize<'de> for OwnName<R, E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let own = E::__LISTING.name;
        input.deserialize_str(CheckLabel { own, is_another: |name, own| name != own })?;
        Ok(Self(PhantomData))
    }
}

/// A field may be renamed. It is stored for events that share a name, such as `Hit<A>` and `Hit<B>`.
impl<'de, R: RegistryLayout, E: EventOf<R>> Deserialize<'de> for OwnField<R, E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_str(CheckLabel {
            own: E::__LISTING.field,
            is_another: is_other_field::<R>,
        })?;
        Ok(Self(PhantomData))
    }
}

fn is_other_field<R: RegistryLayout>(field: &str, own: &str) -> bool {
    struct FindField<'a>(&'a str, &'a mut bool);

    impl<R: RegistryLayout> VisitAll<R> for FindField<'_> {
        fn visit<E: EventOf<R>>(&mut self) {
            *self.1 |= E::__LISTING.field == self.0;
        }
    }

    let (field, prefix) = field.split_once(BEFORE_PREFIX).unwrap_or((field, ""));
    // A queue with no prefix may be from a release that stored none.
    if !prefix.is_empty() && current_prefix().is_some_and(|own| own != prefix) {
        return true;
    }
    let mut is_listed = false;
    if field != own {
        R::__visit_all(FindField(field, &mut is_listed));
    }
    is_listed
}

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
