//! Turns the JSON that `eventlog dump --json` prints back into an event's bytes.
//!
//! The conversion follows the event's shape, as the printing does. The event's own `Deserialize` cannot be
//! used, because it may expect different JSON: it reads an IP address from a string, for example, and
//! cannot read a map whose keys are structs.

use core::fmt::{self, Formatter};
use core::str::FromStr;

use serde::de::{self, DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::de::StrRead;
use serde_json::value::RawValue;

use crate::encoding::limits::Limits;
use crate::schema::shape::{Member, Shape, Types};

/// Parses `json`, in the form that `eventlog` prints, as a value of `shape`. Returns the value's postcard
/// bytes.
pub fn to_bytes(
    json: &str,
    shape: &Shape,
    types: &Types,
    limits: Limits,
) -> serde_json::Result<Vec<u8>> {
    let mut reader = json_reader(json);
    let mut bytes = Vec::new();
    let shape = types.resolve(shape);
    let levels = limits.levels_of_shapes();
    PrintedValueReader { shape, types, levels, bytes: &mut bytes }.deserialize(&mut reader)?;
    reader.end().map(|()| bytes)
}

fn json_reader(json: &str) -> serde_json::Deserializer<StrRead<'_>> {
    let mut reader = serde_json::Deserializer::from_str(json);
    // `PrintedValueReader` limits the depth itself. serde_json's limit would refuse values that are within
    // `Limits::depth`, since it counts a map's entry and a variant as extra levels.
    reader.disable_recursion_limit();
    reader
}

/// The JSON `{"Some": ..}`, which is printed where the payload alone could be mistaken for `None`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExplicitSome<'a> {
    #[serde(rename = "Some", borrow)]
    payload: &'a RawValue,
}

/// Reads one JSON value of the given `shape`, and appends its postcard encoding to `bytes`.
struct PrintedValueReader<'a> {
    shape: &'a Shape,
    types: &'a Types,
    /// How many more levels of nesting are allowed.
    levels: usize,
    bytes: &'a mut Vec<u8>,
}

impl PrintedValueReader<'_> {
    fn child<'b>(&'b mut self, shape: &'b Shape) -> PrintedValueReader<'b> {
        let (types, levels) = (self.types, self.levels - 1);
        PrintedValueReader { shape: types.resolve(shape), types, levels, bytes: self.bytes }
    }

    fn write<E: Error>(&mut self, value: impl Serialize) -> Result<(), E> {
        *self.bytes =
            postcard::to_extend(&value, core::mem::take(self.bytes)).map_err(E::custom)?;
        Ok(())
    }

    /// Writes a sequence or a map: its number of items, and then the items. Each call of `next` reads and
    /// writes one item, or returns `None` at the end.
    fn counted<E: Error>(
        mut self,
        mut next: impl FnMut(&mut Self) -> Result<Option<()>, E>,
    ) -> Result<(), E> {
        let (start, mut count) = (self.bytes.len(), 0_usize);
        while next(&mut self)?.is_some() {
            count += 1;
        }
        // The count is known only now, so append it, and rotate it to the front of the items.
        let end = self.bytes.len();
        self.write(count)?;
        self.bytes[start..].rotate_left(end - start);
        Ok(())
    }

    /// Reads a struct's fields, which JSON may have in any order, and writes them in the order of `fields`.
    fn fields<'de, A: MapAccess<'de>>(self, fields: &[Member], mut map: A) -> Result<(), A::Error> {
        let mut values = vec![None; fields.len()];
        while let Some(name) = map.next_key::<String>()? {
            let is_unread_match = |&at: &usize| values[at].is_none() && fields[at].is_called(&name);
            let Some(at) = (0..fields.len()).find(is_unread_match) else {
                let has =
                    if fields.iter().any(|it| it.is_called(&name)) { "a second" } else { "no" };
                return Err(Error::custom(format_args!("it has {has} field `{name}`")));
            };
            let mut field_reader =
                PrintedValueReader { bytes: values[at].insert(Vec::new()), ..self };
            map.next_value_seed(field_reader.child(&fields[at].shape))?;
        }
        for (Member { name, .. }, value) in fields.iter().zip(values) {
            let missing = || Error::custom(format_args!("missing field `{name}`"));
            self.bytes.extend(value.ok_or_else(missing)?);
        }
        Ok(())
    }

    /// Writes the index of the variant called `name`, and returns the shape of that variant's payload.
    fn variant<'a, E: Error>(
        &mut self,
        variants: &'a [Member],
        name: &str,
    ) -> Result<&'a Shape, E> {
        let unknown = || E::custom(format_args!("unknown variant `{name}`"));
        let index = variants.iter().position(|it| it.is_called(name)).ok_or_else(unknown)?;
        self.write(index)?;
        Ok(&variants[index].shape)
    }
}

impl<'de> DeserializeSeed<'de> for PrintedValueReader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        if self.levels == 0 {
            return Err(Error::custom("it is over the `depth` limit"));
        }
        match self.shape {
            Shape::Bool => self.write(bool::deserialize(input)?),
            Shape::U8 => self.write(u8::deserialize(input)?),
            Shape::U16 => self.write(u16::deserialize(input)?),
            Shape::U32 => self.write(u32::deserialize(input)?),
            Shape::U64 => self.write(u64::deserialize(input)?),
            Shape::U128 => self.write(u128::deserialize(input)?),
            Shape::I8 => self.write(i8::deserialize(input)?),
            Shape::I16 => self.write(i16::deserialize(input)?),
            Shape::I32 => self.write(i32::deserialize(input)?),
            Shape::I64 => self.write(i64::deserialize(input)?),
            Shape::I128 => self.write(i128::deserialize(input)?),
            Shape::F32 => self.write(float::<f32, _>(input)?),
            Shape::F64 => self.write(float::<f64, _>(input)?),
            Shape::Char => self.write(char::deserialize(input)?),
            Shape::String => self.write(String::deserialize(input)?),
            Shape::Bytes => self.write(Vec::<u8>::deserialize(input)?),
            Shape::Unit | Shape::Type(_) => <()>::deserialize(input),
            Shape::Option(_) => input.deserialize_option(self),
            Shape::Seq(_) | Shape::Map(_) | Shape::Tuple(_) | Shape::Struct(_) | Shape::Enum(_) => {
                input.deserialize_any(self)
            }
        }
    }
}

/// Reads a float from a JSON number, or from one of the strings `"NaN"`, `"inf"` and `"-inf"`. It parses
/// the raw text, since `serde_json` would read an `f32` as an `f64` first, and so round it twice.
fn float<'de, F: FromStr + Into<f64> + Copy, D: Deserializer<'de>>(
    input: D,
) -> Result<F, D::Error> {
    let number = match <&RawValue>::deserialize(input)?.get() {
        word @ (r#""NaN""# | r#""inf""# | r#""-inf""#) => word.trim_matches('"').parse().ok(),
        digits => digits.parse().ok().filter(|&number: &F| number.into().is_finite()),
    };
    number.ok_or_else(|| Error::custom(r#"expected a float in range, "NaN", "inf" or "-inf""#))
}

impl<'de> Visitor<'de> for PrintedValueReader<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.shape)
    }

    fn visit_none<E: Error>(mut self) -> Result<(), E> {
        self.write(false)
    }

    fn visit_some<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        let Shape::Option(inner) = self.shape else {
            return Err(Error::invalid_type(de::Unexpected::Option, &self));
        };
        self.write(true)?;
        let payload = self.child(inner);
        if !matches!(payload.shape, Shape::Unit | Shape::Option(_)) {
            return payload.deserialize(input);
        }
        // A plain `null` means the outer `None`, so `Some(None)` and `Some(())` are printed as
        // `{"Some": null}`. Remove that wrapper if it is there.
        let text = <&RawValue>::deserialize(input)?;
        let explicit = text.get().starts_with('{').then(|| serde_json::from_str(text.get()));
        let text = explicit.and_then(Result::ok).map_or(text, |ExplicitSome { payload }| payload);
        payload.deserialize(&mut json_reader(text.get())).map_err(Error::custom)
    }

    fn visit_str<E: Error>(mut self, name: &str) -> Result<(), E> {
        let Shape::Enum(variants) = self.shape else {
            return Err(E::invalid_type(de::Unexpected::Str(name), &self));
        };
        match self.types.resolve(self.variant(variants, name)?) {
            Shape::Unit => Ok(()),
            _ => Err(E::custom(format_args!("the variant `{name}` has a payload"))),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> Result<(), A::Error> {
        match self.shape {
            Shape::Seq(element) => self.counted(|this| seq.next_element_seed(this.child(element))),
            Shape::Map(entry) => {
                let pair = Shape::Tuple(entry.to_vec());
                self.counted(|this| {
                    seq.next_element_seed(PrintedValueReader {
                        shape: &pair,
                        bytes: this.bytes,
                        ..*this
                    })
                })
            }
            Shape::Tuple(members) => members.iter().enumerate().try_for_each(|(len, member)| {
                let read = seq.next_element_seed(self.child(member))?;
                read.ok_or_else(|| Error::invalid_length(len, &self))
            }),
            _ => Err(Error::invalid_type(de::Unexpected::Seq, &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        match self.shape {
            Shape::Struct(fields) => self.fields(fields, map),
            Shape::Map(entry) => self.counted(|this| {
                let key = map.next_key_seed(this.child(&entry[0]))?;
                key.map(|()| map.next_value_seed(this.child(&entry[1]))).transpose()
            }),
            Shape::Enum(variants) => {
                let not_one = || Error::custom("expected one variant");
                let payload =
                    self.variant(variants, &map.next_key::<String>()?.ok_or_else(not_one)?)?;
                map.next_value_seed(self.child(payload))?;
                map.next_key::<IgnoredAny>()?.map_or(Ok(()), |_| Err(not_one()))
            }
            _ => Err(Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}
