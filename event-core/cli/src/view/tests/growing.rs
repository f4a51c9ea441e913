//! Files that grow, or are replaced, while they are on view.

use std::fs;

use super::recordings::{game, of_types, quest};
use super::session::Session;

#[test]
fn the_end_stays_chosen_only_if_it_was() {
    let whole = game(true, 3000);
    let mut session = Session::open(&[&whole[..10_000]]);
    session.expect("", "truncated");
    session.grow(&whole[..20_000]);
    assert_eq!(session.place(""), (0, 0));
    assert!(!session.screen().contains(['✗']) && session.screen().contains("frames so far"));

    let (end, _) = session.place("⇲");
    session.grow(&whole[..30_000]);
    let (later, _) = session.place("");
    assert!(later > end && session.screen().contains(&format!("Tick({later})")));
    session.keys("←");
    session.grow(&whole[..40_000]);
    assert_eq!(session.place(""), (later - 1, 0));

    session.keys("99999⏎");
    session.grow(&whole);
    assert_eq!(session.screen(), Session::open(&[&whole]).keys("2999⏎"));
}

#[test]
fn a_match_stays_chosen_and_opens() {
    let whole = game(false, 3000);
    let mut session = Session::open(&[&whole[..10_000]]);
    session.keys("⇲");
    session.grow(&whole[..20_000]);
    let (last, _) = session.place("");
    session.keys(&format!("/Tick({last})⏎"));
    session.grow(&whole);
    session.expect("⏎", &format!("frame {last} · Tick[0]"));
    session.expect("⎋/Tick(2500)⏎⏎", "frame 2500 · Tick[0]");
}

#[test]
fn a_file_that_grew_in_any_steps_looks_like_the_whole() {
    let (whole, header) = (quest(1, 25, false), quest(1, 0, false).len());
    let mut session = Session::open(&[&whole[..header]]);
    session.keys("V⇲");
    // It cuts each of the first frames after its inputs.
    let inputs_ends = (header..whole.len()).filter(|&len| ends_unfinished(&whole[..len])).take(2);
    for len in inputs_ends {
        session.grow(&whole[..len]);
        while !session.screen().contains("never ended") {
            session.change(|_| ());
        }
        session.grow(&whole[..len + 5]);
        assert!(!session.screen().contains("never ended"));
    }
    session.grow(&whole[..whole.len() - 99]);
    session.grow(&whole);
    let mut fresh = Session::open(&[&whole]);
    assert_eq!(session.screen(), fresh.keys("V⇲"));
    assert_eq!(session.keys("2⏎"), fresh.keys("2⏎"));
}

fn ends_unfinished(file: &[u8]) -> bool {
    use event_core::inspect::{Entry, Reader};
    let mut reader = Reader::new(file).unwrap();
    let entries = std::iter::from_fn(|| reader.next_entry().ok().flatten());
    matches!(entries.last(), Some(Entry::Frame { is_unfinished: true, .. }))
}

#[test]
fn a_file_that_is_written_over_shows_nothing_of_the_new_run() {
    let mut session = Session::open(&[&game(true, 40_000)]);
    let names = Vec::from_iter((0..9).map(|name| format!("New{name}")));
    session.change(|path| fs::write(path, of_types(&names, &[7])).unwrap());
    session.expect("", ", replaced");
    session.expect("30000⏎++++++++++++", "written over");
    assert!(!session.screen().contains("New"));
    session.expect("r", "New0(7)");
}

#[test]
fn a_file_that_lost_its_name_can_still_be_browsed() {
    let mut session = Session::open(&[&game(true, 300)]);
    session.change(|path| fs::remove_file(path).unwrap());
    session.expect("200⏎", "Tick(200)");
    session.expect("", ", deleted");
    session.expect("r", "a: ");
    session.change(|path| fs::write(path, game(true, 5)).unwrap());
    session.expect("→", "r opens it");
    session.expect("", "Tick(201)");
    session.expect("r", "a  5 frames  seed");
}
