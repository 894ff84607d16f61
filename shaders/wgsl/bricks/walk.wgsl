// Samples a volume along a ray, leaping over empty bricks and empty nodes.
//
// Samples lie at fixed places on the ray, wherever the bricks are. So a leap only leaves out
// samples that would have been zero.

#import bricks/cursor

var<storage> tree: array<u32>;
var atlas: texture_3d<f32>;
var trilinear: sampler;

fn tree_entry(address: u32) -> u32 {
    return tree[address];
}

// In grid space, sample k lies at origin + k * stride.
struct Walk {
    origin: vec3f,
    stride: vec3f,
    next: f32,
    end: f32,
    cursor: Cursor,
}

// The samples from `first` up to `end`, which lie in one brick. There may be none.
struct Run {
    // Zero once the walk is over.
    entry: u32,
    first: f32,
    end: f32,
    // The walk's origin, seen from the brick's first voxel.
    origin: vec3f,
    // Cells visited to find it.
    lookups: u32,
}

// A zero component would give infinities, which WGSL leaves undefined.
fn safe_inverse(direction: vec3f) -> vec3f {
    return 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
}

// Where a ray enters and leaves a box, in lengths of `direction`. It misses if x >= y.
fn clip_to_box(origin: vec3f, direction: vec3f, low: vec3f, high: vec3f) -> vec2f {
    let inverse = safe_inverse(direction);
    let to_low = (low - origin) * inverse;
    let to_high = (high - origin) * inverse;
    return vec2f(largest(min(to_low, to_high)), smallest(max(to_low, to_high)));
}

// Finds the next visible brick and moves the walk past it. Without `leap` it looks up every
// sample on its own, as a reference.
fn next_run(walk: ptr<function, Walk>, leap: bool) -> Run {
    let inverse = safe_inverse((*walk).stride);
    var cursor = (*walk).cursor;
    var run = Run(0u, (*walk).next, (*walk).next, vec3f(), 0u);
    while run.entry == 0u && run.end < (*walk).end {
        run.first = run.end;
        let position = (*walk).origin + run.first * (*walk).stride;
        let cell = cell_of_voxel(vec3i(floor(position)));
        let entry = find_brick(&cursor, cell);
        run.entry = select(0u, entry, (entry & VISIBLE) != 0u);

        let shift = vec3u(cursor.shift);
        run.origin = (*walk).origin - vec3f(first_voxel((cell >> shift) << shift));
        let far_walls = select(vec3f(), vec3f(f32(8u << cursor.shift)), inverse > vec3f());
        let beyond = select(0.0, ceil(smallest((far_walls - run.origin) * inverse)), leap);

        run.end = min(max(beyond, run.first + 1.0), (*walk).end);
        run.lookups++;
    }
    (*walk).next = run.end;
    (*walk).cursor = cursor;
    let inside = select(vec2f(-FAR, FAR), ceil(clip_to_extent(run, (*walk).stride)), leap);
    run.first = max(run.first, inside.x);
    run.end = min(run.end, inside.y);
    return run;
}

fn brick_extent(brick: u32) -> u32 {
    return tree[extent_address(arrayLength(&tree), brick)];
}

// Most bricks of a wispy volume are largely empty. A sample that rounding has put just outside the
// brick still counts as in it.
fn clip_to_extent(run: Run, stride: vec3f) -> vec2f {
    let box = box_of_extent(brick_extent(entry_brick(max(run.entry, 1u))));
    return clip_to_box(run.origin, stride, select(box[0], vec3f(-8.0), box[0] == vec3f()), select(box[1], vec3f(16.0), box[1] == vec3f(8.0)));
}

// Maps places in a brick, from 0 to 8, onto its tile in an atlas.
struct Tile {
    offset: vec3f,
    scale: vec3f,
}

fn find_tile(entry: u32, texels: u32, atlas_size: vec3u) -> Tile {
    let size = vec3f(atlas_size);
    return Tile((vec3f(tile_of(entry_brick(entry)) * texels) + 0.5) / size, f32(texels - 1u) / 8.0 / size);
}

fn place_in_brick(run: Run, stride: vec3f, sample: f32) -> vec3f {
    return clamp(run.origin + sample * stride, vec3f(), vec3f(8.0));
}

fn sample_tile(texture: texture_3d<f32>, tile: Tile, place: vec3f) -> vec4f {
    return textureSampleLevel(texture, trilinear, tile.offset + place * tile.scale, 0.0);
}

// Turns the brick's texels into densities.
fn atlas_unit(entry: u32) -> f32 {
    return power_of_two(entry_exponent(entry)) / ATLAS_ONE;
}
