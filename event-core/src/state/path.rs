//! Paths to the parts of a state, such as `units[3].loot::Bag.weight`, as errors and mismatches show them.

use core::fmt::{self, Display, Formatter};

use super::node::Node;
use super::text::Name;
use super::token::Kind;
use crate::dynamic::text::list;
use crate::encoding::error::{CodecError, Result, Step};
use crate::mismatch::difference::shortened;

/// Calls `take` with the step of a path that leads to the value of `key`: `.name` for a field, or `[key]` for
/// an entry of a map. `is_field` says that the caller already knows the key to be a field's name.
pub fn step_to_entry<T>(is_field: bool, key: Node<'_>, take: impl FnOnce(Step<'_>) -> T) -> T {
    match key.as_str() {
        Some(name) if is_field || key.is_field_name() => take(Step::Field(name)),
        _ => take(Step::Entry(&shortened(key))),
    }
}

/// Returns `path` without its list indexes and map keys, such as `units.mana` for `units[3].mana`.
pub fn without_elements(path: &str) -> String {
    let mut depth = 0_usize;
    let is_outside = |c: &char| {
        let was_outside = depth == 0;
        depth = (depth + usize::from(*c == '[')).saturating_sub(usize::from(*c == ']'));
        was_outside && depth == 0
    };
    String::from_iter(path.chars().filter(is_outside)).trim_start_matches('.').to_owned()
}

/// Returns the part of `node` that `path` leads to. If there is no such part, the error says what was found
/// instead.
pub fn follow<'a>(mut node: Node<'a>, path: &str) -> Result<Node<'a>> {
    let path = path.trim();
    let mut rest = if path == "." { "" } else { path };
    while !rest.is_empty() {
        let walked = &path[..path.len() - rest.len()];
        let missing = || no_such_part(node, rest).within(Step::Event(walked));
        (node, rest) = step(node, rest).ok_or_else(missing)?;
    }
    Ok(node)
}

/// Follows the first step of `path`. Returns the part of `node` that the step leads to, and the rest of the
/// path.
fn step<'a, 'p>(node: Node<'a>, path: &'p str) -> Option<(Node<'a>, &'p str)> {
    let after_separator = path.strip_prefix('.').or(path.strip_prefix("::")).unwrap_or(path);
    let after_name = |name: &str| {
        after_separator
            .strip_prefix(name)
            .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[', ':']))
    };
    let in_brackets =
        |text: &str| after_separator.strip_prefix('[')?.strip_prefix(text)?.strip_prefix(']');
    // A variant with no payload is stored as its name.
    if let Some(variant) = node.as_str().filter(|_| path.starts_with("::")) {
        return Some((node, after_name(variant)?));
    }
    if node.kind() == Kind::List {
        let digits =
            after_separator.trim_start_matches('[').split(|c: char| !c.is_ascii_digit()).next()?;
        return node
            .items()
            .nth(digits.parse().ok()?)
            .zip(in_brackets(digits).or(after_name(digits)));
    }
    let matches = node.entries().filter_map(|(key, value)| {
        let by_name = key.as_str().and_then(|name| after_name(name).or(in_brackets(name)));
        Some((value, by_name.or_else(|| in_brackets(&shortened(key)))?))
    });
    // A name may contain a dot, so both of the keys `a` and `a.b` can match the path `a.b`. The longest match
    // wins.
    matches.min_by_key(|(_, rest)| rest.len())
}

fn no_such_part(node: Node<'_>, path: &str) -> CodecError {
    let found = match node.kind() {
        Kind::List => format!("it has {} elements", node.len()),
        Kind::Struct => format!("its fields are {}", shortened(Keys(node))),
        Kind::Map if node.has_items() => format!("its keys are {}", shortened(Keys(node))),
        Kind::Variant => format!("its variant is {}", shortened(Keys(node))),
        _ => format!("it is {}", shortened(node)),
    };
    CodecError::invalid(format_args!("there is no `{path}`; {found}"))
}

struct Keys<'a>(Node<'a>);

impl Display for Keys<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        list(f, ["", ""], self.0.entries(), |f, (key, _)| Name(key).fmt(f))
    }
}
