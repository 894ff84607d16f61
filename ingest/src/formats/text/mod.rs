//! Tables of text: CSV with any usual delimiter, XYZ, PTS and Niagara's `.hcsv`.
//!
//! The file is read twice. The first pass learns each column's type and the decimal mark from every
//! row, so that nothing is guessed from the first few. The second converts.

mod dialect;
mod lines;
mod plan;
mod profile;
mod rows;
mod units;
mod write;

use dialect::Dialect;
use plan::Plan;
use profile::Profile;
use rows::Rows;
pub(crate) use write::write;

use super::Input;
use crate::Result;
use crate::import::{Sink, split_by_time};
use crate::sheet::charset::Charset;
use crate::sheet::number::DecimalMark;

/// Rows are handed over once they hold about this many cells.
const BATCH_CELLS: usize = 1 << 17;

pub(super) fn recognises(head: &[u8]) -> bool {
    Charset::detect(head).is_some()
}

pub(super) fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let dialect = Dialect::detect(input, sink)?;
    let first_pass = |mark, sink: &mut Sink| {
        Profile::of(Rows::new(input, &dialect)?, mark, |at| {
            sink.report_progress(at, 2 * input.len())
        })
    };
    let mut profile = first_pass(dialect.likely_mark, sink)?;
    let mark: DecimalMark = profile.decimal_mark(&dialect)?;
    if mark != dialect.likely_mark {
        profile = first_pass(mark, sink)?;
    }

    let plan = Plan::new(&dialect, &profile, mark, sink)?;
    let mut rows = Rows::new(input, &dialect)?;
    let mut batch = plan.empty_batch();
    while rows.advance()? {
        plan.add_row(&rows.cells, &mut batch).map_err(|error| error.at_line(rows.line))?;
        if batch.count * dialect.width >= BATCH_CELLS {
            sink.push(&std::mem::replace(&mut batch, plan.empty_batch()))?;
            sink.report_progress(input.len() + rows.offset(), 2 * input.len());
        }
    }
    sink.push(&batch)?;
    split_by_time(sink, is_named_as_cache(input))
}

/// A further extension, such as `.gz`, may follow.
fn is_named_as_cache(input: &Input) -> bool {
    let name = input.path().file_name().unwrap_or_default().to_string_lossy();
    name.rsplit('.').take(2).any(|extension| extension.eq_ignore_ascii_case("hcsv"))
}
