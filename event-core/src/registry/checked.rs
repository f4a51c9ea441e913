//! Keeps one wrong entry from causing an error in every generated item.
//!
//! Generated code names its tree through [`Checked`], with a constant that mentions each entry. If
//! that constant does not compile, rustc takes the whole type for an error that it has reported.

#[doc(hidden)]
pub struct Checked<const IS_VALID: bool>;

#[doc(hidden)]
pub trait Reveal {
    type Type<T>;
}

impl Reveal for Checked<true> {
    type Type<T> = T;
}
