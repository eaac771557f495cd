//! A page's outline as plain data, before and after its controls have numbers.

use std::fmt::Write;

use super::locator::{Locator, Node};

/// Which part of the page a snapshot shows.
#[derive(Clone, Default)]
pub struct View {
    pub scope: Option<Locator>,
    pub interactive: bool,
    pub viewport: bool,
    pub depth: Option<usize>,
    pub grep: Option<String>,
}

/// Whether a person can get at what a line shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Reachable,
    Inert,
    BehindModal,
}

/// The page scripts have quoted all of the page's text in it.
pub struct Line<Text = String> {
    pub depth: usize,
    pub reach: Reach,
    pub has_ref: bool,
    pub text: Text,
}

pub enum Piece {
    Text(String),
    Ref(Node),
}

pub struct Snapshot<Text = String> {
    /// The id of the document, if the view was of that of the frame which was asked.
    pub document: Option<String>,
    pub view: View,
    pub lines: Vec<Line<Text>>,
    /// A modal dialog has gone, and what was behind it has never been printed.
    pub is_newly_unfolded: bool,
}

/// A snapshot whose controls have no numbers yet.
pub type Capture = Snapshot<Vec<Piece>>;

impl Capture {
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.lines.iter().flat_map(|line| &line.text).filter_map(|piece| match piece {
            Piece::Ref(node) => Some(node),
            Piece::Text(_) => None,
        })
    }

    pub(super) fn numbered(self, mut number: impl FnMut(Node) -> u32) -> Snapshot {
        let write = |Line { depth, reach, has_ref, text: pieces }: Line<Vec<Piece>>| {
            let mut text = String::new();
            for piece in pieces {
                match piece {
                    Piece::Text(part) => text += &part,
                    Piece::Ref(node) => _ = write!(text, "@e{}", number(node)),
                }
            }
            Line { depth, reach, has_ref, text }
        };
        let Self { document, view, lines, is_newly_unfolded } = self;
        Snapshot { document, view, lines: lines.into_iter().map(write).collect(), is_newly_unfolded }
    }
}
