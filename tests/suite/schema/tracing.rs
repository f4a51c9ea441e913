use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;

use event_core::prelude::*;
use event_core::{Codec, CodecErrorKind, Schema, SchemaError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::support::{TAG, assert_contains, decode, encode, frame, wire_events};

/// The schema of one event, with its types written like `Name=struct{a:u8}`.
macro_rules! traced {
    ($event:ty) => {{
        events! { struct One { event: $event } }
        Schema::of::<One>().map(|schema| summary(&schema))
    }};
}
pub(super) use traced;

pub fn summary(schema: &Schema) -> String {
    fn show(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(show).collect::<Vec<_>>().join(","),
            Value::Object(object) => match (object.get("name"), object.iter().next().unwrap()) {
                (Some(name), _) => format!("{}:{}", show(name), show(&object["shape"])),
                (None, (key, inner)) if key == "type" => show(inner),
                (None, (key, inner)) => format!("{key}({})", show(inner)),
            },
            other => panic!("{other}"),
        }
    }
    let file: Value = serde_json::from_str(&schema.to_json()).unwrap();
    file["types"].as_array().unwrap().iter().map(show).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_refused(traced: Result<String, SchemaError>, path: &str, advice: &str) {
    let Err(SchemaError::Type(error)) = traced else { panic!("{traced:?}") };
    assert_eq!((error.path(), error.kind()), (path, CodecErrorKind::Unsupported), "{error}");
    assert_contains(error, advice);
}

#[test]
fn foreign_types_need_no_derive() {
    wire_events!(
        struct Spawn {
            at: glam::Vec3,
            pair: (hecs::Entity, hecs::Entity),
            id: uuid::Uuid,
            count: NonZeroU32,
            wide: (u128, i128),
            tags: HashMap<String, Option<char>>,
            address: std::net::IpAddr,
        }
    );
    assert_eq!(
        traced!(Spawn).unwrap(),
        format!(
            "IpAddr:enum(V4:tuple(u8,u8,u8,u8),V6:tuple({})) Spawn:struct(at:Vec3,pair:tuple(u64,u64),\
             id:bytes,count:u32,wide:tuple(u128,i128),tags:map(string,option(char)),address:IpAddr) \
             Vec3:tuple(f32,f32,f32)",
            ["u8"; 16].join(",")
        )
    );
}

#[test]
fn nested_and_recursive_enums() {
    wire_events! {
        enum Expr { Add(Box<Expr>, Box<Expr>), Block(Box<Statement>), Literal(Literal) }
        enum Statement { Nested(Box<Statement>), Eval { value: Expr } }
        enum Literal { List(Vec<Expr>), Flag(Option<Result<bool, List>>) }
        struct List(Option<Box<List>>);
    }
    assert_eq!(
        traced!(Statement).unwrap(),
        "Expr:enum(Add:tuple(Expr,Expr),Block:Statement,Literal:Literal) List:option(List) \
         Literal:enum(List:seq(Expr),Flag:option(Result)) Result:enum(Ok:bool,Err:List) \
         Statement:enum(Nested:Statement,Eval:struct(value:Expr))"
    );
}

#[test]
fn types_with_one_name_stay_apart() {
    mod other {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct Id(pub String);
    }
    wire_events! {
        struct Id<T>(T);
        struct Ids(Id<u8>, Id<i64>, other::Id, Id<u8>);
    }
    assert_eq!(traced!(Ids).unwrap(), "Id:u8 Id#2:i64 Id#3:string Ids:tuple(Id,Id#2,Id#3,Id)");
}

#[test]
fn serde_attributes_show_as_the_bytes_have_them() {
    wire_events! {
        struct Move {
            #[serde(skip)]
            cache: u64,
            #[serde(with = "postcard::fixint::le", rename = "ticks")]
            time: u16,
            #[serde(alias = "a_gait", alias = "z_gait")]
            gait: Gait,
        }
        enum Gait {
            #[serde(alias = "Amble")]
            Walk,
            Run(u8),
            #[serde(skip)]
            #[allow(dead_code)]
            Debug,
        }
    }
    assert_eq!(
        traced!(Move).unwrap(),
        "Gait:enum(Walk:unit,Run:u8) Move:struct(ticks:tuple(u8,u8),gait:Gait)"
    );
}

#[test]
fn aliases_never_show() {
    wire_events! {
        enum Open { #[serde(alias = "Hit")] Damage, Heal(u8), #[serde(other, alias = "Z")] Unknown }
        enum Nested { #[serde(alias = "Hit")] Damage, Heal { #[serde(alias = "hp")] amount: u8 } }
        enum Renamed { #[serde(rename(serialize = "a"))] A, #[serde(other)] B }
        enum Closed { A, #[serde(rename(serialize = "b"))] B }
        struct All(Option<Open>, Nested, Renamed, Closed);
    }
    assert_eq!(
        traced!(All).unwrap(),
        "All:tuple(option(Open),Nested,Renamed,Closed) Closed:enum(A:unit,B:unit) \
         Nested:enum(Damage:unit,Heal:struct(amount:u8)) \
         Open:enum(Damage:unit,Heal:u8,Unknown:unit) Renamed:enum(A:unit,B:unit)"
    );
}

#[test]
fn a_variant_that_could_not_be_read_back_is_not_written() {
    wire_events! {
        struct Order(Vec<Kind>);
        enum Kind { Move, #[serde(skip_deserializing)] Cheat }
    }
    events!(<Order>);

    let mut codec = Codec::new().unwrap();
    let mut encode = |kinds: &[Kind]| {
        codec.encode(&frame(|events: &mut Events| events.send(Order(kinds.to_vec()))), &mut vec![])
    };
    for _ in 0..2 {
        assert_eq!(encode(&[Kind::Move]), Ok(()));
        let error = encode(&[Kind::Move, Kind::Cheat]).unwrap_err();
        assert_eq!((error.path(), error.kind()), ("Order[]::Cheat", CodecErrorKind::Unsupported));
    }
}

#[test]
fn what_postcard_cannot_carry_is_an_error_with_its_path() {
    wire_events! {
        struct Outer<T> { first: u8, inner: Vec<T> }
        #[serde(untagged)]
        enum Untagged { A(u8), B(String) }
        #[serde(tag = "type")]
        enum Tagged { A { x: u8 } }
        #[serde(tag = "type", content = "value")]
        enum Adjacent { A(u8), B(String) }
        struct Flattened { #[serde(flatten)] rest: Outer<u8> }
        struct Sparse { #[serde(skip_serializing_if = "Option::is_none")] note: Option<u8> }
        enum Shifted { A, #[serde(skip)] #[allow(dead_code)] B, C, D }
        struct OneWay { a: u8, #[serde(skip_serializing)] b: u8 }
        struct Endless(Box<Endless>);
        enum Never { Again(Box<Never>) }
    }
    assert_refused(traced!(Outer<Untagged>), "Outer.inner[]", "`untagged`");
    assert_refused(traced!(Outer<Tagged>), "Outer.inner[]", "`tag`");
    assert_refused(traced!(Outer<Adjacent>), "Outer.inner[].type", "`tag`");
    assert_refused(traced!(Outer<Flattened>), "Outer.inner[][key]", "`flatten`");
    assert_refused(traced!(Outer<Sparse>), "Outer.inner[].note", "`skip_serializing_if`");
    assert_refused(traced!(Outer<Shifted>), "Outer.inner[]", "`skip` variants");
    assert_refused(traced!(Outer<OneWay>), "Outer.inner[].b", "`skip_serializing`");
    assert_refused(traced!(Endless), "Endless", "nests more than");
    assert_refused(traced!(Never), "Never", "only ones that contain it");
}

#[test]
fn a_type_with_from_and_no_into_is_named_and_not_the_field_after_it() {
    wire_events! {
        #[serde(from = "u8")]
        struct Distance(u8, u8);
        #[serde(from = "Raw")]
        struct Range { max: u8, cached: u8 }
        struct Raw { max: u8 }
        struct Attack<T> { reach: T, strength: u8 }
    }
    impl From<u8> for Distance {
        fn from(steps: u8) -> Self {
            Self(steps, steps)
        }
    }
    impl From<Raw> for Range {
        fn from(Raw { max }: Raw) -> Self {
            Self { max, cached: max }
        }
    }
    assert_refused(
        traced!(Attack<Attack<Distance>>),
        "Attack.reach.reach",
        "::Distance`; give `from`",
    );
    assert_refused(traced!(Attack<Range>), "Attack.reach", "::Range`; give `from`");
}

#[test]
fn a_skip_that_no_sample_reveals_is_caught_by_the_encoder() {
    fn is_seven(value: &u8) -> bool {
        *value == 7
    }
    wire_events!(
        struct Roll {
            #[serde(skip_serializing_if = "is_seven")]
            value: u8,
        }
    );
    events!(<Roll>);

    let events = frame(|events: &mut Events| events.send_batch([6, 7].map(|value| Roll { value })));
    let mut packet = vec![1, 2, 3];
    let error = Codec::new().unwrap().encode(&events, &mut packet).unwrap_err();
    assert_eq!(
        (error.path(), error.kind(), packet.len()),
        ("Roll.value", CodecErrorKind::Unsupported, 0)
    );
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
struct Email(String);

impl TryFrom<String> for Email {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.contains('@') { Ok(Self(text)) } else { Err("an address has an @") }
    }
}

#[test]
fn a_strict_type_takes_samples() {
    wire_events! {
        enum Login { Guest, User { email: Email } }
        #[event(samples = invites)]
        struct Invite { to: Email, mood: Option<Mood>, reply: Login }
        enum Mood { Glad, Sad(u8) }
    }
    fn invites() -> [Invite; 1] {
        let email = Email("a@b".into());
        [Invite { to: email.clone(), mood: None, reply: Login::User { email } }]
    }
    for advice in ["an address has an @", "samples = "] {
        assert_refused(traced!(Login), "Login::User.email", advice);
    }
    assert_eq!(
        traced!(Invite).unwrap(),
        "Invite:struct(to:string,mood:option(Mood),reply:Login) \
         Login:enum(Guest:unit,User:struct(email:string)) Mood:enum(Glad:unit,Sad:u8)"
    );
}

#[test]
fn two_events_with_one_name_are_an_error_that_names_both_fields() {
    wire_events!(
        struct Hit<T>(T);
    );
    events! { struct Clash { small: Hit<u8>, big: Hit<u64> } }
    events! { struct Named { small: Hit<u8>, #[event(name = "BigHit")] big: Hit<u64> } }

    assert_contains(
        Schema::of::<Clash>().unwrap_err(),
        "`small` and `big` both hold an event named `Hit`",
    );
    assert_contains(Schema::of::<Named>().unwrap().to_json(), "\"BigHit\"");
}

#[test]
fn transient_events_need_no_serde() {
    #[derive(Event)]
    #[event(transient)]
    struct Flash;
    #[derive(Event)]
    struct Foreign;
    wire_events!(
        struct Kept;
    );
    events!(struct With<Flash, #[event(transient)] Foreign, Kept>);
    events!(struct Without<Kept>);

    assert_eq!(Schema::of::<With>().unwrap().to_json(), Schema::of::<Without>().unwrap().to_json());
}

#[test]
fn an_entry_marked_as_input_is_recorded_even_if_its_type_is_transient() {
    wire_events!(
        #[event(transient)]
        struct Click;
    );
    events!(<#[event(input)] Click>);
    assert_contains(Schema::of::<Events>().unwrap().to_json(), "\"Click\"");
}

#[test]
fn the_payload_is_what_postcard_writes() {
    fn assert_postcard<T: Serialize + DeserializeOwned>(packet: &[u8], value: &T) {
        assert_eq!(packet[TAG + 4..], postcard::to_stdvec(value).unwrap());
    }
    wire_events! {
        struct All(i8, u16, i32, u64, i128, f32, f64, char, String, uuid::Uuid, Vec<Kind>, BTreeMap<u8, bool>);
        enum Kind { Unit, New(Option<u8>), Pair(u8, ()), Named { x: Option<u8> } }
    }
    events!(<All>);

    let kinds = vec![Kind::Unit, Kind::New(Some(3)), Kind::Pair(4, ()), Kind::Named { x: None }];
    let (id, flags) = (uuid::Uuid::max(), BTreeMap::from([(1, true)]));
    let all =
        All(-1, 300, -70_000, u64::MAX, i128::MIN, 0.5, -2.0, 'é', "ü".into(), id, kinds, flags);
    let packet = encode(&frame(|events: &mut Events| events.send(all.clone())));
    assert_postcard(&packet, &all);
    assert_eq!(decode::<Events>(&packet).read::<All>(), [all]);
}
