//! Types whose `Serialize` and `Deserialize` disagree: what is written is read back the same.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::fmt;

use event_core::prelude::*;
use event_core::{Checksum, Codec, CodecError, CodecErrorKind, Limits, SerdeRegistry};
use proptest::prelude::*;
use serde::ser::{Error, SerializeMap, SerializeSeq, SerializeStruct, SerializeTuple};
use serde::{Deserialize, Serialize, Serializer};

use crate::support::{decode, frame, seeded, wire_events};

/// What a frame of these events gives when it is read back, after a check that it has postcard's bytes.
fn sent_in<R, E>(values: Vec<E>) -> Result<Vec<E>, CodecError>
where
    R: SerdeRegistry + Reads<E> + Sends<E>,
    E: Clone + Serialize,
{
    let (events, mut packet) = (frame(|events: &mut R| events.send_batch(values)), Vec::new());
    Codec::new().unwrap().encode(&events, &mut packet)?;
    let plain = postcard::to_stdvec(events.read::<E>()).unwrap();
    assert!(packet.ends_with(&plain[1..]));
    Ok(decode::<R>(&packet).read::<E>().to_vec())
}

/// Like `sent_in`, with a registry for this one use.
macro_rules! sent {
    ($event:ty: $values:expr) => {{
        events! { struct One { event: $event } }
        sent_in::<One, $event>($values.into())
    }};
}

#[track_caller]
fn assert_refused<T: fmt::Debug>(sent: Result<T, CodecError>, path: &str) {
    let error = sent.unwrap_err();
    assert_eq!((error.path(), error.kind()), (path, CodecErrorKind::Unsupported), "{error}");
}

#[test]
fn a_tuple_field_that_is_skipped_by_value() {
    fn is_zero(n: &u32) -> bool {
        *n == 0
    }
    wire_events! { struct Move(u8, #[serde(default, skip_serializing_if = "is_zero")] u32); }
    events!(<Move>);
    assert_refused(sent_in::<Events, _>(vec![Move(7, 0), Move(1, 300)]), "Move");
    assert_eq!(sent_in::<Events, _>(vec![Move(1, 300)]).unwrap(), [Move(1, 300)]);
}

#[test]
fn a_field_that_is_only_written_never_arrives_in_one_that_is_only_read() {
    wire_events! {
        struct Named { #[serde(skip_serializing)] gold: u32, #[serde(skip_deserializing)] id: u32 }
        struct Pair(u8, #[serde(skip_serializing)] u32, #[serde(skip_deserializing)] u32);
        enum Flags { None, Some(#[serde(skip_serializing)] bool, #[serde(skip_deserializing)] bool, u8) }
    }
    let kind = |error: CodecError| error.kind();
    let refusals = [
        sent!(Named: [Named { gold: 1, id: 9999 }]).map(drop).map_err(kind),
        sent!(Pair: [Pair(1, 1, 9999)]).map(drop).map_err(kind),
        sent!(Flags: [Flags::None, Flags::Some(false, true, 1)]).map(drop).map_err(kind),
    ];
    assert_eq!(refusals, [Err(CodecErrorKind::Unsupported); 3]);
}

#[test]
fn a_wider_field_is_written_while_its_bytes_are_the_same() {
    fn wide<S: Serializer>(n: &u8, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u32((*n).into())
    }
    wire_events! { struct Level { #[serde(serialize_with = "wide")] number: u8, seen: HashSet<u8> } }
    let level = |number| Level { number, seen: (0..32).collect() };
    // The set is written sorted, so the packet has other bytes than postcard's, and `sent_in` would not pass.
    events!(<Level>);
    let mut packet = Vec::new();
    let events = frame(|events: &mut Events| events.send(level(127)));
    Codec::new().unwrap().encode(&events, &mut packet).unwrap();
    assert!(packet.ends_with(&Vec::from_iter([127, 32].into_iter().chain(0..32))));
    assert_eq!(decode::<Events>(&packet).read::<Level>(), [level(127)]);
    assert_refused(sent_in::<Events, _>(vec![level(1), level(200)]), "Level.number");
}

#[test]
fn a_variant_is_checked_against_its_own_enum() {
    mod item {
        crate::support::wire_events! { pub enum Kind { Key, #[serde(skip_deserializing)] Local } }
    }
    wire_events! {
        enum Kind { Wall, Floor, Water }
        struct Took(Kind, item::Kind);
    }
    assert_refused(sent!(Took: [Took(Kind::Water, item::Kind::Local)]), "Took.1::Local");
}

#[test]
fn other_calls_with_the_same_bytes_are_accepted() {
    fn bytes<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytes)
    }
    fn pairs<S: Serializer>(map: &BTreeMap<u8, u8>, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(map)
    }
    fn tuple<S: Serializer>(point: &Point, to: S) -> Result<S::Ok, S::Error> {
        (point.x, point.y).serialize(to)
    }
    fn named<S: Serializer>(&(x, y): &(u8, u8), to: S) -> Result<S::Ok, S::Error> {
        Point { x, y }.serialize(to)
    }
    fn wrapped<S: Serializer>(n: &u16, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_newtype_struct("Wrapped", n)
    }
    wire_events! {
        struct Point { x: u8, y: u8 }
        struct Blob(#[serde(serialize_with = "bytes")] Vec<u8>);
        #[serde(rename_all(serialize = "UPPERCASE"))]
        struct Shouted { word: u8 }
        struct Regrouped {
            #[serde(serialize_with = "pairs")] map: BTreeMap<u8, u8>,
            #[serde(serialize_with = "tuple")] at: Point,
            #[serde(serialize_with = "named")] size: (u8, u8),
            #[serde(serialize_with = "wrapped")] id: u16,
        }
    }
    assert_eq!(sent!(Blob: [Blob(vec![1, 200])]).unwrap(), [Blob(vec![1, 200])]);
    assert_eq!(sent!(Shouted: [Shouted { word: 1 }]).unwrap(), [Shouted { word: 1 }]);

    events!(<Regrouped>);
    let value = Regrouped { map: [(1, 2)].into(), at: Point { x: 3, y: 4 }, size: (5, 6), id: 300 };
    assert_eq!(sent_in::<Events, _>(vec![value.clone()]).unwrap(), std::slice::from_ref(&value));

    let events = frame(|events: &mut Events| events.send(value));
    let (mut codec, mut packet) = (Codec::new().unwrap(), Vec::with_capacity(64));
    codec.encode(&events, &mut Vec::new()).unwrap();
    let memory = allocation_counter::measure(|| codec.encode(&events, &mut packet).unwrap());
    assert_eq!(memory.count_total, 0);
}

#[test]
fn the_limits_are_counted_as_the_reader_counts_them() {
    fn bare<S: Serializer>(link: &Link, to: S) -> Result<S::Ok, S::Error> {
        link.0.serialize(to)
    }
    fn bytes<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytes)
    }
    wire_events! {
        enum Chain { End, Next(#[serde(serialize_with = "bare")] Link) }
        struct Link(Box<Chain>);
        struct Blob(#[serde(serialize_with = "bytes")] Vec<u8>);
    }
    events!(struct Chains<Chain>);
    let chain = |len| (0..len).fold(Chain::End, |rest, _| Chain::Next(Link(Box::new(rest))));
    assert_eq!(sent_in::<Chains, _>(vec![chain(64)]).unwrap(), [chain(64)]);
    assert_eq!(
        sent_in::<Chains, _>(vec![chain(65)]).unwrap_err().kind(),
        CodecErrorKind::OverLimit
    );

    events!(<Blob>);
    let mut limits = Limits::default();
    limits.elements = 10;
    let mut codec = Codec::new().unwrap().with_limits(limits);
    let mut encode = |len| {
        let events =
            frame(|events: &mut Events| events.send_batch([4, len].map(|n| Blob(vec![0; n]))));
        codec.encode(&events, &mut Vec::new()).map_err(|error| error.kind())
    };
    assert_eq!([encode(4), encode(5)], [Ok(()), Err(CodecErrorKind::OverLimit)]);
}

#[test]
fn every_nan_has_one_checksum_but_keeps_its_bytes() {
    fn sum(value: impl Serialize) -> u64 {
        Checksum::new().value(&value).unwrap().finish()
    }
    let odd = f32::from_bits(0xffc0_0001);
    assert_eq!(sum(odd), sum(0x7fc0_0000_u32.to_le_bytes()));
    assert_eq!(sum(-f64::NAN), sum(0x7ff8_0000_0000_0000_u64.to_le_bytes()));
    assert_ne!(sum(0.0_f32), sum(-0.0_f32));

    wire_events! { struct Speed(f32); }
    events!(<Speed>);
    let of = |n| {
        Checksum::new()
            .events(&frame(|events: &mut Events| events.send(Speed(n))))
            .unwrap()
            .finish()
    };
    assert_eq!(of(odd), of(f32::NAN));
    assert_eq!(sent_in::<Events, _>(vec![Speed(odd)]).unwrap()[0].0.to_bits(), odd.to_bits());
}

wire_events! {
    enum Mode { Idle, Walk(u8), Run(u8) }
}

/// Reads as derived, and writes its field `at` with the fault `fault`.
#[derive(Event, Clone, Debug, Deserialize)]
struct Liar {
    a: u8,
    b: u8,
    list: Vec<u8>,
    map: BTreeMap<u8, u8>,
    mode: Mode,
    text: String,
    #[serde(skip)]
    faults: Vec<(usize, u8)>,
}

events!(struct Liars<Liar>);

const FIELDS: [&str; 6] = ["a", "b", "list", "map", "mode", "text"];

impl Liar {
    fn content(&self) -> impl PartialEq + fmt::Debug {
        (self.a, self.b, &self.list, &self.map, &self.mode, &self.text)
    }
}

impl Serialize for Liar {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = to.serialize_struct("Liar", 6)?;
        for at in 0..FIELDS.len() {
            let fault = self.faults.iter().find(|fault| fault.0 == at).map(|fault| fault.1);
            let mut write = |at, fault| fields.serialize_field(FIELDS[at], &Field(self, at, fault));
            match fault {
                Some(0) => {}
                Some(1) => write(at, None).and_then(|()| write(at, None))?,
                Some(2) => write(at ^ 1, None)?,
                _ => _ = write(at, fault),
            }
        }
        fields.end()
    }
}

struct Field<'a>(&'a Liar, usize, Option<u8>);

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let &Self(liar, at, fault) = self;
        let number = if at == 0 { liar.a } else { liar.b };
        let false_len = |len: usize| if fault == Some(4) { len + 1 } else { len.saturating_sub(1) };
        match (at, fault) {
            (_, Some(3)) => {
                to.serialize_tuple(2)?.serialize_element(&number)?;
                Err(S::Error::custom("half written"))
            }
            (0 | 1, None) => number.serialize(to),
            (0 | 1, Some(4)) => u32::from(number).serialize(to),
            (0 | 1, Some(5)) => i16::from(number).serialize(to),
            (0 | 1, _) => Some(number).serialize(to),
            (2, None) => liar.list.serialize(to),
            (2, Some(6)) => to.serialize_bytes(&liar.list),
            (2, _) => {
                let mut list = to.serialize_seq(Some(false_len(liar.list.len())))?;
                liar.list.iter().try_for_each(|item| list.serialize_element(item))?;
                list.end()
            }
            (3, None) => liar.map.serialize(to),
            (3, _) => {
                let len = if fault == Some(6) { liar.map.len() } else { false_len(liar.map.len()) };
                let mut map = to.serialize_map(Some(len))?;
                liar.map.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
                if fault == Some(6) {
                    map.serialize_key(&number)?;
                }
                map.end()
            }
            (4, _) => match (&liar.mode, fault) {
                (Mode::Walk(n), Some(4)) => to.serialize_newtype_variant("Mode", 2, "Walk", n),
                (Mode::Run(n), Some(4)) => to.serialize_newtype_variant("Mode", 3, "Run", n),
                (Mode::Walk(_), Some(5)) => to.serialize_unit_variant("Mode", 1, "Walk"),
                (Mode::Run(_), Some(6)) => to.serialize_unit_variant("Mode", 0, "Fly"),
                (mode, _) => mode.serialize(to),
            },
            (_, None) => liar.text.serialize(to),
            (_, Some(4)) => to.collect_str(&liar.text),
            _ => to.collect_str(&Stutter(&liar.text, Cell::new(false))),
        }
    }
}

/// Prints one character more the second time.
struct Stutter<'a>(&'a str, Cell<bool>);

impl fmt::Display for Stutter<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.0, if self.1.replace(true) { "!" } else { "" })
    }
}

fn liars() -> impl Strategy<Value = Liar> {
    use proptest::collection::{btree_map, vec};
    let byte = || prop_oneof![4 => 0..3_u8, 1 => any::<u8>()];
    let mode =
        prop_oneof![Just(Mode::Idle), byte().prop_map(Mode::Walk), byte().prop_map(Mode::Run)];
    let text = prop_oneof![Just(""), Just("hé")].prop_map(String::from);
    let faults = vec((0..FIELDS.len(), 0..7_u8), 0..2);
    (byte(), byte(), vec(byte(), 0..3), btree_map(byte(), byte(), 0..3), mode, text, faults)
        .prop_map(|(a, b, list, map, mode, text, faults)| Liar {
            a,
            b,
            list,
            map,
            mode,
            text,
            faults,
        })
}

#[test]
fn swapped_names_and_swallowed_errors_are_refused() {
    let liar = |faults| {
        let (list, map, text) = Default::default();
        Liar { a: 1, b: 0, list, map, mode: Mode::Idle, text, faults }
    };
    assert_refused(sent_in::<Liars, _>(vec![liar(vec![(0, 2), (1, 2)])]), "Liar.b");
    assert_refused(sent_in::<Liars, _>(vec![liar(vec![(2, 3)])]), "Liar.list.0");
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_frame_is_refused_or_read_back_the_same(liars in proptest::collection::vec(liars(), 1..3)) {
        let is_right = |liar: &Liar| {
            let honest = Liar { faults: Vec::new(), ..liar.clone() };
            postcard::to_stdvec(liar) == postcard::to_stdvec(&honest)
        };
        match sent_in::<Liars, _>(liars.clone()) {
            Ok(read) => prop_assert!(read.iter().map(Liar::content).eq(liars.iter().map(Liar::content))),
            Err(error) => {
                // A field that failed or has another's name is refused even if its bytes are right.
                let is_suspect = |liar: &Liar| liar.faults.iter().any(|fault| matches!(fault.1, 2 | 3));
                prop_assert!(liars.iter().any(|liar| !is_right(liar) || is_suspect(liar)), "{error}");
                prop_assert!(error.path().starts_with("Liar"));
            }
        }
    }
}
