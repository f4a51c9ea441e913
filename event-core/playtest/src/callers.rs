//! Finds the game's own code in the backtrace of a panic. Two different bugs may panic on the same line of
//! std, or of a helper in the game, and can then be distinguished only by their callers.

use std::collections::BTreeMap;
use std::env;

use backtrace::{BacktraceFrame as Frame, BacktraceSymbol as Symbol};
use parking_lot::Mutex;

use crate::pulse::begin_slow_task;

/// How many of the game's locations nearest to a panic are used to identify it. With more, one bug that can
/// be reached in several ways would be reported several times.
const NEAREST: usize = 3;
const LIBRARY_FOLDERS: [&str; 4] = ["/rustc/", "/rustlib/", "/registry/src/", "/git/checkouts/"];
const LIBRARY_CRATES: [&str; 7] =
    ["std", "core", "alloc", "__rustc", "backtrace", "event_core", "event_playtest"];

/// Whose code a frame of a backtrace is in.
#[derive(Clone)]
enum Caller {
    /// The game's code, as `file:line:column`. In a build without debug info, it is `function+offset`.
    Game(String),
    Library,
    /// Rayon's code. The frames beyond it are ignored, because they depend on which thread ran the job.
    Rayon,
}

/// A cache of resolved backtrace frames, by return address. One address can stand for several callers if
/// the compiler has inlined functions.
static RESOLVED: Mutex<BTreeMap<usize, Vec<Caller>>> = Mutex::new(BTreeMap::new());

/// Describes a panic at `location` with the backtrace `frames`. Returns the nearest location in the game's
/// own code, and lines such as `inside <library location>` and `called from <caller>`.
pub fn describe(location: String, frames: &[Frame]) -> (String, Vec<String>) {
    // This counts as a slow task, because the first lookup has to read the program's debug info.
    let _slow_task = begin_slow_task();
    let resolved = &mut *RESOLVED.lock();
    let mut places = Vec::from_iter((!is_in_a_library(&location)).then(|| location.clone()));
    let callers = frames.iter().flat_map(|frame| {
        resolved.entry(frame.ip().addr()).or_insert_with(|| resolve(frame.clone())).clone()
    });
    for caller in callers.take_while(|caller| !matches!(caller, Caller::Rayon)) {
        // Compare by suffix and ignore the column. The panic and the backtrace may give the same line with
        // paths of different lengths, and with different columns.
        let is_same = |one: &str, other: &str| line(one).ends_with(line(other));
        // Without debug info, the first `function+offset` is the panic's own location again. So entries
        // with a line and entries without one each have their own limit of `NEAREST`.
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

/// Removes the column from a `file:line:column`.
fn line(place: &str) -> &str {
    place.rsplit_once(':').filter(|_| has_line(place)).map_or(place, |(line, _)| line)
}

fn is_in_a_library(file: &str) -> bool {
    let file = file.replace('\\', "/");
    let own = env!("CARGO_MANIFEST_DIR").replace('\\', "/");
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
    // Find the crate that owns the function: the word before the first `::`. In
    // `<u32 as core::ops::Sub>::sub`, that is `core`.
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
