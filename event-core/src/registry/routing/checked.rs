//! Keeps one wrong entry from causing an error in every generated item.
//!
//! Generated code names its types as `IfValid<Checked<{ .. }>, T>`, with a constant that mentions each
//! entry. If that constant does not compile, rustc takes the type for an error that it has reported.

pub struct Checked<const IS_VALID: bool>;

pub trait Valid {
    type Then<T>;
}

impl Valid for Checked<true> {
    type Then<T> = T;
}

pub type IfValid<Check, T> = <Check as Valid>::Then<T>;
