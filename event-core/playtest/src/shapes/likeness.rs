//! Guesses from names and types which values belong where.

use super::layout::{Form, Site};

/// From this likeness on, a value is more likely meant for a place than not.
pub const CLOSE: u8 = 16;

/// How likely a value of one site is meant for another. It is 0 unless the bytes fit, or both are numbers.
pub fn likeness(from: &Site, to: &Site) -> u8 {
    let has_type = !to.type_name.is_empty() && from.type_name == to.type_name;
    let of_form = match (&from.form, &to.form) {
        (Form::Number(from), Form::Number(to)) if from == to => 4,
        (Form::Number(from), Form::Number(to)) if from.is_float() == to.is_float() => 2,
        (Form::Number(_), Form::Number(_)) => 1,
        (Form::Text, Form::Text) | (Form::Bytes, Form::Bytes) | (Form::Char, Form::Char) => 4,
        (Form::Fields(_), Form::Fields(_)) if has_type => 4,
        _ => return 0,
    };
    let has_member = !to.member.is_empty() && from.member == to.member;
    of_form + 2 * CLOSE * u8::from(has_type) + CLOSE * u8::from(has_member)
}
