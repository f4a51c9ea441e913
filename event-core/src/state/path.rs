//! The paths to the parts of a state, as an error or a mismatch names them.

use core::fmt::{self, Display, Formatter};

use super::node::Node;
use super::text::Name;
use super::token::Kind;
use crate::dynamic::text::list;
use crate::encoding::error::{CodecError, Result, Step};
use crate::mismatch::difference::shortened;

/// Gives `take` the step to the value of `key`. `is_field` says that the key is known to name a field.
pub fn step_to_entry<T>(is_field: bool, key: Node<'_>, take: impl FnOnce(Step<'_>) -> T) -> T {
    match key.as_str() {
        Some(name) if is_field || key.is_field_name() => take(Step::Field(name)),
        _ => take(Step::Entry(&shortened(key))),
    }
}

/// A path without its indexes and keys, such as `units.mana` for `units[3].mana`.
pub fn without_elements(path: &str) -> String {
    let mut depth = 0_usize;
    let is_outside = |c: &char| {
        let was_outside = depth == 0;
        depth = (depth + usize::from(*c == '[')).saturating_sub(usize::from(*c == ']'));
        was_outside && depth == 0
    };
    String::from_iter(path.chars().filter(is_outside)).trim_start_matches('.').to_owned()
}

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

/// The part that the start of `path` names, and the rest of the path.
fn step<'a, 'p>(node: Node<'a>, path: &'p str) -> Option<(Node<'a>, &'p str)> {
    let dotted = path.strip_prefix('.').or(path.strip_prefix("::")).unwrap_or(path);
    let behind = |name: &str| {
        dotted
            .strip_prefix(name)
            .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[', ':']))
    };
    let in_brackets = |text: &str| dotted.strip_prefix('[')?.strip_prefix(text)?.strip_prefix(']');
    // A variant with no payload is stored as its name.
    if let Some(variant) = node.as_str().filter(|_| path.starts_with("::")) {
        return Some((node, behind(variant)?));
    }
    if node.kind() == Kind::List {
        let digits = dotted.trim_start_matches('[').split(|c: char| !c.is_ascii_digit()).next()?;
        return node.items().nth(digits.parse().ok()?).zip(in_brackets(digits).or(behind(digits)));
    }
    let matches = node.entries().filter_map(|(key, value)| {
        let by_name = key.as_str().and_then(|name| behind(name).or(in_brackets(name)));
        Some((value, by_name.or_else(|| in_brackets(&shortened(key)))?))
    });
    // A name may have a dot in it.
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
