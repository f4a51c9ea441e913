//! Keeps the README's graph of the arena current.

use std::fs;

use event_core::Trace;

use crate::session::Session;

const README: &str = "../../README.md";

#[test]
fn the_readme_shows_the_flow_of_a_game() {
    let mut session = Session::play(1);
    session.run_headless(2000).unwrap();
    let graph = Trace::of(&session.game.events).to_mermaid();
    let graph = graph.replace("#92;", "/").replace("examples/arena/", "").replace("crates/", "");

    let readme = fs::read_to_string(README).unwrap();
    assert!(readme.contains(&format!("```mermaid\n{graph}```")), "the graph is now:\n{graph}");
}
