//! Any bytes give an error, or a game that can be saved again and played on.
#![no_main]

#[expect(dead_code, reason = "the seeds already hold what `played` makes")]
#[path = "../../suite/schema/saves/sample.rs"]
mod sample;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let loaded = postcard::from_bytes(file).or_else(|_| serde_json::from_slice(file));
    let Ok(game): Result<sample::Game, _> = loaded else { return };
    let once = postcard::to_stdvec(&game).unwrap();
    let again: sample::Game = postcard::from_bytes(&once).unwrap();
    assert_eq!(postcard::to_stdvec(&again).unwrap(), once);
    sample::play_on(game);
});
