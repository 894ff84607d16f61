// Starts walks through the volumes of a view.

#import bricks/walk
#import fog/groups
#import fog/view

var<storage> fog_volumes: array<FogVolume>;
var<uniform> volume_groups: VolumeGroups;

// The first place in the order, from `start` on, whose volume a ray may meet within `reach`. Loop with it
// until it is `view.volume_count` or more.
fn next_near(start: u32, ray: Ray, reach: f32) -> u32 {
    var rank = start;
    var level = min(countTrailingZeros(rank) / 3u, TOP_GROUP_LEVEL);
    while view.volume_count > FEW_VOLUMES && level > 0u && rank < view.volume_count {
        let box = volume_groups.boxes[group_at(level, rank)];
        let inside = clip_to_box(ray.origin, ray.direction, box.low, box.high);
        if box.low.x <= box.high.x && max(inside.x, 0.0) <= min(inside.y, reach) {
            level--;
        } else {
            rank += 1u << (3u * level);
            level = min(countTrailingZeros(rank) / 3u, TOP_GROUP_LEVEL);
        }
    }
    return rank;
}

fn volume_at(rank: u32) -> u32 {
    return select(rank, volume_groups.order[rank / 4u % 1024u][rank % 4u], view.volume_count > FEW_VOLUMES);
}

// The stretch of a ray inside a volume's bounds, in metres. It misses if x >= y.
fn clip_to_volume(index: u32, ray: Ray) -> vec2f {
    let transform = fog_volumes[index].grid_from_view;
    let origin = transform * vec4f(ray.origin, 1.0);
    let inside = clip_to_box(origin, transform * vec4f(ray.direction, 0.0), fog_volumes[index].low, fog_volumes[index].high);
    return select(vec2f(), vec2f(max(inside.x, 0.0), inside.y), fog_volumes[index].drawn != 0u);
}

// The metres along a ray that cross this many voxels.
fn step_length(index: u32, ray: Ray, voxels: f32) -> f32 {
    return voxels / length(fog_volumes[index].grid_from_view * vec4f(ray.direction, 0.0));
}

// Past this, f32 cannot count samples. The volume is far smaller than a pixel by then.
const LAST_SAMPLE = 8e6;

// The first sample at or after `distance`, where sample k lies (k + offset) steps along the ray.
fn sample_at(distance: f32, step: f32, offset: f32) -> f32 {
    return clamp(ceil(distance / step - offset), 0.0, LAST_SAMPLE);
}

fn begin_walk(index: u32, ray: Ray, step: f32, offset: f32, stretch: vec2f) -> Walk {
    let transform = fog_volumes[index].grid_from_view;
    let stride = transform * vec4f(ray.direction * step, 0.0);
    let origin = transform * vec4f(ray.origin, 1.0) + offset * stride;
    return Walk(origin, stride, sample_at(stretch.x, step, offset), sample_at(stretch.y, step, offset), new_cursor(index));
}

// The density times the colour, and the density, at a position in grid space.
fn volume_density(volume: u32, cursor: ptr<function, Cursor>, position: vec3f) -> vec4f {
    let cell = cell_of_voxel(vec3i(floor(position)));
    let entry = find_brick(cursor, cell);
    if (entry & VISIBLE) == 0u {
        return vec4f();
    }
    let texel = sample_tile(atlas, find_tile(entry, TILE, textureDimensions(atlas)), position - vec3f(first_voxel(cell)));
    return vec4f(texel.rgb * fog_volumes[volume].color_scale, texel.a) * atlas_unit(entry);
}
