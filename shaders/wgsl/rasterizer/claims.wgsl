// Marks the entries that claims touch, one level of the tree at a time, as `rasterizer/mark` does for points.

#import bricks/claim
#import rasterizer/pool

// No pool holds a box of more bricks, and a team of 64 can still walk through it.
const MOST_CLAIMED = 262144.0;

var<storage> claims: Claims;

@compute @workgroup_size(LANES)
fn mark_claims(@builtin(global_invocation_id) id: vec3u) {
    let team = max(claims.team, 1u);
    let index = invocation_index(id) / team;
    if index < claims.count {
        mark_claim(claims.list[index], invocation_index(id) % team, team);
    }
}

fn mark_claim(claim: Claim, member: u32, team: u32) {
    let level = counts.level;
    if level == 0u && member == 0u && claim.color > max_color(claim.volume) {
        atomicMax(&surveys[claim.volume].max_color, bitcast<u32>(claim.color));
    }
    if claim.density == 0.0 {
        return;
    }
    let low = max(claim.low, vec3i(-i32(REACH)));
    let high = min(claim.high, vec3i(i32(REACH)));
    let cells = max(vec3f((high >> vec3u(3u)) - (low >> vec3u(3u)) + 1), vec3f());
    let is_oversized = cells.x * cells.y * cells.z > MOST_CLAIMED;
    if level == 0u && member == 0u {
        atomicMax(&surveys[claim.volume].max_density, bitcast<u32>(claim.density));
        if is_oversized {
            atomicAdd(&counts.oversized_points, 1u);
        } else if any(low != claim.low) || any(high != claim.high) {
            atomicAdd(&counts.distant_points, 1u);
        }
    }
    if is_oversized || any(low > high) {
        return;
    }

    let shift = vec3u(level_shift(level));
    let first = cell_of_voxel(low - smoothing_margin(claim.volume)) >> shift;
    let size = (cell_of_voxel(high + smoothing_margin(claim.volume)) >> shift) - first + 1u;
    for (var item = member; item < size.x * size.y * size.z; item += team) {
        let address = entry_address(claim.volume, first + unflatten(item, size), level);
        if address == NO_ADDRESS {
            continue;
        }
        if level == LEAF_LEVEL {
            let share = select(claim.density / max_density(claim.volume), 1.0, claim.is_vital != 0u);
            atomicAdd(&tree[address], u32(share * pool.full_weight) + 1u);
        } else {
            atomicStore(&tree[address], 1u);
        }
    }
}
