//! Value blocks: a tuple for each element, stored by element, by component or in pages.

use super::budget::Budget;
use super::fault::{Checked, malformed};
use super::node::Node;
use crate::bytes::Bytes;
use crate::numbers::Storage;

/// What the rest of the document says that a block holds.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub count: usize,
    pub width: usize,
    pub storage: Storage,
}

/// The tuples, element by element.
pub(super) fn read_block(block: Node, extent: Extent, budget: &mut Budget) -> Checked<Bytes> {
    let Extent { count, width, storage } = extent;
    let (tuples, arrays) = (block.get("tuples"), block.get("arrays"));
    if !tuples.is_null() {
        if tuples.len() != count {
            return wrong_count(tuples.len(), count);
        }
        return match tuples {
            Node::Numbers(numbers) if width == 1 => Ok(numbers.to(storage)),
            _ => equal_rows(tuples, "tuples", width, storage),
        };
    }
    if !arrays.is_null() {
        if arrays.item(0).len() != count {
            return wrong_count(arrays.item(0).len(), count);
        } else if count == 0 {
            return Ok(Bytes::default());
        } else if arrays.len() != width {
            return malformed(format!("it has {} components, not {width}", arrays.len()));
        }
        let components = equal_rows(arrays, "arrays", count, storage)?;
        return Ok(interleave(&components, extent));
    }
    read_pages(block, extent, budget)
}

pub(super) fn wrong_count<T>(found: usize, count: usize) -> Checked<T> {
    malformed(format!("it has values for {found} elements, but the file claims {count}"))
}

fn equal_rows(list: Node, name: &str, len: usize, storage: Storage) -> Checked<Bytes> {
    let (numbers, ends) = list.rows(name)?;
    match ends.iter().zip(1..).position(|(&end, rows)| end != rows * len) {
        Some(row) => malformed(format!("list {row} of `{name}` does not have {len} numbers")),
        None => Ok(numbers.to(storage)),
    }
}

/// Turns whole components, one after another, into tuples.
pub(super) fn interleave(components: &[u8], Extent { count, width, storage }: Extent) -> Bytes {
    let (size, mut tuples) = (storage.size(), Bytes::zeroed(components.len()));
    for (at, number) in components.chunks_exact(size).enumerate() {
        tuples[(at % count * width + at / count) * size..][..size].copy_from_slice(number);
    }
    tuples
}

/// Components that are stored together, and whether each page holds only one value for them.
struct Subvector<'a> {
    width: usize,
    constant_pages: Node<'a>,
}

fn read_pages(block: Node, extent: Extent, budget: &mut Budget) -> Checked<Bytes> {
    let Extent { count, width, storage } = extent;
    let data = block.get("rawpagedata").numbers("rawpagedata")?;
    let page_len = block.count_of("pagesize")?;
    if page_len == 0 {
        return malformed("`pagesize` is 0");
    }
    let subvectors = subvectors(block, width, count.div_ceil(page_len))?;
    let stored_elements = |subvector: &Subvector| {
        let constant = subvector.constant_pages.items().enumerate().filter(|flag| flag.1.is_true());
        count - constant.map(|(page, _)| page_len.min(count - page * page_len) - 1).sum::<usize>()
    };
    let needed: usize = subvectors.iter().map(|each| each.width * stored_elements(each)).sum();
    if needed != data.len() {
        return malformed(format!(
            "it has {} numbers, but the {count} elements that the file claims need {needed}",
            data.len()
        ));
    }
    budget.spend(count * width - needed, storage.size())?;

    let data = data.to(storage);
    if subvectors.len() == 1 && needed == count * width {
        return Ok(data);
    }
    let tuple_size = width * storage.size();
    let (mut tuples, mut unread) = (Bytes::zeroed(count * tuple_size), &data[..]);
    for (number, page) in tuples.chunks_mut(page_len * tuple_size).enumerate() {
        let mut offset = 0;
        for subvector in &subvectors {
            let size = subvector.width * storage.size();
            let step = if subvector.constant_pages.item(number).is_true() { 0 } else { size };
            for (at, tuple) in page.chunks_exact_mut(tuple_size).enumerate() {
                tuple[offset..][..size].copy_from_slice(&unread[at * step..][..size]);
            }
            unread = &unread[(page.len() / tuple_size - 1) * step + size..];
            offset += size;
        }
    }
    Ok(tuples)
}

fn subvectors(block: Node, width: usize, pages: usize) -> Checked<Vec<Subvector>> {
    let widths = match block.get("packing") {
        packing if packing.len() == 0 => vec![width as u32],
        packing => packing.indices("packing")?,
    };
    if widths.contains(&0) || widths.iter().map(|&each| each as usize).sum::<usize>() != width {
        return malformed(format!("`packing` does not add up to its size of {width}"));
    }
    let flags = block.get("constantpageflags");
    let subvector = |(at, &width): (usize, &u32)| match flags.item(at).len() {
        len if len == 0 || len == pages => {
            Ok(Subvector { width: width as usize, constant_pages: flags.item(at) })
        }
        len => malformed(format!("it has flags for {len} pages, but the file claims {pages}")),
    };
    widths.iter().enumerate().map(subvector).collect()
}
