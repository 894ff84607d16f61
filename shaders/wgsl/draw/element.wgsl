// Finds what a vertex belongs to.

#import draw/plan

// Where the vertices go that the last batch has too many.
const OUT_OF_SIGHT = vec4f(2.0, 2.0, 2.0, 1.0);

struct DrawnVertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) batch: u32,
}

struct DrawnElement {
    exists: bool,
    index: u32,
    vertex: u32,
}

var<uniform> level_draws: array<LevelDraw, MAX_LEVELS>;

fn element_of(drawn: DrawnVertex) -> DrawnElement {
    let number = drawn.index >> LEVEL_SHIFT;
    let level = draw_plan.levels[number];
    let in_batch = drawn.index - (number << LEVEL_SHIFT);
    let place = drawn.batch * level.batch + in_batch / level.vertices;
    let exists = place < level_draws[number].element_count;
    let index = draw_order[level_draws[number].first_element + select(0u, place, exists)].y;
    return DrawnElement(exists, index, level.first_vertex + in_batch % level.vertices);
}
