//! Keeps the manual's graph of the arena current.

use std::fs;

use event_core::Trace;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use crate::controls::Controls;
use crate::ui::Display;
use crate::{autopilot, replays};

const PAGE: &str = "../../docs/debugging.md";

#[test]
fn the_manual_shows_the_flow_of_a_game() {
    let (mut session, mut display) = (replays::playing(1), Display::default());
    let mut terminal = Terminal::new(TestBackend::new(1, 1)).unwrap();
    for _ in 0..2000 {
        autopilot::run(&mut session, 1).unwrap();
        terminal.draw(|frame| display.draw(frame, &session, &Controls::default())).unwrap();
    }
    let graph = Trace::of(session.view().1).to_mermaid();
    let graph = graph.replace("#92;", "/").replace("examples/arena/", "").replace("crates/", "");

    let page = fs::read_to_string(PAGE).unwrap();
    assert!(page.contains(&format!("```mermaid\n{graph}```")), "the graph is now:\n{graph}");
}
