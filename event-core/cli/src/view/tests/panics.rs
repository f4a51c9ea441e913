//! The real binary cannot be made to fail at will, so this test runs itself on a terminal.

use std::io::Read;
use std::{env, thread};

use anyhow::bail;
use pty_process::blocking::{Command, open};

use crate::view::terminal::{exit_on_panic, with_terminal};

const ENDING: &str = "EVENTLOG_TEST_ENDING";

#[test]
fn a_panic_or_an_error_is_shown_on_the_restored_terminal() {
    if let Ok(ending) = env::var(ENDING) {
        exit_on_panic();
        let result = with_terminal(|terminal, _| {
            terminal.hide_cursor()?;
            match ending.as_str() {
                "panic" => panic!("the cause"),
                "thread" => _ = thread::spawn(|| panic!("the cause")).join(),
                _ => bail!("the cause"),
            }
            Ok(())
        });
        return println!("{result:?} and went on");
    }
    for ending in ["panic", "thread", "error"] {
        let ((mut pty, pts), mut output) = (open().unwrap(), Vec::new());
        let test = Command::new(env::current_exe().unwrap()).env(ENDING, ending);
        let args = [thread::current().name().unwrap().to_owned(), "--nocapture".to_owned()];
        let mut test = test.args(args).spawn(pts).unwrap();
        // A closed terminal gives an error in place of an end.
        _ = pty.read_to_end(&mut output);
        assert_eq!(test.wait().unwrap().success(), ending == "error");

        let mut terminal = vt100::Parser::new(200, 80, 0);
        terminal.process(&output);
        let (screen, text) = (terminal.screen(), terminal.screen().contents());
        assert!(!screen.alternate_screen() && !screen.hide_cursor(), "{ending}");
        assert!(text.contains("the cause"), "{text}");
        assert_eq!(text.contains("went on"), ending == "error", "{text}");
    }
}
