//! Rollback needs rules that repeat, whatever a peer sends.

use event_playtest::Playtest;

use crate::game::Duel;

#[test]
fn no_input_breaks_the_duel() {
    let report = Playtest::new(|_| Duel::default()).frames(5_000).explore().unwrap();
    report.assert_passed();
    assert_eq!(report.never_seen(), [""; 0]);
}

#[test]
fn the_same_inputs_give_the_same_duel() {
    Playtest::new(|_| Duel::default()).frames(3_000).check_determinism().unwrap().assert_passed();
}
