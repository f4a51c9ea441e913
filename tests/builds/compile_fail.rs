//! Each file in `tests/ui` is a mistake. After a change to a message, run with `TRYBUILD=overwrite`
//! and read the diff.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::assert_contains;
use crate::downstream::{cargo, scratch};

#[rustversion::attr(not(stable(1.95)), ignore = "the whole messages are those of Rust 1.95")]
#[test]
fn mistakes_give_exactly_these_errors() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}

/// Each case ends with what its errors say on any compiler, in lines that start with `//~`.
#[test]
fn mistakes_do_not_compile_and_name_the_fix() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = fs::read_dir(folder.join("ui")).unwrap().map(|file| file.unwrap().path());
    let cases: Vec<_> = files.filter(|path| path.extension().unwrap() == "rs").collect();
    let errors = errors_of(folder, &cases);

    for case in &cases {
        let own = errors.iter().filter(|(file, _)| file == case);
        let printed: String = own.map(|(_, text)| text.as_str()).collect();
        let source = fs::read_to_string(case).unwrap();
        let expected: Vec<_> = source.lines().filter_map(|l| l.strip_prefix("//~ ")).collect();
        assert!(!expected.is_empty(), "{case:?} expects nothing");
        expected.into_iter().for_each(|words| assert_contains(&printed, words));
    }
}

/// Checks each case as a program of one package, and returns each error with its case.
fn errors_of(folder: &Path, cases: &[PathBuf]) -> Vec<(PathBuf, String)> {
    let (library, facade) = (folder.join("../event-core"), folder.join("facade"));
    let mut manifest = format!(
        "[workspace]\n[package]\nname = 'mistakes'\nedition = '2024'\n\
         [profile.dev]\ndebug = false\nincremental = false\n\
         [dependencies]\nevent-core = {{ path = {library:?}, features = ['rayon', 'schema'] }}\n\
         facade = {{ path = {facade:?} }}\nserde_json = '1'\n\
         serde = {{ version = '1', features = ['derive'] }}\n"
    );
    for (index, case) in cases.iter().enumerate() {
        manifest += &format!("[[bin]]\nname = 'case{index}'\npath = {case:?}\n");
    }
    let package = scratch().join("mistakes");
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(folder.join("../Cargo.lock"), package.join("Cargo.lock")).unwrap();

    let mut check = cargo("check --keep-going --message-format json");
    let output = check.current_dir(package).output().unwrap();
    let reports = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let errors = reports.map(Result::unwrap).filter(|report| report["message"]["level"] == "error");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    errors
        .map(|error| {
            (text(&error["target"]["src_path"]).into(), text(&error["message"]["rendered"]))
        })
        .collect()
}
