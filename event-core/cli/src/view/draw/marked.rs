//! Highlights search matches and differences in the text of an event or a state.

use std::ops::Range;

use ratatui::prelude::*;

use super::parts::BAD;
use crate::view::model::Viewer;
use crate::view::read::page::Cell;

const MATCH: Style = Style::new().yellow().bold().underlined();
const GAPS: [char; 2] = [' ', '\n'];

/// The text of an event or a state, with highlights. They mark the matches of the current search and,
/// when two files are compared, each word that differs from the word at the same position in the other
/// file.
pub struct Marked<'a> {
    text: &'a str,
    /// The style of each byte of `text`.
    styles: Vec<Style>,
}

impl<'a> Marked<'a> {
    pub fn new(viewer: &Viewer, cell: &'a Cell, other: Option<&Cell>) -> Self {
        let text = cell.text.as_str();
        let mut styles = vec![if cell.is_error { BAD } else { Style::new() }; text.len()];
        if viewer.files.is_pair() {
            let mut others = other.map_or("", |it| &it.text).split_inclusive(GAPS);
            let mut at = 0;
            for word in text.split_inclusive(GAPS) {
                if others.next() != Some(word) {
                    styles[at..at + word.trim_end_matches([' ', '\n', ',']).len()].fill(BAD);
                }
                at += word.len();
            }
        }
        for found in viewer.needle.iter().flat_map(|needle| needle.matches(text)) {
            styles[found].fill(MATCH);
        }
        Self { text, styles }
    }

    pub fn line(&self, bytes: Range<usize>) -> Line<'a> {
        let mut rest = &self.text[bytes.clone()];
        let span = |run: &[Style]| {
            let text;
            (text, rest) = rest.split_at(run.len());
            Span::styled(text, run[0])
        };
        self.styles[bytes].chunk_by(Style::eq).map(span).collect()
    }
}
