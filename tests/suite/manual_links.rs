//! The manual is also read in a package and in rustdoc, where the rest of the repository is missing.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn pages() -> impl Iterator<Item = PathBuf> {
    fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path())
}

fn prose(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap_or_else(|error| panic!("{page:?}: {error}"));
    text.split("```").step_by(2).collect()
}

fn local_links(page: &Path) -> Vec<String> {
    (prose(page).split("](").skip(1))
        .map(|rest| rest.split(')').next().unwrap().to_owned())
        .filter(|link| !link.starts_with("https://"))
        .collect()
}

fn has_anchor(page: &Path, anchor: &str) -> bool {
    prose(page).lines().filter(|line| line.starts_with('#')).any(|heading| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).eq(anchor.chars())
    })
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    for page in pages().chain(["README.md", "CHANGELOG.md"].map(|it| Path::new(ROOT).join(it))) {
        for link in local_links(&page) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let exists =
                if anchor.is_empty() { target.exists() } else { has_anchor(&target, anchor) };
            assert!(exists, "{page:?} links to {link}");
        }
    }
}

#[test]
fn each_page_is_tested_is_in_rustdoc_and_links_only_to_pages() {
    let read = |file| fs::read_to_string(Path::new(ROOT).join(file)).unwrap();
    let (tested, documented) = (read("tests/manual.rs"), read("event-core/src/manual.rs"));
    for page in pages() {
        let name = page.file_stem().unwrap().to_str().unwrap();
        assert!(tested.contains(&format!("docs/{name}.md")), "{name}");
        assert!(documented.split_whitespace().any(|word| word == name), "{name}");
        assert_eq!(local_links(&page).into_iter().find(|link| link.contains('/')), None, "{name}");
    }
}

#[test]
fn the_front_page_of_rustdoc_lists_each_public_name_under_one_topic() {
    let source = Path::new(ROOT).join("event-core/src");
    let topics = String::from_iter(
        (fs::read_dir(source.join("topics")).unwrap())
            .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()),
    );
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let exports = root.split("\npub use ").skip(1).map(|rest| rest.split(';').next().unwrap());
    let names = Vec::from_iter(
        (exports.flat_map(|export| export.split([',', '{', '}'])))
            .map(|path| path.rsplit("::").next().unwrap().trim())
            .filter(|&name| !name.is_empty() && name != "tools"),
    );
    assert!(names.contains(&"Runner"));
    for name in names {
        assert_eq!(topics.matches(&format!("[`{name}`]")).count(), 1, "{name}");
    }
}
