//! The graph of which source files send, read and consume which events, as Mermaid text.

use core::convert::identity;
use core::fmt::{self, Display, Formatter, Write};
use core::panic::Location;
use std::collections::{BTreeMap, BTreeSet};

use super::routing::event_of::{EventOf, buffer};
use super::routing::layout::RegistryLayout;
use super::routing::walk::VisitAll;
use crate::queue::{Store, Tally};

/// The file name that is shown for events with no known sender, such as those from a deserialized timer.
const UNKNOWN_FILE: &str = "unknown";

/// What the trace has counted, for each type of event.
pub struct Flow(pub Vec<EventFlow>);

/// What the trace has counted for one type of event. `senders` and `readers` count events by source file,
/// and `consumers` counts them by call site of `retain`.
pub struct EventFlow {
    pub name: &'static str,
    pub unread: u64,
    senders: BTreeMap<&'static str, u64>,
    readers: BTreeMap<&'static str, u64>,
    pub consumers: BTreeMap<&'static Location<'static>, u64>,
}

impl Flow {
    pub fn of<R: RegistryLayout>(events: &R) -> Self {
        let mut flow = Vec::new();
        R::__visit_all(CollectFlows(events, &mut flow));
        Self(flow)
    }
}

struct CollectFlows<'a, R>(&'a R, &'a mut Vec<EventFlow>);

impl<R: RegistryLayout> VisitAll<R> for CollectFlows<'_, R> {
    fn visit<E: EventOf<R>>(&mut self) {
        let buffer = buffer::<R, E>(self.0);
        let reads = &buffer.frame.trace;
        self.1.push(EventFlow {
            name: E::__LISTING.name,
            unread: reads.unread.saturating_add(buffer.store.dropped()),
            senders: sum_by(&buffer.sends.tally(), file_of),
            readers: sum_by(&reads.tally(), file_of),
            consumers: sum_by(&reads.consumed, identity),
        });
    }
}

fn file_of(line: Option<&'static Location<'static>>) -> Option<&'static str> {
    Some(line.map_or(UNKNOWN_FILE, Location::file))
}

/// Adds up the counts of events in `tally` for the lines of code that have the same `key`, such as their
/// file. It leaves out a line whose key is `None`.
fn sum_by<K: Ord>(
    tally: &Tally,
    key: fn(Option<&'static Location<'static>>) -> Option<K>,
) -> BTreeMap<K, u64> {
    let mut sums = BTreeMap::<K, u64>::new();
    for (key, count) in tally.0.iter().filter_map(|&(line, count)| Some((key(line)?, count))) {
        let sum = sums.entry(key).or_default();
        *sum = sum.saturating_add(count);
    }
    sums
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
        for (number, EventFlow { name, senders, readers, consumers, .. }) in
            self.0.iter().enumerate()
        {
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
            // A `retain` also counts as a read, so its file is always in `files`.
            for (line, count) in consumers {
                let (file, line) = (files[&line.file()], line.line());
                writeln!(f, "    e{number} -.->|{count} consumed in line {line}| f{file}")?;
            }
        }
        writeln!(f, "    classDef unused stroke:#d33,stroke-dasharray:4")
    }
}

/// Displays text as a Mermaid label. Mermaid interprets a label as Markdown and as HTML, so any character
/// that could have a meaning there is written as a numeric entity, such as `#60;` for `<`.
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
