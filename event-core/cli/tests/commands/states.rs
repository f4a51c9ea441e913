//! `state`, and the states in `diff`.

use std::collections::HashMap;

use event_core::prelude::*;
use event_core::{Runner, Simulation};
use serde::{Deserialize, Serialize};

use crate::{Damage, Shell, Source, seekable};

events!(struct Quiet<>);

#[derive(Serialize, Deserialize)]
enum Mood {
    Calm,
    Angry { at: (u8, f32) },
}

#[derive(Serialize, Deserialize)]
struct Keep {
    day: u32,
    #[serde(rename = "crew\u{9b}")]
    crew: HashMap<String, Mood>,
    tiles: Vec<u16>,
    #[serde(with = "event_core::save")]
    fuses: Timers<Damage>,
    #[serde(skip)]
    amount: u32,
}

impl Simulation for Keep {
    type Events = Quiet;

    fn tick(&mut self, _: &mut Quiet) {
        self.day += 1;
        if self.day == 5 {
            self.fuses.after(9, Damage { amount: self.amount, source: Source::Trap(0.5, None) });
        }
    }
}

fn ten_frames(game: impl Simulation) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut runner = Runner::new(game).unwrap().with_checkpoint_period(4);
    runner.record_to(file.reopen().unwrap(), &[]).unwrap();
    (0..10).for_each(|_| runner.step().unwrap());
    runner.finish().unwrap();
    std::fs::read(file).unwrap()
}

fn keep(amount: u32) -> Vec<u8> {
    let crew = [("Ann", Mood::Calm), ("Bo\x1b", Mood::Angry { at: (1, f32::INFINITY) })];
    let crew = crew.into_iter().map(|(name, mood)| (name.to_owned(), mood)).collect();
    ten_frames(Keep { day: 0, crew, tiles: (1000..1016).collect(), fuses: Timers::new(), amount })
}

#[test]
fn a_state_is_printed_as_text_or_json() {
    let shell = Shell::with(&[("a", keep(3))]);
    let text = r#"{
  day: 8,
  crew\u{9b}: {"Ann": "Calm", "Bo\u{1b}": Angry({ at: [1, inf] })},
  tiles: [
    1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011,
    1012, 1013, 1014, 1015,
  ],
  fuses: V2([
    { next_id: 1, times: [[0, 9, 0]] },
    [{ amount: 3, source: Trap([0.5, None]) }],
  ]),
}
note: this is the state before frame 8
"#;
    assert_eq!(shell.run("state a --frame 9", 0), text);
    let json = shell.run("state a --frame 0 --json", 0);
    let crew = r#"[["Ann","Calm"],["Bo\u001b",{"Angry":{"at":[1,"inf"]}}]]"#;
    assert!(
        json.starts_with(&format!(r#"{{"day":0,"crew\u009b":{crew},"tiles":[1000,"#)),
        "{json}"
    );
}

#[test]
fn the_checkpoint_at_or_before_the_frame_is_taken_from_a_file_a_cut_file_or_a_pipe() {
    let whole = keep(3);
    for (bytes, last) in [(&whole[..], 10), (&whole[..whole.len() - 100], 8)] {
        let shell = Shell::with(&[("a", bytes.to_vec())]);
        for (frame, day) in [("", last), (" -f 3", 0), (" -f 4", 4), (" -f 7", 4), (" -f 99", last)]
        {
            for file in ["a", "-"] {
                let end =
                    if (frame, day) == (" -f 99", 10) { ", where the recording ends" } else { "" };
                let expected = format!("{day}\nnote: this is the state before frame {day}{end}\n");
                assert_eq!(shell.run(&format!("state {file} --path day{frame}"), 0), expected);
            }
        }
    }
}

#[test]
fn a_save_of_any_format_opens_from_a_file_or_a_pipe() {
    let samples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data");
    let sample = |name| std::fs::read(samples.join(name)).unwrap();
    for (name, place) in
        [("v1.evsave", "of a save with no frame number"), ("v2.evsave", "before frame 5")]
    {
        let shell = Shell::with(&[("a", sample(name)), ("cut", sample(name)[..99].to_vec())]);
        for file in ["a", "-"] {
            let text = shell.run(&format!("state {file} --path crew.Ann::Veteran.morale"), 0);
            assert_eq!(text, format!("0.5\nnote: this is the state {place}\n"));
        }
        assert!(shell.run("state a --frame 3", 2).contains("a: it is a save"));
        assert!(
            shell.run("state cut", 2).contains("cut: the save cannot be loaded: it is damaged")
        );
    }
    let shell = Shell::with(&[("a", sample("v2.forms.evsave"))]);
    assert!(shell.run("state a --path target", 0).starts_with("Some(None)\n"));
    assert!(shell.run("state a --path target --json", 0).starts_with(r#"{"Some":null}"#));
    assert!(shell.run("state a --path wide[0]", 0).starts_with(&u128::MAX.to_string()));
}

#[test]
fn a_path_leads_to_a_part_or_says_what_is_there() {
    let shell = Shell::with(&[("a", keep(3))]);
    for (path, code, expected) in [
        ("tiles[11]", 0, "1011\n"),
        (".tiles.1", 0, "1001\n"),
        ("crew\u{9b}[\"Bo\\u{1b}\"]::Angry.at[1]", 0, "inf\n"),
        ("crew\u{9b}.Ann", 0, "\"Calm\"\n"),
        ("crew\u{9b}.Ann::Calm", 0, "\"Calm\"\n"),
        ("da", 2, r"there is no `da`; its fields are day, crew\u{9b}, tiles, fuses"),
        ("tiles[16]", 2, "`tiles`: there is no `[16]`; it has 16 elements"),
        ("tiles[1", 2, "there is no `[1`"),
        ("day.x", 2, "`day`: there is no `.x`; it is 10"),
        ("fuses::V1", 2, "its variant is V2"),
    ] {
        let printed = shell.run(&format!("state a --path {path}"), code);
        assert!(printed.contains(expected), "{path}: {printed}");
    }
}

#[test]
fn a_file_without_a_runners_state_says_so() {
    let shell = Shell::with(&[("a", seekable(None, 9999))]);
    assert!(shell.run("state a", 2).contains("only a `Runner` stores a state"));
    assert_eq!(Shell::new().run("state a", 2), "error: a has no checkpoint\n");
}

#[test]
fn diff_names_a_field_of_saved_timers_that_state_can_then_show() {
    let shell = Shell::with(&[("a", keep(3)), ("b", keep(4))]);
    let path = "fuses::V2[1][0].amount";
    let expected = format!("the state before frame 8 differs at {path}\n  a: 3\n  b: 4\n");
    assert_eq!(shell.run("diff a b", 1), expected);
    assert!(shell.run(&format!("state b -f 8 -p {path}"), 0).starts_with("4\n"));
}

#[test]
fn a_field_that_one_build_lacks_hides_no_later_difference() {
    #[derive(Serialize, Deserialize)]
    struct Town {
        day: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mayor: Option<u8>,
        #[serde(skip)]
        pace: u32,
    }
    impl Simulation for Town {
        type Events = Quiet;
        fn tick(&mut self, _: &mut Quiet) {
            self.day += self.pace;
        }
    }
    let town = |mayor, pace| ten_frames(Town { day: 0, mayor, pace });
    let shell =
        Shell::with(&[("a", town(None, 1)), ("b", town(Some(7), 1)), ("c", town(Some(7), 2))]);
    assert_eq!(
        shell.run("diff a c", 1),
        "the state before frame 4 differs at day\n  a: 4\n  c: 8\n\
         note: only one state has mayor before frame 0; such fields were passed over\n"
    );
    let lone = shell.run("diff a b", 1);
    assert!(
        lone.starts_with("the state before frame 0 differs at mayor\n  a: nothing\n"),
        "{lone}"
    );
}

#[test]
fn info_lists_the_loads_and_diff_points_to_the_crash_reports() {
    let game = || Keep { day: 0, crew: [].into(), tiles: vec![], fuses: Timers::new(), amount: 0 };
    let mut runner = Runner::new(game()).unwrap().with_checkpoint_period(4);
    (0..6).for_each(|_| runner.step().unwrap());
    let short = runner.reporter().write_to(Vec::new(), &[]).unwrap();
    runner.load(&runner.save().unwrap()).unwrap();
    let loaded = runner.reporter().write_to(Vec::new(), &[]).unwrap();
    let shell = Shell::with(&[("a", short), ("loaded", loaded), ("long", ten_frames(game()))]);

    assert!(!shell.run("info a", 0).contains("jumps"));
    assert!(shell.run("info loaded", 0).contains("1 (such as a load or an undo), before frame 6"));
    assert!(shell.run("diff a long", 1).contains("compare the peers' crash reports"));
}
