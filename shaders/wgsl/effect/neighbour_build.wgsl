// Fills a system's grid, around a sort of its keys. The generated part defines `cell_width`.

#import effect/neighbour_grid
#import effect/point

var<storage, read_write> built_grid: NeighbourGrid;
var built_texels: texture_storage_2d<rgba32uint, write>;
var<storage, read_write> cell_keys: array<vec2u>;
var<storage> cell_order: array<vec2u>;

var<workgroup> sketches: array<u32, LANES>;
// Where the points of each quarter of the group's buckets start, and then where they end.
var<workgroup> group_starts: array<vec4u, 2>;

// Instances that sit out this pass stay in the grid. A point that cannot be found lies far away.
fn findable_position(index: u32) -> vec3f {
    let header = own_header(index);
    enter_instance(header.instance, 0.0);
    enter_point(header);
    let is_there = header.instance < effect_clock.instance_count && !header.is_dead && !p.is_absent_;
    return select(vec3f(FAR), p.P, is_there && all(finite_components(p.P)));
}

fn cells_per_metre() -> f32 {
    return 1.0 / max(finite_or_zero(vec3f(cell_width())).x, 1e-6);
}

fn store_texel(index: u32, words: vec4u) {
    textureStore(built_texels, neighbour_texel_of(index), words);
}

@compute @workgroup_size(LANES)
fn key_cells(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index == 0u {
        built_grid.point_count = point_count();
    }
    if index >= point_count() {
        return;
    }
    let position = findable_position(index);
    let per_metre = cells_per_metre();
    if index == own_range().x && own_range().y > 0u {
        built_grid.per_metre[instance_index] = per_metre;
    }
    // Those that are far away are spread out, so that they crowd no bucket.
    let bucket = select(bucket_of(cell_at(position * per_metre)), index, position.x == FAR);
    cell_keys[index] = vec2u(bucket & (bucket_count(point_count(), built_grid.most_buckets) - 1u), index);
}

// The first sorted point whose bucket is not below each of these. All lie in the range.
fn first_of_buckets(buckets: vec4u, range: vec2u) -> vec4u {
    var low = vec4u(range.x);
    for (var stride = 1u << firstLeadingBit(max(range.y - range.x, 1u)); stride > 0u; stride /= 2u) {
        let ahead = low + stride;
        let last = min(ahead, vec4u(max(range.y, 1u))) - 1u;
        let keys = vec4u(cell_order[last.x].x, cell_order[last.y].x, cell_order[last.z].x, cell_order[last.w].x);
        low = select(low, ahead, (ahead <= vec4u(range.y)) & (keys < buckets));
    }
    return low;
}

@compute @workgroup_size(LANES)
fn index_cells(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let place = invocation_index(id);
    let buckets = bucket_count(point_count(), built_grid.most_buckets);
    if place < point_count() {
        let index = cell_order[place].y;
        let position = findable_position(index);
        store_texel(place, vec4u(bitcast<vec3u>(position), index));
        sketches[lane] = sketch_of(position * cells_per_metre());
    }
    if lane < 2u && 4u * (place - lane) < buckets {
        group_starts[lane] = first_of_buckets(4u * (place - lane) + LANES * (lane + vec4u(0, 1, 2, 3)), vec2u(0u, point_count()));
    }
    workgroupBarrier();
    if place < point_count() && lane % 4u == 0u {
        store_texel(point_count() + (buckets + place) / 4u, vec4u(sketches[lane], sketches[lane + 1u], sketches[lane + 2u], sketches[lane + 3u]));
    }
    if 4u * place < buckets {
        store_texel(point_count() + place, first_of_buckets(4u * place + vec4u(0, 1, 2, 3), vec2u(group_starts[0][lane / 16u], group_starts[1][lane / 16u])));
    }
}
