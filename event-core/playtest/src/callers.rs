//! Finds the game's own code on the stack of a panic. Two bugs may panic in one line of std, or in one
//! helper of the game, and then only their callers tell them apart.

use std::collections::BTreeMap;
use std::env;

use backtrace::{BacktraceFrame as Frame, BacktraceSymbol as Symbol};
use parking_lot::Mutex;

use crate::pulse::patiently;

/// With more, one bug that is reached in several ways would count as several.
const NEAREST: usize = 3;
const LIBRARY_FOLDERS: [&str; 4] = ["/rustc/", "/rustlib/", "/registry/src/", "/git/checkouts/"];
const LIBRARY_CRATES: [&str; 7] =
    ["std", "core", "alloc", "__rustc", "backtrace", "event_core", "event_playtest"];

#[derive(Clone)]
enum Caller {
    /// A file, a line and a column. In a build with no debug info, it is a function and an offset.
    Game(String),
    Library,
    /// What lies below rayon's code depends on which thread took the job.
    Rayon,
}

/// By return address. One address stands for several callers where the compiler has inlined.
static RESOLVED: Mutex<BTreeMap<usize, Vec<Caller>>> = Mutex::new(BTreeMap::new());

/// Returns the nearest place in the game's own code, and lines that describe the rest of the way there.
pub fn describe(location: String, frames: &[Frame]) -> (String, Vec<String>) {
    // The first lookup reads the program's debug info.
    let (_patience, resolved) = (patiently(), &mut *RESOLVED.lock());
    let mut places = Vec::from_iter((!is_in_a_library(&location)).then(|| location.clone()));
    let callers = frames.iter().flat_map(|frame| {
        resolved.entry(frame.ip().addr()).or_insert_with(|| resolve(frame.clone())).clone()
    });
    for caller in callers.take_while(|caller| !matches!(caller, Caller::Rayon)) {
        // The panic's own location may be a shorter path to the same line, with another column.
        let is_same = |one: &str, other: &str| line(one).ends_with(line(other));
        // With no debug info, the nearest function is that location again, so the two are counted apart.
        if let Caller::Game(place) = caller
            && !places.iter().any(|known| is_same(known, &place) || is_same(&place, known))
            && places.iter().filter(|it| has_line(it) == has_line(&place)).count() < NEAREST
        {
            places.push(place);
        }
    }
    let starts_with_line = places.first().is_some_and(|first| has_line(first));
    let place = if starts_with_line { places.remove(0) } else { location.clone() };
    let inside = (place != location).then(|| format!("inside {location}"));
    (place, inside.into_iter().chain(places.iter().map(|it| format!("called from {it}"))).collect())
}

fn has_line(place: &str) -> bool {
    place.contains(".rs:")
}

fn line(place: &str) -> &str {
    place.rsplit_once(':').filter(|_| has_line(place)).map_or(place, |(line, _)| line)
}

fn is_in_a_library(file: &str) -> bool {
    let (file, own) = (file.replace('\\', "/"), env!("CARGO_MANIFEST_DIR").replace('\\', "/"));
    let own = [format!("{own}/src/"), format!("{}src/", own.trim_end_matches("playtest"))];
    file.starts_with("library/")
        || LIBRARY_FOLDERS.iter().any(|folder| file.contains(folder))
        || own.iter().any(|folder| file.starts_with(folder))
}

fn resolve(mut frame: Frame) -> Vec<Caller> {
    let offset = frame.ip().addr().saturating_sub(frame.symbol_address().addr());
    frame.resolve();
    frame.symbols().iter().map(|symbol| classify(symbol, offset)).collect()
}

fn classify(symbol: &Symbol, offset: usize) -> Caller {
    let name = symbol.name().map(|name| format!("{name:#}")).unwrap_or_default();
    // The first path in a name such as `<u32 as core::ops::Sub>::sub` starts with the crate.
    let owner = name.split_once("::").and_then(|(start, _)| start.rsplit(['<', '&', ' ']).next());
    let file = symbol.filename().map(|file| file.to_string_lossy()).unwrap_or_default();
    let is_library = owner.is_some_and(|it| LIBRARY_CRATES.contains(&it)) || is_in_a_library(&file);
    match (symbol.filename().zip(symbol.lineno()), owner) {
        (_, Some("rayon" | "rayon_core")) => Caller::Rayon,
        _ if is_library => Caller::Library,
        (Some((file, line)), _) => {
            let file = file.strip_prefix(env::current_dir().unwrap_or_default()).unwrap_or(file);
            Caller::Game(format!("{}:{line}:{}", file.display(), symbol.colno().unwrap_or(0)))
        }
        (None, Some(_)) => Caller::Game(format!("{name}+{offset:#x}")),
        (None, None) => Caller::Library,
    }
}
