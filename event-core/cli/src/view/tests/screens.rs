use insta::assert_snapshot;
use ratatui::style::Color;

use super::recordings::{Chat, Damage, Tick, flight, game, of_types, play, record};
use super::session::Session;

#[test]
fn a_typed_number_shows_that_frame() {
    let mut session = Session::open(&[&game(true, 5000)]);
    assert_snapshot!("first_screen", session.screen());
    session.expect("41129⌫", "go to frame: 4112");
    assert_snapshot!("frame_4112", session.keys("⏎"));
    session.resize(72, 24);
    assert_snapshot!("keys", session.keys("?"));
}

#[test]
fn steps_and_jumps_stay_within_the_recording() {
    for is_indexed in [false, true] {
        let mut session = Session::open(&[&game(is_indexed, 5000)]);
        session.expect("←→→→←", "Tick(2)");
        session.expect("⇲", "Tick(4999)");
        session.expect("→", "the last frame is 4999");
        session.expect("⇱g99999999999999999999999⏎", "Tick(4999)");
        session.expect("g1234⏎g7⎋", "Tick(1234)");
        session.expect("++++++++L", "Tick(1244)");
    }
}

#[test]
fn zooming_in_counts_single_frames_of_a_long_file() {
    let mut session = Session::open(&[&game(true, 40_000)]);
    let whole = session.keys("30002⏎");
    assert_snapshot!("zoomed", session.keys("++++++++++++"));
    session.expect("-", "2 frames a column");
    assert_eq!(session.keys("------------"), whole);
    assert_eq!(session.keys("+++f"), whole);
}

#[test]
fn brackets_go_to_the_frames_of_a_type() {
    let mut session = Session::open(&[&game(false, 5000)]);
    assert_eq!(session.place("↓]]"), (12, 0));
    assert_eq!(session.place("⇲↑["), (150, 0));
    session.expect("[", "no earlier Chat");
    session.expect("]", "no later Chat");
    assert_eq!(session.place("↓]↓⇥"), (152, 2));
}

#[test]
fn hidden_types_are_neither_listed_nor_searched() {
    let mut session = Session::open(&[&game(true, 300)]);
    assert_snapshot!("hidden", session.keys("→→↓ "));
    session.expect("/amount⏎", "no match for `amount` in the types shown from here on");
    session.expect("o", "3 events, 1 hidden");
    session.expect("→", "all hidden");
    session.expect("a", "Tick(3)");
}

#[test]
fn a_search_visits_each_match_in_both_directions() {
    let mut session = Session::open(&[&game(true, 5000)]);
    assert_eq!(session.place("/amount: 4⏎"), (42, 0));
    assert_eq!(
        ["n", "n", "N", "N"].map(|key| session.place(key)),
        [(42, 1), (402, 0), (42, 1), (42, 0)]
    );
    assert_eq!(session.place("/good GAME⏎"), (42, 0));
    assert_eq!(session.place("⇲/good game⏎N"), (150, 0));
    session.expect("⇱/nothing⏎", "no match for `nothing`  ");
}

#[test]
fn two_files_open_at_their_first_difference() {
    let changed = record(false, 400, None, |frame, events| match frame {
        212 => {
            events
                .send_batch([(0, 212), (1, 99)].map(|(target, amount)| Damage { target, amount }));
            events.send(Tick(frame));
        }
        300 => {}
        _ => play(frame, events),
    });
    let mut session = Session::open(&[&game(true, 500), &changed]);
    assert_eq!(session.place(""), (212, 1));
    session.resize(80, 18);
    assert_snapshot!("difference", session.screen());
    let cells = session.terminal.backend().buffer().content.chunks(80);
    let red = cells.map(|row| row.iter().filter(|cell| cell.fg == Color::Red));
    assert!(
        red.map(|row| row.map(|cell| cell.symbol()).collect::<String>())
            .any(|row| row == "212 ≠99")
    );
    session.expect("d", "differs at Tick[0]: Tick(300) ≠ nothing");
    session.expect("d", "this recording has ended");
    assert_eq!(session.place("DD"), (212, 1));
}

#[test]
fn two_files_may_agree_start_apart_or_have_other_types() {
    Session::open(&[&game(false, 50), &game(true, 50)])
        .expect("", "the same from frame 0 to the end");
    let mut session = Session::open(&[&game(true, 1000), &flight(1000)]);
    session.expect("", "the same from frame");
    session.expect("⇱", "this recording starts later");
    Session::open(&[&flight(1000)]).expect("5⏎", "the first frame is");
    let other = of_types(&["Aim".to_owned()], &[3]);
    Session::open(&[&game(true, 5), &other]).expect("", "differs at Aim[0]: nothing ≠ Aim(3)");
}

#[test]
fn frames_after_damage_are_reached_by_the_next_checkpoint() {
    let mut file = record(true, 500, Some(40), play);
    let chat = file.windows(4).position(|bytes| bytes == b"Good").unwrap();
    file[chat] ^= 1;
    let mut session = Session::open(&[&file]);
    session.expect("x", "the recorder refused this frame");
    assert_snapshot!("corrupt", session.keys("x"));
    session.expect("x", "no later damage");
    session.expect("→", "out of reach");
    session.expect("c", "Tick(200)");
    assert_eq!(["C", "C", "⇲", "X"].map(|key| session.place(key).0), [100, 0, 499, 150]);
    assert_eq!(session.place("/Tick(3⏎"), (300, 0));
}

#[test]
fn a_cut_file_ends_at_its_damage() {
    for is_indexed in [false, true] {
        let file = game(is_indexed, 300);
        let mut session = Session::open(&[&file[..file.len() * 3 / 4]]);
        session.expect("⇲", "the recording is truncated after");
        let cut = session.place("").0;
        session.expect("←", &format!("a  {cut} frames, truncated"));
        session.expect("", &format!("Tick({})", cut - 1));
        session.expect("/nothing⏎", "no match");
    }
    let undecodable = of_types(&["Aim".to_owned()], &[]);
    Session::open(&[&undecodable]).expect("/x⏎", "frame 0: `Aim`");
}

#[test]
fn five_hundred_types_scroll() {
    let names = Vec::from_iter((0..500).map(|number| format!("Type{number:03}")));
    let mut session = Session::open(&[&of_types(&names, &[1])]);
    session.expect("⇟", "type 6 of 500");
    assert_snapshot!("many_types", session.keys(">↑]"));
}

#[test]
fn a_frame_of_a_hundred_thousand_events_scrolls() {
    let file = record(true, 1, None, |_, events| events.send_batch((0..100_000).map(Tick)));
    let mut session = Session::open(&[&file]);
    assert_snapshot!("many_events", session.keys("⇥>↑"));
    assert_eq!(session.place("</(54321⏎"), (0, 54_321));
    session.expect("⇟", "Tick(54328)");
}

#[test]
fn a_huge_event_is_searched_and_read_in_parts() {
    // The match straddles the pieces in which text is searched.
    let text = "é".repeat(32_765) + "needle" + &"x".repeat(40_000);
    let file = record(true, 1, None, |_, events| events.send(Chat(text.clone())));
    let mut session = Session::open(&[&file]);
    session.expect("/éneedle⏎", "Enter shows the match");
    assert_snapshot!("huge_event", session.keys("⏎"));
    session.expect("→→→⇲", "xx\")");
    session.expect("←←←", "Chat(\"éé");
}

#[test]
fn text_from_a_file_stays_text() {
    let names = ["\x1b]0;title\x07", "e\u{301}\u{202e}\n", &"剣".repeat(40)].map(str::to_owned);
    let mut session = Session::open(&[&of_types(&names, &[1])]);
    for keys in ["", "→", "→", "⇥⏎", "⎋⇥↑]"] {
        let screen = session.keys(keys);
        assert!(!screen.contains(['\x1b', '\x07', '\u{202e}']), "{screen}");
    }
    assert_snapshot!("hostile", session.keys("⇲"));
}

#[test]
fn every_key_works_in_any_window() {
    let wide = record(true, 3, None, |_, events| events.send(Chat("剣 🗡️ ".repeat(30))));
    let (game, empty, no_types) = (game(true, 30), game(true, 0), of_types(&[], &[]));
    for files in [&[&game[..]][..], &[&empty], &[&no_types], &[&wide, &game]] {
        let mut session = Session::open(files);
        let first = session.screen();
        session.resize(0, 0);
        for (width, height) in [(1, 1), (2, 40), (7, 3), (9, 12), (20, 6), (200, 2), (14, 14)] {
            session.resize(width, height);
            session.keys("?↓⎋/剣⏎nN⇥↓⇟>⏎↓→←⎋⇥↓ ]o[a++-fLHcCxXdD⇲2⏎⇱⎋");
        }
        session.resize(72, 16);
        let last = session.screen();
        assert_eq!(
            first.lines().take(4).collect::<Vec<_>>(),
            last.lines().take(4).collect::<Vec<_>>()
        );
    }
    let mut session = Session::open(&[&game]);
    session.resize(24, 5);
    assert_snapshot!("tiny", session.keys("12⏎"));
}
