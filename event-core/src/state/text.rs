//! Prints a stored state as text that looks like Rust. Control characters in names are escaped.

use core::fmt::{self, Display, Formatter};

use super::node::Node;
use super::token::Kind;
use crate::dynamic::text::list;
use crate::printable::Printable;

/// A value is broken into several lines if it would otherwise end beyond this column.
const WIDTH: usize = 80;
const INDENT: usize = 2;
/// An estimate of the most stored bytes that one column of printed text stands for. A value with too many
/// bytes for a line by this estimate is broken up without first being formatted to measure it.
const BYTES_PER_COLUMN: usize = 4;

/// Prints the value on one line.
impl Display for Node<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind() {
            Kind::Nil => f.write_str("None"),
            Kind::Scalar(scalar) => scalar.fmt(f),
            Kind::Bytes(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            Kind::List => list(f, ["[", "]"], self.items(), |f, item| item.fmt(f)),
            Kind::Map => {
                list(f, ["{", "}"], self.entries(), |f, (key, value)| write!(f, "{key}: {value}"))
            }
            Kind::Some => list(f, ["Some(", ")"], self.items(), |f, content| content.fmt(f)),
            Kind::Struct => list(f, ["{ ", " }"], self.entries(), |f, (key, value)| {
                write!(f, "{}: {value}", Name(key))
            }),
            Kind::Variant => {
                self.entries().try_for_each(|(key, payload)| write!(f, "{}({payload})", Name(key)))
            }
        }
    }
}

/// Prints the name of a field or a variant, without the quotes that other strings get.
pub struct Name<'a>(pub Node<'a>);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.as_str() {
            Some(name) => Printable(name).fmt(f),
            None => self.0.fmt(f),
        }
    }
}

/// Prints a value on as many indented lines as it needs. If the value is a struct, each of its fields starts
/// a new line even if all would fit on one.
pub struct Indented<'a>(pub Node<'a>);

impl Display for Indented<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_lines(f, self.0, 0, if self.0.kind() == Kind::Struct { WIDTH } else { 0 })
    }
}

/// Writes `node`, on several lines if it does not fit on the current one. The current line is indented by
/// `indent`, and the value starts at `column`.
fn write_lines(f: &mut Formatter<'_>, node: Node<'_>, indent: usize, column: usize) -> fmt::Result {
    let has_parts = node.has_items() && node.kind() != Kind::Some;
    if !has_parts || line_within(node, WIDTH.saturating_sub(column)).is_some() {
        return node.fmt(f);
    }
    let (kind, inner) = (node.kind(), indent + INDENT);
    if kind == Kind::List {
        f.write_str("[")?;
        write_elements(f, node, inner)?;
        return write!(f, "\n{:indent$}]", "");
    }
    if kind == Kind::Variant {
        return node.entries().try_for_each(|(name, payload)| {
            let label = format!("{}(", Name(name));
            f.write_str(&label)?;
            write_lines(f, payload, indent, column + label.len())?;
            f.write_str(")")
        });
    }
    f.write_str("{")?;
    for (key, value) in node.entries() {
        let label = if kind == Kind::Map { key.to_string() } else { Name(key).to_string() };
        write!(f, "\n{:inner$}{label}: ", "")?;
        write_lines(f, value, inner, inner + label.len() + ": ".len())?;
        f.write_str(",")?;
    }
    write!(f, "\n{:indent$}}}", "")
}

/// Writes the elements of a list that does not fit on one line. Simple elements such as numbers share lines,
/// so that a grid of tiles does not take a line for each tile.
fn write_elements(f: &mut Formatter<'_>, list: Node<'_>, indent: usize) -> fmt::Result {
    let mut column = WIDTH;
    for item in list.items() {
        match (!item.has_items()).then(|| line_within(item, WIDTH)).flatten() {
            Some(text) if column + text.len() + " ,".len() <= WIDTH => {
                column += text.len() + " ,".len();
                write!(f, " {text},")?;
            }
            text => {
                column = text.map_or(WIDTH, |text| indent + text.len() + ",".len());
                write!(f, "\n{:indent$}", "")?;
                write_lines(f, item, indent, indent)?;
                f.write_str(",")?;
            }
        }
    }
    Ok(())
}

/// Returns the text of `node` as one line, if that line is shorter than `columns`.
fn line_within(node: Node<'_>, columns: usize) -> Option<String> {
    let may_fit = node.bytes().len() <= columns * BYTES_PER_COLUMN;
    may_fit.then(|| node.to_string()).filter(|line| line.len() < columns)
}
