//! Wavefront OBJ: points, faces, lines and free-form curves.

mod attributes;
mod free_form;
mod model;
mod statements;

use model::Model;
use statements::Statements;

use super::Input;
use super::input::HEAD_SIZE;
use crate::Result;
use crate::import::Sink;

/// What a file may start with.
const OPENINGS: &[&str] =
    &["v", "vt", "vn", "vp", "f", "l", "p", "o", "g", "s", "mtllib", "usemtl", "cstype", "deg"];

/// OBJ has no signature, and a table's first column may be titled `v` or `g`. So the first
/// statement is not enough: a point, a library or a second statement must confirm it.
pub(super) fn recognises(head: &[u8]) -> bool {
    let statements: Vec<_> = Statements::new(head).map(|(_, text)| text).collect();
    let statements: Vec<Vec<&str>> =
        statements.iter().map(|text| text.split_ascii_whitespace().collect()).collect();
    let is_known = |words: &Vec<&str>| words.first().is_some_and(|word| OPENINGS.contains(word));
    let confirms = |words: &Vec<&str>| match words[..] {
        ["v", x, y, z, ..] => [x, y, z].iter().all(|word| word.parse::<f64>().is_ok()),
        ["mtllib", ..] => true,
        _ => false,
    };
    match &statements[..] {
        [] => has_obj_comment(head) || head.contains(&b'#') && may_be_empty_frame(head),
        // A lone `g` may be all that is left of a GLB.
        [only] if head.len() > 1 && ["o", "g", "usemtl"].contains(&only[0]) => {
            may_be_empty_frame(head)
        }
        [first, rest @ ..] => {
            is_known(first)
                && (rest.first().is_some_and(is_known) || statements.iter().any(confirms))
        }
    }
}

/// For files whose opening comment, often a licence, is longer than the head.
fn has_obj_comment(head: &[u8]) -> bool {
    has_word(head, "obj") || has_word(head, "wavefront")
}

/// Whether `head` is the whole file, and not the header of a table that has no rows.
fn may_be_empty_frame(head: &[u8]) -> bool {
    (head.len() as u64) < HEAD_SIZE && !["x", "y", "z"].iter().all(|axis| has_word(head, axis))
}

fn has_word(head: &[u8], wanted: &str) -> bool {
    let mut words = head.split(|byte| !byte.is_ascii_alphanumeric());
    words.any(|word| word.eq_ignore_ascii_case(wanted.as_bytes()))
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let bytes = input.read_at(0, input.len(), "its text")?;
    let (mut model, mut statements) = (Model::default(), Statements::new(&bytes));
    while let Some((line, text)) = statements.next() {
        model.read(line, &text).map_err(|error| error.at_line(line))?;
        if line.is_multiple_of(1 << 14) {
            sink.report_progress(input.len() - statements.bytes_left(), input.len());
        }
    }
    drop(bytes);
    model.finish(sink)
}
