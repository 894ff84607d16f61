// Finds bricks in a volume's tree. The importer defines `tree_entry(address) -> u32`.

#import bricks/layout

// Remembers the last leaf, so that a nearby cell costs one load instead of four.
struct Cursor {
    root: u32,
    // The leaf's coordinates, packed.
    key: u32,
    // Zero if the tree ends above the leaf.
    leaf: u32,
    // log2 of the width, in cells, of the entry at which the search ended.
    shift: u32,
}

fn new_cursor(volume: u32) -> Cursor {
    return Cursor(volume, 0xffffffffu, 0u, 0u);
}

// Moves to the leaf over `cell`.
fn seek_leaf(cursor: ptr<function, Cursor>, cell: vec3u) {
    let key = (cell.x >> 3u) | ((cell.y >> 3u) << 10u) | ((cell.z >> 3u) << 20u);
    if key != (*cursor).key {
        var node = (*cursor).root;
        var shift = level_shift(0u);
        loop {
            node = tree_entry(node * NODE_ENTRIES + slot_of(cell >> vec3u(shift)));
            if node == 0u {
                break;
            }
            shift -= 3u;
            if shift == 0u {
                break;
            }
        }
        *cursor = Cursor((*cursor).root, key, node, shift);
    }
}

// The leaf entry of `cell`, or zero.
fn find_brick(cursor: ptr<function, Cursor>, cell: vec3u) -> u32 {
    seek_leaf(cursor, cell);
    let entry = tree_entry((*cursor).leaf * NODE_ENTRIES + slot_of(cell));
    return select(entry, 0u, (*cursor).leaf == 0u);
}
