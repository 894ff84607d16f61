// Finds the patches of the screen that bricks cover. A brick marks cells that suit its size on screen,
// so that none loops for long: a cell of level n is 2^n patches across.

#import fog/patches
#import fog/scene_depth

// `Patches` has the same figure.
const COVER_LEVELS = 9u;
const MOST_CELLS_ACROSS = 12u;

struct Coverage {
    // Of each kind.
    listed: array<atomic<u32>, 3>,
    // For each cell of each level, the sortable bits of the most z and of the most -z, and whether
    // a voxel is small. Zero is empty.
    cells: array<array<atomic<u32>, 3>>,
}

const SHARP = 0u;
const SOFT = 1u;
const BARE = 2u;

var<storage> bricks: array<Brick>;
var<storage> fog_volumes: array<FogVolume>;
var<storage, read_write> counts: PoolCounts;
var<storage, read_write> coverage: Coverage;
var<storage, read_write> patches_out: Patches;
// Over the rays to march, the soft patches, and the bare ones.
var<storage, read_write> patch_groups: array<Groups, 3>;

fn cells_across(level: u32) -> vec2u {
    return ((patches_across() - 1u) >> vec2u(level)) + 1u;
}

struct Outline {
    // In rays. Empty if it is out of sight.
    low: vec2f,
    high: vec2f,
    // The most z, and the most -z.
    reach: vec2f,
    // The least rays across a voxel.
    voxel: f32,
}

fn outline_of(box: mat2x3f, view_from_grid: mat4x3f) -> Outline {
    var outline = Outline(vec2f(FAR), vec2f(-FAR), vec2f(-FAR), FAR);
    let edges = vec3f(length(view_from_grid[0]), length(view_from_grid[1]), length(view_from_grid[2]));
    let zoom = 0.5 * vec2f(view.size) * vec2f(length(view.clip_from_view[0].xy), length(view.clip_from_view[1].xy));
    // The least distance past each side of the view.
    var outside = vec4f(FAR);
    var least_w = FAR;
    for (var index = 0u; index < 8u; index++) {
        let corner = view_from_grid * vec4f(select(box[0], box[1], unflatten(index, vec3u(2u)) == vec3u(1u)), 1.0);
        let clip = view.clip_from_view * vec4f(corner, 1.0);
        let ray = (clip.xy / max(clip.w, 1e-20) * vec2f(0.5, -0.5) + 0.5) * vec2f(view.size);
        let voxel = smallest(edges) * min(zoom.x, zoom.y) / max(clip.w, 1e-20);
        outline = Outline(min(outline.low, ray), max(outline.high, ray), max(outline.reach, vec2f(corner.z, -corner.z)), min(outline.voxel, voxel));
        outside = min(outside, vec4f(clip.xy, -clip.xy) - clip.w);
        least_w = min(least_w, clip.w);
    }
    if any(outside > vec4f()) {
        return Outline(vec2f(1.0), vec2f(), vec2f(), 0.0);
    }
    // One that reaches behind the eye may be anywhere.
    let last = vec2f(view.size - 1u);
    let is_ahead = least_w > 1e-20;
    return Outline(
        select(vec2f(), clamp(outline.low - 0.25, vec2f(), last), is_ahead),
        select(last, clamp(outline.high + 0.25, vec2f(), last), is_ahead),
        outline.reach + 1e-5 * abs(outline.reach),
        outline.voxel,
    );
}

@compute @workgroup_size(LANES)
fn cover_cells(@builtin(global_invocation_id) id: vec3u) {
    let number = invocation_index(id);
    if number >= counts.bricks || brick_extent(number) == 0u {
        return;
    }
    let brick = bricks[number];
    let corner = vec3f(first_voxel(brick.cell));
    let outline = outline_of(box_of_extent(brick_extent(number)) + mat2x3f(corner, corner), fog_volumes[brick.volume].view_from_grid);
    if brick.volume >= view.volume_count || fog_volumes[brick.volume].drawn == 0u || any(outline.low > outline.high) {
        return;
    }
    var cells = vec4u(vec4f(outline.low, outline.high)) / PATCH;
    var first = 0u;
    var level = 0u;
    for (; level + 1u < COVER_LEVELS && any(cells.zw - cells.xy >= vec2u(MOST_CELLS_ACROSS)); level++) {
        first += cells_across(level).x * cells_across(level).y;
        cells /= 2u;
    }
    for (var at = cells.xy; at.y <= cells.w; at = select(vec2u(cells.x, at.y + 1u), at + vec2u(1u, 0u), at.x < cells.z)) {
        let cell = &coverage.cells[first + at.y * cells_across(level).x + at.x];
        atomicMax(&(*cell)[0], sortable_bits(outline.reach.x));
        atomicMax(&(*cell)[1], sortable_bits(outline.reach.y));
        atomicMax(&(*cell)[2], u32(outline.voxel < view.soft_voxel));
    }
}

@compute @workgroup_size(LANES)
fn list_patches(@builtin(global_invocation_id) id: vec3u) {
    if invocation_index(id) >= patch_count() {
        return;
    }
    let place = unflatten(invocation_index(id), vec3u(patches_across(), 1u)).xy;
    // The reference march looks everywhere.
    var marks = vec3u(select(0u, sortable_bits(1e20), view.shortcuts == 0u));
    var first = 0u;
    for (var level = 0u; level < COVER_LEVELS; level++) {
        let cell = &coverage.cells[first + (place.y >> level) * cells_across(level).x + (place.x >> level)];
        marks = max(marks, vec3u(atomicLoad(&(*cell)[0]), atomicLoad(&(*cell)[1]), atomicLoad(&(*cell)[2])));
        first += cells_across(level).x * cells_across(level).y;
    }
    let area = Patch(place.x | (place.y << 16u), -from_sortable_bits(marks.y), from_sortable_bits(marks.x));
    var kind = select(SHARP, BARE, marks.x == 0u);
    if kind == SHARP && marks.z == 0u && all(PATCH * (place + 1u) <= view.size) && !is_cut_by_scene(area) {
        kind = SOFT;
    }
    let number = atomicAdd(&coverage.listed[kind], 1u);
    patches_out.list[select(select(number, soft_slot(number), kind == SOFT), bare_slot(number), kind == BARE)] = area;
}

// Whether any of the host's geometry lies nearer than the last brick.
fn is_cut_by_scene(area: Patch) -> bool {
    let corner = vec2f(PATCH * column_and_row(area));
    let sky = 1.0 - view.near_depth;
    var nearest = sky;
    for (var index = 0u; index < view.has_depth * PATCH * PATCH; index++) {
        let depth = scene_depth_at((corner + vec2f(unflatten(index, vec3u(PATCH)).xy) + 0.5) / vec2f(view.size));
        nearest = select(min(nearest, depth), max(nearest, depth), sky == 0.0);
    }
    let screen = (corner + 0.5 * f32(PATCH)) / vec2f(view.size);
    let ray = camera_ray(screen);
    return distance_to_depth(screen, ray, nearest) < stretch_of(area, ray).y;
}

@compute @workgroup_size(1)
fn plan_patches() {
    let sharp = atomicLoad(&coverage.listed[SHARP]);
    let soft = atomicLoad(&coverage.listed[SOFT]);
    patches_out.sharp = sharp;
    patches_out.soft = soft;
    patch_groups = array(groups(sharp + divide_up(soft, SOFT_PATCHES_PER_GROUP)), groups(soft), groups(patch_count() - sharp - soft));
}
