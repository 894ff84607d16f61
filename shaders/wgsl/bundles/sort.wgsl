// Sorts points into bundles and loose ones, and marks the tree for the bundles.

#import bundles/slots
#import rasterizer/mark

// Entries of `point_groups`.
const OVER_SLOTS = 2u;
const OVER_BUNDLES = 3u;

// Rounding to a bundle's unit adds at most this weight for each point.
const ROUNDING_WEIGHT = 4u;

@compute @workgroup_size(1)
fn plan_slots() {
    point_groups[OVER_SLOTS] = groups_covering(select(0u, slot_count(), point_count() > 0u));
    atomicStore(&bundles.long, 0u);
    atomicStore(&bundles.short, 0u);
    atomicStore(&bundles.points, 0u);
    atomicStore(&loose_points.count, 0u);
}

@compute @workgroup_size(LANES)
fn clear_slots(@builtin(global_invocation_id) id: vec3u) {
    let slot = invocation_index(id);
    if slot < slot_count() {
        atomicStore(&slots[slot].tags[0], 0u);
        atomicStore(&slots[slot].tags[1], 0u);
        atomicStore(&slots[slot].cursors[0], 0u);
    }
}

// It stands in for `survey`, but leaves the roots to `mark` and `mark_bundles`.
@compute @workgroup_size(LANES)
fn count_points(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index >= point_count() {
        return;
    }
    let splat = read_splat(index);
    survey_splat(splat, index);
    let key = key_of(splat);
    if key.tag != 0u {
        atomicMax(&slots[key.slot].tags[0], key.tag);
        atomicMax(&slots[key.slot].tags[1], ~key.tag);
        atomicAdd(&slots[key.slot].cursors[0], 1u);
    }
}

@compute @workgroup_size(LANES)
fn reserve_places(@builtin(global_invocation_id) id: vec3u) {
    let slot = invocation_index(id);
    if slot >= slot_count() {
        return;
    }
    let count = atomicLoad(&slots[slot].cursors[0]);
    if count >= FEWEST_BUNDLED {
        let ends = atomicAdd(&bundles.points, count) + vec2u(0u, count);
        slots[slot].ends = ends;
        atomicStore(&slots[slot].cursors[0], ends.x);
        atomicStore(&slots[slot].cursors[1], ends.y);
        atomicStore(&slots[slot].weights[0], 0u);
        atomicStore(&slots[slot].weights[1], 0u);
    } else if count > 0u {
        atomicStore(&slots[slot].tags[0], 0u);
        atomicStore(&slots[slot].tags[1], 0u);
    }
}

@compute @workgroup_size(LANES)
fn place_points(@builtin(global_invocation_id) id: vec3u) {
    let index = invocation_index(id);
    if index >= point_count() {
        return;
    }
    let splat = read_splat(index);
    let key = key_of(splat);
    let side = u32(key.tag != atomicLoad(&slots[key.slot].tags[0]));
    if key.tag != 0u && (side == 0u || ~key.tag == atomicLoad(&slots[key.slot].tags[1])) {
        bundled_points[atomicAdd(&slots[key.slot].cursors[side], 1u - 2u * side) - side] = index;
        atomicAdd(&slots[key.slot].weights[side], u32(full_weight(splat)) + 1u);
    } else if splat.kind <= WIDE {
        loose_points.indices[atomicAdd(&loose_points.count, 1u)] = index;
    }
}

// A site's points are shared evenly among its bundles.
@compute @workgroup_size(LANES)
fn list_bundles(@builtin(global_invocation_id) id: vec3u) {
    let slot = invocation_index(id);
    let is_used = slot < slot_count() && atomicLoad(&slots[slot].tags[0]) != 0u;
    for (var side = 0u; side < select(0u, 2u, is_used); side++) {
        let places = places_of(slot, side);
        let count = places.y - places.x;
        let length = divide_up(count, clamp(divide_up(count, BUNDLE_POINTS), 1u, MOST_BUNDLES_IN_SITE));
        var next = 0u;
        if length > BUNDLE_POINTS / 2u {
            next = atomicAdd(&bundles.long, divide_up(count, length));
        } else if length > 0u {
            next = arrayLength(&bundles.list) - 1u - atomicAdd(&bundles.short, 1u);
        }
        for (var first = places.x; first < places.y; first += length) {
            bundles.list[next] = Bundle(2u * slot + side + select(0u, IS_FIRST, first == places.x), first, min(first + length, places.y));
            next++;
        }
    }
}

@compute @workgroup_size(1)
fn plan_bundles() {
    point_groups[0] = groups_covering(atomicLoad(&loose_points.count));
    point_groups[OVER_BUNDLES] = groups_covering(bundle_count());
}

@compute @workgroup_size(LANES)
fn mark_bundles(@builtin(global_invocation_id) id: vec3u) {
    if invocation_index(id) < bundle_count() {
        mark_nodes(open_bundle(invocation_index(id)).splat, counts.level);
    }
}

// As `weigh_narrow`, as if all of a site's points lay at its nearest place to each brick.
@compute @workgroup_size(LANES)
fn weigh_bundles(@builtin(global_invocation_id) id: vec3u) {
    if invocation_index(id) >= bundle_count() {
        return;
    }
    let bundle = open_bundle(invocation_index(id));
    let splat = bundle.splat;
    var cursor = new_cursor(splat.volume);
    let low = lowest_cell(splat);
    let high = highest_cell(splat);
    for (var cell = low; cell.z <= high.z && bundle.is_first; cell = next_in_box(cell, low, high)) {
        let gap = max(abs(gap_to_brick(splat, cell)) - 1.0, vec3f());
        // Gaps are whole voxels, so one of two is exactly out of reach.
        if dot(gap, gap) < 4.0 {
            add_weight(&cursor, cell, f32(bundle.weight), 0.25 * dot(gap, gap), ROUNDING_WEIGHT * bundle.points);
        }
    }
}
