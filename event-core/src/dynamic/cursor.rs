//! Reads encoded values by their shapes, one token at a time.
//!
//! A token is one level of a value. For a `Vec<u32>`, the first token gives the length and the shape of
//! an element, and the caller then reads one more token for each element.

#![allow(missing_docs, clippy::missing_errors_doc, reason = "only the hidden `tools` exports it")]

use core::cell::Cell;

use serde::Deserialize;

use crate::encoding::error::CodecError;
use crate::schema::shape::{Member, Shape, Types};

/// A decoded value that contains no other values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar<'a> {
    Bool(bool),
    Unsigned(u128),
    Signed(i128),
    /// The bits of an `f32`. Every NaN is stored with the same bits, so that all NaNs are equal.
    F32(u32),
    F64(u64),
    Char(char),
    String(&'a str),
}

impl Scalar<'_> {
    #[inline]
    pub fn of_f32(value: f32) -> Self {
        Self::F32(if value.is_nan() { f32::NAN } else { value }.to_bits())
    }

    #[inline]
    pub fn of_f64(value: f64) -> Self {
        Self::F64(if value.is_nan() { f64::NAN } else { value }.to_bits())
    }
}

/// The start of an encoded value. If the value contains others, the token has their shapes, and the
/// caller reads them next.
#[derive(Clone, Copy)]
pub enum Token<'a> {
    Unit,
    Scalar(Scalar<'a>),
    Bytes(&'a [u8]),
    Option(Option<&'a Shape>),
    Seq(usize, &'a Shape),
    Map(usize, &'a [Shape; 2]),
    Tuple(&'a [Shape]),
    Struct(&'a [Member]),
    Variant(usize, &'a Member),
}

/// A reader of encoded values. It advances through `&self`, because `Display` and `Serialize` get only a
/// shared reference.
#[derive(Clone)]
pub struct Cursor<'a> {
    types: &'a Types,
    rest: Cell<&'a [u8]>,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(types: &'a Types, bytes: &'a [u8]) -> Self {
        Self { types, rest: Cell::new(bytes) }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest.get()
    }

    #[inline]
    pub fn resolve(&self, shape: &'a Shape) -> &'a Shape {
        // Most shapes are not references, and for those the call to `Types::resolve` would cost more than
        // decoding the value.
        if matches!(shape, Shape::Type(_)) { self.types.resolve(shape) } else { shape }
    }

    #[inline(always)]
    pub fn take<T: Deserialize<'a>>(&self) -> Result<T, CodecError> {
        let (value, rest) = postcard::take_from_bytes(self.rest()).map_err(CodecError::postcard)?;
        self.rest.set(rest);
        Ok(value)
    }

    /// Looks past any `Some`s that wrap the next value, and returns the first token of what is inside them.
    /// It does not advance the cursor.
    pub fn token_inside_options(&self, mut shape: &'a Shape) -> Result<Token<'a>, CodecError> {
        let ahead = self.clone();
        loop {
            match ahead.token(shape)? {
                Token::Option(Some(inner)) => shape = inner,
                token => return Ok(token),
            }
        }
    }

    /// Reads the start of the next value, which has this shape. It is always inlined, so that the
    /// compiler can merge the `match` here with the caller's `match` on the token.
    #[inline(always)]
    pub fn token(&self, shape: &'a Shape) -> Result<Token<'a>, CodecError> {
        Ok(Token::Scalar(match self.resolve(shape) {
            Shape::Bool => Scalar::Bool(self.take()?),
            Shape::U8 => Scalar::Unsigned(self.take::<u8>()?.into()),
            Shape::U16 => Scalar::Unsigned(self.take::<u16>()?.into()),
            Shape::U32 => Scalar::Unsigned(self.take::<u32>()?.into()),
            Shape::U64 => Scalar::Unsigned(self.take::<u64>()?.into()),
            Shape::U128 => Scalar::Unsigned(self.take()?),
            Shape::I8 => Scalar::Signed(self.take::<i8>()?.into()),
            Shape::I16 => Scalar::Signed(self.take::<i16>()?.into()),
            Shape::I32 => Scalar::Signed(self.take::<i32>()?.into()),
            Shape::I64 => Scalar::Signed(self.take::<i64>()?.into()),
            Shape::I128 => Scalar::Signed(self.take()?),
            Shape::F32 => Scalar::of_f32(self.take()?),
            Shape::F64 => Scalar::of_f64(self.take()?),
            Shape::Char => Scalar::Char(self.take()?),
            Shape::String => Scalar::String(self.take()?),
            Shape::Bytes => return Ok(Token::Bytes(self.take()?)),
            Shape::Option(inner) => {
                return Ok(Token::Option(self.take::<bool>()?.then_some(inner)));
            }
            Shape::Seq(element) => return Ok(Token::Seq(self.take()?, element)),
            Shape::Map(entry) => return Ok(Token::Map(self.take()?, entry)),
            Shape::Tuple(members) => return Ok(Token::Tuple(members)),
            Shape::Struct(fields) => return Ok(Token::Struct(fields)),
            Shape::Enum(variants) => {
                let index = self.take::<u32>()? as usize;
                let variant = variants.get(index).ok_or_else(|| no_variant(index))?;
                return Ok(Token::Variant(index, variant));
            }
            Shape::Unit | Shape::Type(_) => return Ok(Token::Unit),
        }))
    }
}

#[cold]
fn no_variant(index: usize) -> CodecError {
    CodecError::invalid(format_args!("there is no variant {index}"))
}
