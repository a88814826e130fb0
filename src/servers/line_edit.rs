//! Editing files of `key=value` lines, where a comment line marks an estimate.

use std::ops::Range;

use super::{SourceFile, Splice};

/// How a comment of ours starts, so that it goes when its value does.
pub(crate) const MARK: &str = "npcstat estimate";

/// A comment of ours, with the interval that it gives in the server's units.
#[derive(Clone, Copy)]
pub(super) struct Mark(Option<(i64, i64)>);

impl Mark {
    pub fn admits(self, number: Option<i64>) -> bool {
        self.0.zip(number).is_none_or(|((low, high), number)| (low..=high).contains(&number))
    }
}

/// Each line without its end, and its offset.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line.trim_end_matches(['\r', '\n'])))
    })
}

pub(super) struct LineEditor<'a> {
    pub file: &'a SourceFile<'a>,
    /// What starts a comment.
    pub comment: &'static str,
}

impl LineEditor<'_> {
    fn line_start(&self, at: usize) -> usize {
        self.file.text.as_bytes()[..at]
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map_or(0, |end| end + 1)
    }

    fn indent(&self, at: usize) -> &str {
        let line = &self.file.text[self.line_start(at)..at];
        &line[..line.len() - line.trim_start().len()]
    }

    /// The comment of ours above the line of `at`.
    pub fn mark_above(&self, at: usize) -> Option<Mark> {
        let start = self.line_start(at);
        let above = self.file.text[self.line_start(start.checked_sub(1)?)..start].trim();
        let rest = above.strip_prefix(self.comment)?.trim_start().strip_prefix(MARK)?;
        let ends = rest.rsplit(':').next().and_then(|interval| interval.split_once(" to "));
        Some(Mark(ends.and_then(|(low, high)| low.trim().parse().ok().zip(high.parse().ok()))))
    }

    /// Puts the remark above the line of `at`, in place of an earlier one.
    pub fn mark(&self, at: usize, remark: Option<&str>) -> Splice {
        let start = self.line_start(at);
        let above = self.mark_above(at).map_or(start, |_| self.line_start(start - 1));
        let line =
            |remark| format!("{}{} {remark}{}", self.indent(at), self.comment, self.file.newline());
        (above..start, remark.map(line).unwrap_or_default())
    }

    pub fn replace(&self, value: Range<usize>, text: String, remark: Option<&str>) -> [Splice; 2] {
        [self.mark(value.start, remark), (value, text)]
    }

    pub fn remove_line(&self, at: usize) -> [Splice; 2] {
        let end = self.file.text[at..].find('\n').map_or(self.file.text.len(), |end| at + end + 1);
        [self.mark(at, None), (self.line_start(at)..end, String::new())]
    }

    /// Adds a line after the one of `at`.
    pub fn add_after(&self, at: usize, line: &str, remark: Option<&str>) -> Splice {
        let end =
            self.file.text[at..].find(['\r', '\n']).map_or(self.file.text.len(), |end| at + end);
        let lines = remark
            .map(|remark| format!("{} {remark}", self.comment))
            .into_iter()
            .chain([line.to_owned()]);
        (
            end..end,
            lines.map(|line| format!("{}{}{line}", self.file.newline(), self.indent(at))).collect(),
        )
    }
}
