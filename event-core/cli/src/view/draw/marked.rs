//! Colours a text.

use std::ops::Range;

use ratatui::prelude::*;

use super::parts::BAD;
use crate::view::model::Viewer;
use crate::view::read::page::Cell;

const MATCH: Style = Style::new().yellow().bold().underlined();
const GAPS: [char; 2] = [' ', '\n'];

/// A text, with the matches of the search and the words that the other file has otherwise.
pub struct Marked<'a> {
    text: &'a str,
    /// For each byte.
    styles: Vec<Style>,
}

impl<'a> Marked<'a> {
    pub fn new(viewer: &Viewer, cell: &'a Cell, other: Option<&Cell>) -> Self {
        let text = cell.text.as_str();
        let mut styles = vec![if cell.is_error { BAD } else { Style::new() }; text.len()];
        if viewer.files.is_pair() {
            let (mut others, mut at) = (other.map_or("", |it| &it.text).split_inclusive(GAPS), 0);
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
