// Fills a system's grid, around a sort of its keys. The generated part defines `cell_width`.

#import effect/neighbour_grid
#import effect/point

var<storage, read_write> built_grid: NeighbourGrid;
var<storage, read_write> cell_keys: array<vec2u>;
var<storage> cell_order: array<vec2u>;

// Instances that sit out this pass stay in the grid. A point that cannot be found lies far away.
fn findable_position(index: u32) -> vec3f {
    let header = own_header(index);
    enter_instance(header.instance, 0.0);
    enter_point(header);
    let is_there = header.instance < effect_clock.instance_count && !header.is_dead && !p.is_absent_;
    return select(vec3f(FAR), p.P, is_there && all(finite_components(p.P)));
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
    let per_metre = 1.0 / max(finite_or_zero(vec3f(cell_width())).x, 1e-6);
    if index == own_range().x && own_range().y > 0u {
        built_grid.texels[instance_index].x = bitcast<u32>(per_metre);
    }
    // Those that are far away are spread out, so that they crowd no bucket.
    let bucket = select(bucket_of(cell_at(position * per_metre)), index, position.x == FAR);
    cell_keys[index] = vec2u(bucket % bucket_count(point_count(), built_grid.most_buckets), index);
}

// The first sorted point whose bucket is not below each of these.
fn first_of_buckets(buckets: vec4u) -> vec4u {
    var low = vec4u();
    for (var stride = 1u << firstLeadingBit(max(point_count(), 1u)); stride > 0u; stride /= 2u) {
        let ahead = low + stride;
        let last = min(ahead, vec4u(max(point_count(), 1u))) - 1u;
        let keys = vec4u(cell_order[last.x].x, cell_order[last.y].x, cell_order[last.z].x, cell_order[last.w].x);
        low = select(low, ahead, (ahead <= vec4u(point_count())) & (keys < buckets));
    }
    return low;
}

@compute @workgroup_size(LANES)
fn index_cells(@builtin(global_invocation_id) id: vec3u) {
    let place = invocation_index(id);
    let first_point = effect_clock.instance_room;
    if place < point_count() {
        let index = cell_order[place].y;
        built_grid.texels[first_point + place] = vec4u(bitcast<vec3u>(findable_position(index)), index);
    }
    if 4u * place < bucket_count(point_count(), built_grid.most_buckets) {
        built_grid.texels[first_point + point_count() + place] = first_of_buckets(4u * place + vec4u(0, 1, 2, 3));
    }
}
