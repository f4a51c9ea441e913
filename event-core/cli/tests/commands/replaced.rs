//! Files that are replaced while `dump --follow` has them open.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::SystemTime;

use crate::{Game, Shell, record};

type Change<'a> = &'a dyn Fn(&Path);

/// In the small recordings, this takes away the end mark and a part of the last frame.
const CUT: usize = 60;

/// Follows `whole` less its last bytes, and once all that is printed, calls `change` with the file.
/// Returns the further lines, the error and the exit code.
fn follow(whole: &[u8], change: impl FnOnce(&Path)) -> (usize, String, Option<i32>) {
    let shell = Shell::with(&[("a", whole[..whole.len() - CUT].to_vec())]);
    let so_far = shell.command("dump a").output().unwrap().stdout.lines().count();
    let mut command = shell.command("dump a --follow");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.by_ref().take(so_far).count(), so_far);
    change(&shell.0.path().join("a"));
    let (lines, output) = (lines.count(), child.wait_with_output().unwrap());
    (lines, String::from_utf8(output.stderr).unwrap(), output.status.code())
}

/// With no moment at which the file is shorter.
fn write_over(path: &Path, bytes: &[u8]) {
    File::options().write(true).open(path).unwrap().write_all(bytes).unwrap();
}

#[test]
fn another_run_is_never_spliced_on() {
    let (first, second) = (record::<Game>(20_000, |_| 1), record::<Game>(30_000, |_| 2));
    let (lines, error, code) = follow(&first, |path| write_over(path, &second));
    assert!(lines == 0 && code == Some(2) && error.contains("written over"), "{error}");
}

#[test]
fn each_format_is_watched() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data");
    for name in ["v1.evlog", "v2.evlog", "v3.evlog", "v4.evlog"] {
        let (whole, other) = (fs::read(samples.join(name)).unwrap(), record::<Game>(999, |_| 1));
        let rename_over = |path: &Path| {
            fs::write(path.with_extension("new"), &whole).unwrap();
            fs::rename(path.with_extension("new"), path).unwrap();
        };
        let changes: [(Change<'_>, _); 3] = [
            (&|path| fs::remove_file(path).unwrap(), "deleted"),
            (&rename_over, "replaced"),
            (&|path| write_over(path, &other), "written over"),
        ];
        for (change, cause) in changes {
            let (lines, error, code) = follow(&whole, change);
            assert!(lines == 0 && code == Some(2) && error.contains(cause), "{name}: {error}");
        }
    }
}

#[test]
fn a_file_that_is_touched_finished_and_moved_is_read_to_its_end() {
    let whole = record::<Game>(4, |_| 1);
    let finished = follow(&whole, |path| {
        let mut file = File::options().append(true).open(path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        file.write_all(&whole[whole.len() - CUT..]).unwrap();
        fs::rename(path, path.with_extension("done")).unwrap();
    });
    assert_eq!(finished, (3, String::new(), Some(0)));
}
