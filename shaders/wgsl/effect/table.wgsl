// An effect's preset tables. The buffer starts with two words for each: its count of rows, and where it
// starts. A table has a pair of words for each row, the code of a name and its row, sorted by code.
// Its rows follow.

var<storage> effect_tables: array<u32>;

fn table_rows(table: u32) -> u32 {
    return effect_tables[2u * table];
}

// The first word of a row. Past either end it is the nearest row's.
fn table_row_start(table: u32, row: f32, words: u32) -> u32 {
    let rows = table_rows(table);
    return effect_tables[2u * table + 1u] + 2u * rows + min(u32(clamp(row, 0.0, f32(rows))), rows - 1u) * words;
}

// -1 if no row has the name.
fn table_row_named(table: u32, code: i32) -> i32 {
    let names = effect_tables[2u * table + 1u];
    var bounds = vec2u(0u, table_rows(table));
    while bounds.x + 1u < bounds.y {
        let middle = (bounds.x + bounds.y) / 2u;
        bounds = select(vec2u(bounds.x, middle), vec2u(middle, bounds.y), effect_tables[names + 2u * middle] <= u32(code));
    }
    let is_found = effect_tables[names + 2u * bounds.x] == u32(code) && code != 0;
    return select(-1, i32(effect_tables[names + 2u * bounds.x + 1u]), is_found);
}
