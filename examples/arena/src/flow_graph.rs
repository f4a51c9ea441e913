//! Keeps the README's graph of the arena current.

use std::fs;

use event_core::Trace;

use crate::{autopilot, replays};

const README: &str = "../../README.md";

#[test]
fn the_readme_shows_the_flow_of_a_game() {
    let mut session = replays::playing(1);
    autopilot::run(&mut session, 2000).unwrap();
    let graph = Trace::of(session.view().1).to_mermaid();
    let graph = graph.replace("#92;", "/").replace("examples/arena/", "").replace("crates/", "");

    let readme = fs::read_to_string(README).unwrap();
    assert!(readme.contains(&format!("```mermaid\n{graph}```")), "the graph is now:\n{graph}");
}
