//! Games that have one large enum.

use event_core::Recorder;
use event_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Shell;

#[derive(Event, Serialize, Deserialize)]
enum Msg {
    Moved(u8, u8),
    Died,
    Said { text: String },
}

#[derive(Event, Serialize, Deserialize)]
struct Tick;

events!(<Msg, Tick>);

fn shell() -> Shell {
    let (mut recorder, mut events) = (Recorder::new(Vec::new()).unwrap(), Events::new());
    for frame in 0..3 {
        events.send(Tick);
        events.send_batch((0..frame * 2).map(|step| Msg::Moved(frame, step)));
        events.send_batch((frame != 1).then_some(Msg::Died));
        events.swap_buffers();
        recorder.record(&events).unwrap();
    }
    Shell::with(&[("a", recorder.finish().unwrap())])
}

#[test]
fn info_counts_each_variant() {
    let (shell, table) = (
        shell(),
        "
Msg                   8         20  ▂▄█
  Msg::Moved          6         18   ▄█
  Msg::Died           2          2  █ █
  Msg::Said           0          0
Tick                  3          0  ███
",
    );
    let info = shell.run("info a", 0);
    assert!(info.ends_with(table), "{info}");
    assert!(shell.run("info a --max-elements 4", 0).contains("not every event is counted by its"));
}

#[test]
fn dump_takes_variants_among_its_events() {
    let shell = shell();
    let lines = |options: &str| shell.run(&format!("dump a {options}"), 0).lines().count();
    assert_eq!(shell.run("dump a -e Msg::Died", 0), "     0 Msg(Died)\n     2 Msg(Died)\n");
    assert_eq!(lines("-e Msg::Moved --json"), 6);
    assert_eq!(lines("-e Msg::Said"), 0);
    assert_eq!(lines("-e Msg::Died -e Tick -e Msg::Moved"), 11);
    assert_eq!((lines("-e Msg -e Msg::Died"), lines("-e Msg::Died -e Msg")), (8, 8));
    assert!(shell.run("dump a -e Msg::Move", 2).contains("it has Moved, Died, Said"));
    assert!(shell.run("dump a -e Died", 2).contains("did you mean `Msg::Died`?"));
    assert!(shell.run("dump a -e Tick::Tock", 2).contains("`Tick` is not an enum"));
}
