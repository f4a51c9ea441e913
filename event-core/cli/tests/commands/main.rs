//! Runs `eventlog` as a shell would.

mod peers;
mod replaced;
mod states;
mod variants;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use event_core::prelude::*;
use event_core::{FlightRecorder, Recorder, Runner, Schema, SerdeRegistry, Simulation};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

#[derive(Event, Serialize, Deserialize)]
struct Damage {
    amount: u32,
    source: Source,
}

#[derive(Serialize, Deserialize)]
enum Source {
    Fall,
    Trap(f32, Option<i128>),
}

#[derive(Event, Serialize, Deserialize)]
#[event(name = "Chat\u{9b}")]
struct Chat(BTreeMap<u8, String>);

#[derive(Event, Serialize, Deserialize)]
struct Aim;

events!(struct Game<Damage, Chat>);
events!(struct Bigger<Aim, Damage, Chat>);

fn record<R: SerdeRegistry + Sends<Damage> + Sends<Chat>>(
    frames: u32,
    amount: fn(u32) -> u32,
) -> Vec<u8> {
    let mut recorder = Recorder::seekable(Vec::new(), &[("level", "cave\x1b[2J")]).unwrap();
    let mut events = R::default();
    for frame in 0..frames {
        events.send_batch(
            (0..frame % 4).map(|_| Damage { amount: amount(frame), source: Source::Fall }),
        );
        if frame == 0 {
            events.send(Damage { amount: 9, source: Source::Trap(f32::NAN, Some(i128::MIN)) });
            events.send(Chat([(1, "hi\x1b[2J\u{202e}".to_owned())].into()));
        }
        events.swap_buffers();
        recorder.record(&events).unwrap();
    }
    recorder.finish().unwrap()
}

/// The offset of the last index, which the end mark holds.
fn end_of_frames(file: &[u8]) -> usize {
    u64::from_le_bytes(*file[file.len() - 12..].first_chunk().unwrap()) as usize
}

struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let a = record::<Game>(4, |frame| frame);
        for (name, bytes) in [
            ("cut", a[..end_of_frames(&a) - 1].to_vec()),
            ("a", a),
            ("changed", record::<Game>(4, |frame| frame.min(2))),
            ("long", record::<Game>(50_000, |frame| frame)),
            ("bigger", record::<Bigger>(4, |frame| frame)),
            ("game.json", Schema::of::<Game>().unwrap().to_json().into_bytes()),
            ("empty", Vec::new()),
        ] {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_eventlog"));
        command.args(line.split(' ')).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Checks the exit code, and returns standard output and then standard error. `-` reads `a`.
    #[track_caller]
    fn run(&self, line: &str, code: i32) -> String {
        let mut command = assert_cmd::Command::from_std(self.command(line));
        let finished = command.pipe_stdin(self.0.path().join("a")).unwrap().assert().code(code);
        let output = finished.get_output();
        let text = String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap();
        assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}']), "{text:?}");
        text
    }
}

#[test]
fn info_sums_up_a_recording() {
    let shell = Shell::new();
    let fingerprint = Schema::of::<Game>().unwrap().fingerprint();
    let expected = format!(
        "fingerprint  {fingerprint:016x}
frames       4
end          clean
checkpoints  none
metadata     level = cave\\u{{1b}}[2J

event           count      bytes  frames a column: 1
Chat\\u{{9b}}          1         12  █
Damage              7         38  ▃▃▆█
"
    );
    assert_eq!(shell.run("info -", 0), expected);
    assert!(shell.run("info cut", 1).contains("frames       3\nend          truncated"));
    assert!(shell.run("info long", 0).contains(&format!(
        "75001     {}  {}▄\n",
        275_258,
        "█".repeat(24)
    )));
}

#[test]
fn dump_prints_text_and_json_lines() {
    let shell = Shell::new();
    let text = r#"     0 Chat\u{9b}({1: "hi\u{1b}[2J\u{202e}"})
     0 Damage { amount: 9, source: Trap(NaN, Some(-170141183460469231731687303715884105728)) }
     1 Damage { amount: 1, source: Fall }
"#;
    assert_eq!(shell.run("dump a --frames ..2", 0), text);
    let json = r#"{"frame":0,"event":"Chat\u009b","value":[[1,"hi\u001b[2J\u202e"]]}
{"frame":0,"event":"Damage","value":{"amount":9,"source":{"Trap":["NaN",-170141183460469231731687303715884105728]}}}
{"frame":1,"event":"Damage","value":{"amount":1,"source":"Fall"}}
"#;
    assert_eq!(shell.run("dump - --json -f 0..=1", 0), json);
    for (filter, lines) in [("-e Damage", 7), ("-f 2", 2), ("-f 2..", 5)] {
        assert_eq!(shell.run(&format!("dump a {filter}"), 0).lines().count(), lines);
    }
}

#[test]
fn dump_says_when_the_range_is_past_the_end() {
    assert_eq!(Shell::new().run("dump a -f 9", 0), "note: a has only 4 frames\n");
}

#[test]
fn dump_prints_every_whole_frame_before_the_damage() {
    let text = Shell::new().run("dump cut -f 2..", 2);
    assert!(text.ends_with(
        "source: Fall }\nerror: cut: the recording is truncated after 3 whole frames\n"
    ));
}

#[test]
fn diff_finds_where_recordings_part() {
    let shell = Shell::new();
    assert_eq!(shell.run("diff a -", 0), "the events are the same in all 4 frames\n");
    assert_eq!(
        shell.run("diff a changed", 1),
        "frame 3 differs at Damage[0].amount\n  a: 3\n  changed: 2\n"
    );
    assert_eq!(shell.run("diff long a", 1), "a ends after 4 frames, and long goes on\n");
    assert!(shell.run("diff a bigger", 0).contains("the schemas differ"));
}

#[test]
fn check_has_exit_codes_for_ci() {
    let shell = Shell::new();
    assert_eq!(shell.run("check game.json - --deny changes", 0), "no changes\n");
    assert!(shell.run("check game.json bigger", 0).starts_with("warning: event added\n  --> Aim"));
    shell.run("check game.json bigger --deny peers", 1);
    assert!(shell.run("check bigger game.json", 1).starts_with("error: event removed"));
}

#[test]
fn check_takes_a_new_name_only_with_an_alias() {
    let shell = Shell::new();
    let old = fs::read_to_string(shell.0.path().join("game.json")).unwrap();
    let renamed = old.replace("\"amount\"", "\"points\"");
    let aliased = (old.replace("\"amount\"", "\"points\", \"aliases\": [\"amount\"]"))
        .replace("\"format\": 1", "\"format\": 2");
    fs::write(shell.0.path().join("renamed.json"), renamed).unwrap();
    fs::write(shell.0.path().join("aliased.json"), aliased).unwrap();
    for old in ["game.json", "a"] {
        assert!(shell.run(&format!("check {old} renamed.json"), 1).contains("alias = \"amount\""));
        assert!(shell.run(&format!("check {old} aliased.json"), 0).starts_with("warning: renamed"));
    }
}

#[test]
fn schema_prints_a_schema_file() {
    let printed = Schema::from_json(Shell::new().run("schema a", 0)).unwrap();
    assert_eq!(printed.to_json(), Schema::of::<Game>().unwrap().to_json());
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let shell = Shell::new();
    for (line, message) in [
        ("info missing", "error: missing: "),
        ("info empty", "empty: the file is empty"),
        ("check empty a", "empty: the file is empty"),
        ("dump game.json", "game.json: the file is not a recording"),
        ("dump a -e Damge", "no event named `Damge`; it has Chat"),
        ("dump a -f 5..2", "holds no frame"),
        ("dump a -f 1-3", "expected 7, 10..20"),
        ("dump a --max-bytes 5", "a: frame 0: the frame is over the `bytes` limit of 5"),
        (
            "diff a cut",
            "the first 3 frames are the same, but then: cut: the recording is truncated",
        ),
        ("diff - -", "only one"),
    ] {
        let text = shell.run(line, 2);
        assert!(text.contains(message), "{text}");
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let shell = Shell::new();
    for (line, code) in [("dump long", 0), ("dump long --json", 0), ("check bigger a", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = shell.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(code), 0));
    }
}

#[test]
fn no_color_wins() {
    let shell = Shell::new();
    let has_color = |no_color: &str| {
        let mut command = shell.command("dump a");
        command
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", no_color)
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert_eq!([has_color(""), has_color("1")], [true, false]);
}

/// Frames 0 to 29 in format 2, with a checkpoint before every third. `refused` is not recordable.
fn seekable(refused: Option<u32>, flight_bytes: usize) -> Vec<u8> {
    let (mut flight, mut events) = (FlightRecorder::new(flight_bytes).unwrap(), Game::new());
    for amount in 0..30 {
        if amount % 3 == 0 {
            flight.checkpoint(b"state").unwrap();
        }
        events.send(Damage { amount, source: Source::Fall });
        events.swap_buffers();
        if refused == Some(amount) {
            events.drain::<Damage>().for_each(drop);
        }
        assert_eq!(flight.record(&events).is_err(), refused == Some(amount));
    }
    flight.write_to(Vec::new(), &[]).unwrap()
}

impl Shell {
    fn with(files: &[(&str, Vec<u8>)]) -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| fs::write(shell.0.path().join(name), bytes).unwrap());
        shell
    }
}

#[test]
fn info_shows_checkpoints_and_where_a_flight_recording_starts() {
    let shell = Shell::with(&[("a", seekable(None, 9999)), ("tail", seekable(None, 100))]);
    let checkpoints =
        "10 (50 bytes), before frame 0, 3, 6, 9, 12, 15, 18, 21, and 2 more, up to frame 27";
    assert!(shell.run("info a", 0).contains(&format!("checkpoints  {checkpoints}\n")));
    let tail = shell.run("info tail", 0);
    assert!(
        tail.contains("frames       6, from frame 24\n") && tail.ends_with(" ██████\n"),
        "{tail}"
    );
    assert_eq!(shell.run("dump tail -f ..5", 0), "note: tail starts at frame 24\n");
    assert_eq!(
        shell.run("diff - tail", 0),
        "the events are the same in all 6 frames\n\
         note: only one has frames before 24, which were not compared\n"
    );
    let empty = Recorder::<Game, _>::seekable(Vec::new(), &[]).unwrap().finish().unwrap();
    fs::write(shell.0.path().join("empty"), empty).unwrap();
    assert!(shell.run("diff tail empty", 1).starts_with("no frame is in both: empty ends before"));
}

#[test]
fn every_command_reports_a_refused_frame() {
    let shell = Shell::with(&[("a", seekable(None, 9999)), ("hole", seekable(Some(4), 9999))]);
    assert!(shell.run("info hole", 1).contains("refused      frame 4: `Damage`: "));
    let dump = shell.run("dump hole -f 3..6", 1);
    assert!(
        dump.contains(
            "     5 Damage { amount: 5, source: Fall }\nwarning: hole: frame 4 was refused"
        )
    );
    let diff = shell.run("diff a hole", 1);
    assert!(diff.starts_with("frame 4 cannot be compared, since the recorder of hole refused it"));
}

#[test]
fn dump_seeks_in_a_file_and_reads_on_in_a_pipe() {
    let whole = seekable(None, 9999);
    let mut damaged = whole.clone();
    damaged[whole.windows(5).position(|bytes| bytes == b"state").unwrap()] ^= 1;
    let shell = Shell::with(&[("a", whole), ("damaged", damaged)]);
    for file in ["a", "-", "damaged"] {
        let line = shell.run(&format!("dump {file} -f 20"), 0);
        assert_eq!(line, "    20 Damage { amount: 20, source: Fall }\n");
    }
    assert!(shell.run("dump damaged -f 1", 2).contains("corrupt"));
}

#[test]
fn bytes_after_the_end_mark_get_a_note() {
    for file in [record::<Game>(4, |frame| frame), seekable(None, 9999)] {
        let note = format!("note: twice has {} more bytes after its end mark", file.len());
        let shell = Shell::with(&[("twice", file.repeat(2)), ("a", file)]);
        for line in ["info twice", "diff a twice", "diff twice a", "dump twice"] {
            assert!(shell.run(line, 0).contains(&note), "{line}");
        }
    }
}

#[test]
fn diff_says_when_only_the_order_differs() {
    let file = |amounts: [u32; 2]| {
        let (mut recorder, mut events) = (Recorder::new(Vec::new()).unwrap(), Game::new());
        events.send_batch(amounts.map(|amount| Damage { amount, source: Source::Fall }));
        events.swap_buffers();
        recorder.record(&events).and_then(|()| recorder.finish()).unwrap()
    };
    let shell = Shell::with(&[("a", file([1, 2])), ("b", file([2, 1]))]);
    assert!(shell.run("diff a b", 1).contains("note: only the order differs"));
}

#[test]
fn follow_prints_each_frame_as_it_comes_and_ends_with_the_recording() {
    let whole = seekable(None, 9999);
    let (start, rest) = whole.split_at(whole.len() - 300);
    for is_restarted in [false, true] {
        let shell = Shell::with(&[("a", start.to_vec())]);
        let so_far = shell.run("dump a -f 2..", 2).lines().count() - 1;
        let mut command = shell.command("dump a --follow -f 2..");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(lines.by_ref().take(so_far).count(), so_far);

        let mut file = File::options().append(true).open(shell.0.path().join("a")).unwrap();
        if is_restarted { file.set_len(0) } else { file.write_all(rest) }.unwrap();
        let expected = if is_restarted { (0, Some(2)) } else { (28 - so_far, Some(0)) };
        assert_eq!((lines.count(), child.wait().unwrap().code()), expected);
    }
}

#[derive(Serialize, Deserialize)]
struct Peer {
    fuses: Timers<Damage>,
    #[serde(skip)]
    amount: u32,
}

impl Simulation for Peer {
    type Events = Game;

    fn tick(&mut self, events: &mut Game) {
        assert!(events.read::<Chat>().is_empty());
        self.fuses.after(100, Damage { amount: self.amount, source: Source::Fall });
    }
}

/// Six frames, and a seventh that panics.
fn crash_report(amount: u32) -> Vec<u8> {
    let peer = Peer { fuses: Timers::new(), amount };
    let mut runner = Runner::new(peer).unwrap().with_checkpoint_period(4);
    let reporter = runner.reporter();
    (0..6).for_each(|_| runner.step().unwrap());
    runner.inputs().send(Chat(BTreeMap::new()));
    std::thread::spawn(move || runner.step()).join().unwrap_err();
    reporter.write_to(Vec::new(), &[]).unwrap()
}

#[test]
fn a_runners_states_are_compared_and_its_fatal_frame_is_shown() {
    let shell = Shell::with(&[("a", crash_report(3)), ("b", crash_report(4))]);
    assert_eq!(
        shell.run("diff a b", 1),
        "the state before frame 4 differs at fuses::V2[1][0].amount\n  a: 3\n  b: 4\n"
    );
    assert_eq!(
        shell.run("diff a a", 0),
        "the events are the same in all 7 frames\nnote: the states were last compared before frame 4\n"
    );
    assert!(shell.run("info a", 0).contains("\nunfinished   frame 6\n"));
    let dump = shell.run("dump a", 0);
    assert!(dump.contains("6 Chat") && dump.contains("the tick of frame 6 never ended"), "{dump}");
}

#[test]
fn diff_says_which_game_crashed() {
    let mut runner = Runner::new(Peer { fuses: Timers::new(), amount: 3 }).unwrap();
    (0..9).for_each(|_| runner.step().unwrap());
    let sound = runner.reporter().write_to(Vec::new(), &[]).unwrap();
    let diff = Shell::with(&[("a", sound), ("b", crash_report(3))]).run("diff a b", 1);
    assert!(
        diff.ends_with("note: in b the tick of frame 6 never ended, as in a crash\n"),
        "{diff}"
    );
}
