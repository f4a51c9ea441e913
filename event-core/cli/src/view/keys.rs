//! What each key does.

use std::mem;
use std::ops::ControlFlow;

use ratatui::crossterm::event::KeyCode::{self, *};
use ratatui::crossterm::event::{KeyEvent, KeyModifiers};

use super::model::{Pane, Subject, ViewMode, Viewer};
use super::read::page::PART_BYTES;
use super::read::search::{Direction, Target};
use super::read::text::{LINE_BYTES, Needle};

pub const HELP: [(&str, &str); 21] = [
    ("0-9 g", "go to a frame: type its number, then Enter"),
    ("← → h l", "previous or next frame"),
    ("Shift+← → H L", "a column back or on, and at least 10 frames"),
    ("Home End G", "first frame, or the last, which follows a growing file"),
    ("+ - f", "zoom in, zoom out, or fit all frames"),
    ("Tab", "switch between the types and the events"),
    ("↑ ↓ k j", "choose a type or an event"),
    ("PgUp PgDn < >", "the same by a screen, or to the top or the bottom"),
    ("Enter", "show all of the chosen event"),
    ("v V", "fold or unfold the variants of an enum ▸, or of all"),
    ("] [", "next or previous frame with the chosen type"),
    ("Space o a", "hide or show the type, show only it, or show all"),
    ("/", "search the text of events; a capital makes case count"),
    ("n N", "next or previous match"),
    ("c C", "next or previous checkpoint, marked ◆"),
    ("x X", "next or previous damage ✗, refusal ! or crash †"),
    ("d D", "next or previous frame where two files differ"),
    ("s", "show the state at the checkpoint at or before the frame"),
    ("r", "open a file again that was replaced"),
    ("Esc", "stop a search, or go back"),
    ("q Ctrl+C", "quit"),
];

/// The fewest frames that Shift with an arrow key moves by. It otherwise moves by one column of the
/// timeline.
const MIN_LEAP: u64 = 10;
/// When the user opens an event to see a search match far into its text, the text is shown from this many
/// bytes before the match.
const LEAD_IN_BYTES: usize = 200;

/// Applies one key press to the viewer. Returns `Break` if the viewer should quit.
pub fn press(viewer: &mut Viewer, key: KeyEvent) -> ControlFlow<()> {
    let code = match (key.code, key.modifiers) {
        (Char('c'), KeyModifiers::CONTROL) => return ControlFlow::Break(()),
        (Char('h'), KeyModifiers::CONTROL) => Backspace,
        (Char('j'), KeyModifiers::CONTROL) => Enter,
        (Char(_), KeyModifiers::CONTROL) => return ControlFlow::Continue(()),
        (Left, KeyModifiers::SHIFT) if viewer.mode == ViewMode::Browse => Char('H'),
        (Right, KeyModifiers::SHIFT) if viewer.mode == ViewMode::Browse => Char('L'),
        (code, _) => code,
    };
    viewer.message = None;
    let lines = viewer.viewport.lines;
    match (&mut viewer.mode, code) {
        (ViewMode::Browse, Char('q')) => return ControlFlow::Break(()),
        (ViewMode::Browse, _) => browse(viewer, code),
        (_, Esc) => viewer.mode = ViewMode::Browse,
        (ViewMode::GoTo(_) | ViewMode::Find(_), Enter) => submit(viewer),
        (ViewMode::GoTo(text) | ViewMode::Find(text), Backspace) => {
            if text.pop().is_none() {
                viewer.mode = ViewMode::Browse;
            }
        }
        (ViewMode::GoTo(text), Char(c @ '0'..='9')) | (ViewMode::Find(text), Char(c)) => {
            text.push(c);
        }
        (ViewMode::GoTo(_), Char('q')) => viewer.mode = ViewMode::Browse,
        (ViewMode::GoTo(_) | ViewMode::Find(_), _) => {}
        (_, Enter | Char('q' | '?')) => viewer.mode = ViewMode::Browse,
        (ViewMode::Opened { subject: Subject::State, .. }, Char('s')) => {
            viewer.mode = ViewMode::Browse;
        }
        (ViewMode::Opened { subject: Subject::State, .. }, Char('c' | 'C')) => {
            seek_other_state(viewer, code);
        }
        (&mut ViewMode::Opened { subject, start, .. }, Right | Char('l')) => {
            if viewer.opened_cells().into_iter().flatten().flatten().any(|cell| cell.has_more) {
                viewer.mode = ViewMode::Opened { subject, start: start + PART_BYTES, scroll: 0 };
            }
        }
        (ViewMode::Opened { start, scroll, .. }, Left | Char('h')) => {
            (*start, *scroll) = (start.saturating_sub(PART_BYTES), 0);
        }
        (ViewMode::Help { scroll } | ViewMode::Opened { scroll, .. }, _) => {
            *scroll = scroll.saturating_add_signed(lines_down(code, lines));
        }
    }
    ControlFlow::Continue(())
}

/// Handles a key on the main screen, when no prompt, help or full-screen text is open.
fn browse(viewer: &mut Viewer, code: KeyCode) {
    let frame = viewer.place.frame;
    let leap = viewer.axis().span.max(MIN_LEAP);
    let direction = direction(code);
    let is_hidden = viewer.selection.is_chosen_hidden();
    match code {
        Char(digit @ '0'..='9') => viewer.mode = ViewMode::GoTo(digit.into()),
        Char('g' | ':') => viewer.mode = ViewMode::GoTo(String::new()),
        Char('/') => viewer.mode = ViewMode::Find(String::new()),
        Char('?') | F(1) => viewer.mode = ViewMode::Help { scroll: 0 },
        Left | Char('h') => viewer.go_to(frame.saturating_sub(1)),
        Right | Char('l') => viewer.go_to(frame.saturating_add(1)),
        Char('H') => viewer.go_to(frame.saturating_sub(leap)),
        Char('L') => viewer.go_to(frame.saturating_add(leap)),
        Home => viewer.go_to(viewer.files.start),
        End | Char('G') => viewer.go_to_end(),
        Char('+' | '=') => viewer.zoom_in(),
        Char('-') => viewer.zoom_out(),
        Char('f') => viewer.zoom = None,
        Tab | BackTab if viewer.pane == Pane::Events => viewer.pane = Pane::Timeline,
        Tab | BackTab | Enter if viewer.pane == Pane::Timeline => viewer.enter_events(),
        Enter => open_event(viewer),
        Char(' ') => viewer.hide(|is_chosen, was| if is_chosen { !is_hidden } else { was }),
        Char('o') => viewer.hide(|is_chosen, _| !is_chosen),
        Char('a') => viewer.hide(|_, _| false),
        Char(']' | '[') if !viewer.files.kinds.is_empty() => {
            viewer.selection.hide(|is_chosen, was| was && !(is_chosen && is_hidden));
            viewer.look_for(Target::Kind(viewer.selection.chosen), direction);
        }
        Char('v') if viewer.selection.fold().is_none() => {
            viewer.message = Some("this type is no enum; those are marked ▸".to_owned());
        }
        Char('v' | 'V') => viewer.selection.toggle_fold(code == Char('V')),
        Char('s') => {
            viewer.mode = ViewMode::Opened { subject: Subject::State, start: 0, scroll: 0 }
        }
        Char('r') => viewer.reopen(),
        Char('n' | 'N') => match viewer.needle.clone() {
            Some(needle) => viewer.look_for(Target::Text(needle), direction),
            None => viewer.message = Some("press / to search first".to_owned()),
        },
        Char('c' | 'C') => viewer.look_for(Target::Checkpoint, direction),
        Char('x' | 'X') => viewer.look_for(Target::Damage, direction),
        Char('d' | 'D') if viewer.files.is_pair() => viewer.look_for(Target::Difference, direction),
        Char('d' | 'D') => viewer.message = Some("to compare: eventlog view FILE FILE2".to_owned()),
        Esc if viewer.search.is_some() => viewer.search = None,
        Esc => viewer.needle = None,
        _ => choose(viewer, lines_down(code, viewer.viewport.lines)),
    }
}

fn direction(code: KeyCode) -> Direction {
    if matches!(code, Char('[' | 'A'..='Z')) { Direction::Backwards } else { Direction::Forwards }
}

/// Starts a search for the next or the previous checkpoint while a state is shown. The search starts at
/// the frame of the checkpoint that is shown, which may be earlier than the chosen frame.
fn seek_other_state(viewer: &mut Viewer, code: KeyCode) {
    if let Some(frame) = viewer.state().and_then(|state| state.frames.into_iter().max()?) {
        viewer.go_to(frame);
    }
    viewer.look_for(Target::Checkpoint, direction(code));
}

/// Returns how many lines the key moves down, which is negative for up. `screen` is the height of the
/// list.
fn lines_down(code: KeyCode, screen: usize) -> isize {
    match code {
        Up | Char('k') => -1,
        Down | Char('j') => 1,
        PageUp => -(screen.max(1) as isize),
        PageDown | Char(' ') => screen.max(1) as isize,
        Home | Char('<') => isize::MIN,
        End | Char('>') => isize::MAX,
        _ => 0,
    }
}

/// Moves the selection in the pane that has the focus `by` lines down.
fn choose(viewer: &mut Viewer, by: isize) {
    match viewer.pane {
        _ if by == 0 => {}
        Pane::Timeline => viewer.selection.move_by(by),
        Pane::Events => viewer.choose_row(viewer.place.row.saturating_add_signed(by)),
    }
}

fn open_event(viewer: &mut Viewer) {
    if viewer.row(viewer.place.row).is_some() {
        let offset = viewer.place.offset;
        let start = if offset < LINE_BYTES { 0 } else { offset - LEAD_IN_BYTES };
        viewer.mode = ViewMode::Opened { subject: Subject::Event, start, scroll: 0 };
    }
}

/// Carries out what was typed at the prompt for a frame number or for a search.
fn submit(viewer: &mut Viewer) {
    match mem::replace(&mut viewer.mode, ViewMode::Browse) {
        ViewMode::GoTo(digits) if !digits.is_empty() => {
            viewer.go_to(digits.parse().unwrap_or(u64::MAX));
            viewer.pane = Pane::Events;
        }
        ViewMode::Find(text) if text.is_empty() => browse(viewer, Char('n')),
        ViewMode::Find(text) => {
            let needle = viewer.needle.insert(Needle::new(text)).clone();
            viewer.look_for(Target::Text(needle), Direction::FromHere);
        }
        _ => {}
    }
}
