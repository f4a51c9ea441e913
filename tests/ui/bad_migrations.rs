use event_core::prelude::*;

#[derive(Event)]
#[event(name = "Damage")]
struct V1;

#[derive(Event)]
#[event(name = "Damage", version = 3, from = V1)]
struct Gap;

#[derive(Event)]
#[event(name = "Damage", from = V1)]
struct NoRise;

#[derive(Event)]
#[event(version = 2, from = V1)]
struct OtherName;

#[derive(Event)]
#[event(name = "Damage", version = 2, from = V1)]
struct NoFrom;

impl From<V1> for Gap {
    fn from(_: V1) -> Self {
        Self
    }
}

impl From<V1> for OtherName {
    fn from(_: V1) -> Self {
        Self
    }
}

fn main() {}

//~ version 1 has no version before it; add `version = 2`, or one more than the old type's
//~ versions rise one at a time: version 3 migrates from version 2
//~ the old version has another name; give it `#[event(name = "OtherName")]`
