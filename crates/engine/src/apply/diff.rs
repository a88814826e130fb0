//! A plan as a unified diff of the files' exact bytes, which `patch` can apply.

use std::io::Write;

use similar::algorithms::{Capture, Replace, histogram};
use similar::{DiffOp, DiffTag};

use super::files::FileChange;

const CONTEXT_LINES: usize = 3;

/// The place of some lines in a hunk's header, such as `12,3`.
fn position(start: usize, end: usize) -> String {
    match end - start {
        0 => format!("{start},0"),
        1 => format!("{end}"),
        count => format!("{},{count}", start + 1),
    }
}

fn write_hunk(hunk: &[DiffOp], old: &[&[u8]], new: &[&[u8]], out: &mut Vec<u8>) {
    let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { return };
    let from = position(first.old_range().start, last.old_range().end);
    let to = position(first.new_range().start, last.new_range().end);
    let _ = writeln!(out, "@@ -{from} +{to} @@");
    let mut write_lines = |sign: u8, lines: &[&[u8]]| {
        for line in lines {
            out.push(sign);
            out.extend_from_slice(line);
            if !line.ends_with(b"\n") {
                out.extend_from_slice(b"\n\\ No newline at end of file\n");
            }
        }
    };
    for step in hunk {
        if step.tag() == DiffTag::Equal {
            write_lines(b' ', &old[step.old_range()]);
        } else {
            write_lines(b'-', &old[step.old_range()]);
            write_lines(b'+', &new[step.new_range()]);
        }
    }
}

impl FileChange<'_> {
    pub fn diff(&self) -> Vec<u8> {
        let name = self.path.to_string_lossy().replace(char::is_control, "?");
        // Git and `patch` want slashes, on Windows too.
        let name = name.replace(std::path::MAIN_SEPARATOR, "/");
        if self.is_binary {
            return format!("Binary files {name} and {name} differ\n").into_bytes();
        }
        let sides = [self.old.as_deref(), self.new.as_deref()];
        let [from, to] = sides.map(|side| if side.is_some() { &name } else { "/dev/null" });
        let [old, new] = sides.map(|side| {
            side.unwrap_or_default().split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>()
        });
        // Other algorithms are slow on a file of many records that look alike.
        let mut steps = Replace::new(Capture::new());
        let Ok(()) = histogram::diff(&mut steps, &old[..], 0..old.len(), &new[..], 0..new.len());
        let hunks = similar::group_diff_ops(steps.into_inner().into_ops(), CONTEXT_LINES);
        let mut out = Vec::new();
        if !hunks.is_empty() {
            let _ = writeln!(out, "--- {from}\n+++ {to}");
        }
        for hunk in hunks {
            write_hunk(&hunk, &old, &new, &mut out);
        }
        out
    }
}
