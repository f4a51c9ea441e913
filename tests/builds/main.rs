//! The tests that run Cargo on other crates. They take minutes, so plain `cargo test` leaves them to
//! `cargo test --test builds --features builds`.

mod compile_fail;
mod crashes;
mod downstream;
#[path = "../suite/runner/sample.rs"]
mod sample;

#[track_caller]
fn assert_contains(text: impl AsRef<str>, part: &str) {
    let text = text.as_ref();
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
