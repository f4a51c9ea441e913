//! Keeps one invalid entry in `events!` from causing a compile error in every generated item.
//!
//! Generated code writes a type `T` as `IfValid<Checked<{ .. }>, T>`, where the constant in braces
//! mentions every entry. If the constant compiles, that type is simply `T`. If it does not, rustc treats
//! the type as an error that it has already reported, and says nothing more about the code that uses it.

pub struct Checked<const IS_VALID: bool>;

pub trait Valid {
    type Then<T>;
}

impl Valid for Checked<true> {
    type Then<T> = T;
}

pub type IfValid<Check, T> = <Check as Valid>::Then<T>;
