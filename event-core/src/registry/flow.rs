//! The graph of which source files send and read which events, as Mermaid text.

use core::fmt::{self, Display, Formatter, Write};
use std::collections::{BTreeMap, BTreeSet};

use super::routing::{EventOf, RegistryLayout, VisitAll, buffer};
use crate::queue::Tally;

/// Where the events of a deserialized timer come from.
const UNKNOWN_FILE: &str = "unknown";

pub struct Flow(Vec<EventFlow>);

struct EventFlow {
    name: &'static str,
    senders: BTreeMap<&'static str, u64>,
    readers: BTreeMap<&'static str, u64>,
}

impl Flow {
    pub fn of<R: RegistryLayout>(events: &R) -> Self {
        let mut collect = Collect { events, flow: Self(Vec::new()) };
        R::__visit_all(&mut collect);
        collect.flow
    }
}

struct Collect<'a, R> {
    events: &'a R,
    flow: Flow,
}

impl<R: RegistryLayout> VisitAll<R> for Collect<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let (sends, reads) = buffer::<R, E>(self.events).trace();
        let (senders, readers) = (by_file(&sends.tally()), by_file(&reads.tally()));
        self.flow.0.push(EventFlow { name: E::__ENTRY.name, senders, readers });
    }
}

fn by_file(tally: &Tally) -> BTreeMap<&'static str, u64> {
    let mut files = BTreeMap::<_, u64>::new();
    for &(file, count) in tally.counts() {
        let sum = files.entry(file.unwrap_or(UNKNOWN_FILE)).or_default();
        *sum = sum.saturating_add(count);
    }
    files
}

impl Display for Flow {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let files =
            self.0.iter().flat_map(|event| event.senders.keys().chain(event.readers.keys()));
        let files: BTreeMap<_, _> = BTreeSet::from_iter(files).into_iter().zip(0_usize..).collect();

        writeln!(f, "flowchart LR")?;
        for (file, number) in &files {
            writeln!(f, "    f{number}[\"{}\"]", Escaped(file))?;
        }
        for (number, EventFlow { name, senders, readers }) in self.0.iter().enumerate() {
            let (mark, class) = match (senders.is_empty(), readers.is_empty()) {
                (false, false) => ("", ""),
                (true, false) => ("<br>never sent", ":::unused"),
                (false, true) => ("<br>never read", ":::unused"),
                (true, true) => ("<br>never sent, never read", ":::unused"),
            };
            writeln!(f, "    e{number}([\"{}{mark}\"]){class}", Escaped(name))?;
            for (file, count) in senders {
                writeln!(f, "    f{} -->|{count}| e{number}", files[file])?;
            }
            for (file, count) in readers {
                writeln!(f, "    e{number} -->|{count}| f{}", files[file])?;
            }
        }
        writeln!(f, "    classDef unused stroke:#d33,stroke-dasharray:4")
    }
}

/// Mermaid reads a label as Markdown and as HTML, so all but plain characters become its entities.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
        for (at, c) in self.0.char_indices() {
            let (before, after) = (&self.0[..at], &self.0[at + c.len_utf8()..]);
            let is_in_word = is_word(before.chars().next_back()) && is_word(after.chars().next());
            if c.is_alphanumeric() || c == '/' || (is_in_word && "._- ".contains(c)) {
                f.write_char(c)?;
            } else {
                write!(f, "#{};", u32::from(c))?;
            }
        }
        Ok(())
    }
}
