//! Inputs, states, unfinished frames and variants.

use insta::assert_snapshot;

use super::recordings::{game, quest};
use super::session::Session;

#[test]
fn inputs_are_marked_and_a_fatal_frame_is_shown() {
    let mut session = Session::open(&[&quest(1, 25, true)]);
    session.expect("2⏎", "» Order(Walk)");
    assert!(!session.screen().contains("» Msg"));
    // The tick consumed this one.
    session.expect("3⏎", "» Order(Cheat)");
    session.expect("⏎", "input Order[0]");
    assert_snapshot!("unfinished", session.keys("⎋x"));
}

#[test]
fn the_state_is_that_of_the_checkpoint_at_or_before_the_frame() {
    let mut session = Session::open(&[&quest(1, 25, false)]);
    assert_snapshot!("state", session.keys("17⏎s"));
    session.expect("C", "state before frame 0");
    session.expect("cc", "age: 20");
    session.expect("c", "age: 25");
    session.expect("c", "no later checkpoint");
    session.expect("s", "frame 24");

    Session::open(&[&game(true, 10)]).expect("s", "only a `Runner` stores");
    Session::open(&[&game(false, 10)]).expect("s", "no checkpoint comes");
}

#[test]
fn two_runs_open_where_their_states_part() {
    let mut session = Session::open(&[&quest(1, 25, false), &quest(2, 25, false)]);
    session.expect("", "the state differs at gold: 10 ≠ 20");
    assert_eq!(session.place(""), (10, 0));
    assert_snapshot!("two_states", session.keys("s"));

    let mut session = Session::open(&[&quest(1, 5, false), &quest(2, 5, false)]);
    session.expect("", "state before frame 5");
}

#[test]
fn an_enum_unfolds_into_rows_that_work_like_types() {
    let mut session = Session::open(&[&quest(1, 25, false)]);
    assert!(!session.screen().contains("::Moved"));
    assert_snapshot!("variants", session.keys("v↓↓]"));
    assert_eq!(session.place("]"), (14, 1));
    assert_eq!(session.place("21⏎⇥<↓↓⇥"), (21, 2));
    session.keys("14⏎⇥↓");
    session.expect("↑ ", "3 events, » 1 input, 1 hidden");
    assert!(!session.screen().contains("Moved(14)"));
    assert_eq!(session.place("⇱/Moved⏎"), (0, 0));
    assert_eq!(session.place("↓o/Died⏎n"), (14, 0));
    session.expect("⏎", "Msg[1]");

    session.expect("⎋av", "› Msg ▸");
    session.expect(" ", "2 hidden");
    session.expect(" V>", "›  ::Fall");
}
