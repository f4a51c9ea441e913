//! The keys of `#[event(..)]`, and the items on which each key is allowed.

/// The sort of item that an `#[event(..)]` attribute is on, which decides the keys that it may have.
#[derive(Clone, Copy)]
pub enum AttributeTarget {
    Event,
    Entry,
    GroupEntry,
    Registry,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Name,
    Transient,
    Input,
    Capacity,
    Overflow,
    History,
    Coalesce,
    Version,
    From,
    Samples,
    Crate,
    Prefix,
    Group,
}

impl Key {
    /// Returns the key's name, and an example of its correct use for error messages.
    pub fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Name => ("name", "`name = \"Damage\"`"),
            Self::Transient => ("transient", "`transient`, with no value"),
            Self::Input => ("input", "`input`, with no value"),
            Self::Capacity => {
                ("capacity", "`capacity = 16`, with a positive integer or a constant")
            }
            Self::Overflow => {
                ("overflow", "`overflow = \"drop_newest\"` or `overflow = \"drop_oldest\"`")
            }
            Self::History => ("history", "`history = 1024`, with a positive integer or a constant"),
            Self::Coalesce => ("coalesce", "`coalesce`, with no value"),
            Self::Version => ("version", "`version = 2`; the first version is 1"),
            Self::From => ("from", "`from = DamageV1`, with the type of the version before"),
            Self::Samples => ("samples", "`samples = my_samples`, with the path of a function"),
            Self::Crate => ("crate", "`crate = my_engine::events`, with the path of event-core"),
            Self::Prefix => ("prefix", "`prefix = \"net.\"`"),
            Self::Group => ("group", "`group`, with no value"),
        }
    }
}

impl AttributeTarget {
    pub fn keys(self) -> &'static [Key] {
        use Key::*;
        match self {
            Self::Event => &[
                Name, Transient, Input, Capacity, Overflow, History, Coalesce, Version, From,
                Samples, Crate,
            ],
            Self::Entry => &[Name, Transient, Input],
            Self::GroupEntry => &[Prefix, Transient, Input],
            Self::Registry => &[Group, Crate],
        }
    }

    /// Returns the part of an error message that lists the keys that are allowed on this item.
    pub fn allowed(self) -> String {
        let keys: Vec<_> =
            self.keys().iter().map(|key| format!("`{}`", key.spelling().0)).collect();
        let keys = keys.join(", ");
        match self {
            Self::Event => format!("`#[event(..)]` takes {keys}"),
            Self::Entry => format!("an entry takes {keys}; other keys go on the event's type"),
            Self::GroupEntry => {
                format!("a group's entry takes {keys}; other keys go on its events")
            }
            Self::Registry => {
                "a registry takes `group`; other keys go on an entry or on the event's type".into()
            }
        }
    }
}
