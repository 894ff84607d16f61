// One drawing as one eye sees it. Its elements are its points, or the segments of its strands.

#import draw/records

const MAX_LEVELS = 8u;
// An index holds its level of detail above these bits.
const LEVEL_SHIFT = 21u;

// A camera or a light. View space is centred on the camera, for both.
struct Eye {
    clip_from_view: mat4x4f,
    turn_to_view: mat3x3f,
    // Gives the distance behind the near plane.
    depth_plane: vec4f,
    position: vec3f,
    // Changes with the matrices, so that a jittered camera averages dither away.
    jitter: u32,
    pixels: vec2f,
    // A pixel's height in metres, where clip space's w is one.
    pixel_size: f32,
    // Of the viewport.
    corner: vec2f,
    // A sun flattens casters onto its near plane, so that its map need not reach them.
    depth_range: vec2f,
}

// The index buffer repeats a level's triangles for a batch of elements. An instance draws one batch.
struct DetailLevel {
    first_index: u32,
    // Of one element.
    indices: u32,
    vertices: u32,
    first_vertex: u32,
    batch: u32,
    // Metres from the camera at which it takes over.
    @size(12) distance: f32,
}

struct DrawPlan {
    levels: array<DetailLevel, MAX_LEVELS>,
    level_count: u32,
    // An element lies within this many of its pose's extents.
    reach: f32,
    sorts_by_depth: u32,
    has_strands: u32,
}

// One level's indirect draw, and its stretch of the sorted elements.
struct LevelDraw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
    first_element: u32,
    @size(8) element_count: u32,
}

var<uniform> eye: Eye;
var<uniform> draw_plan: DrawPlan;
var<storage> point_poses: array<PointPose>;
var<storage> point_looks: array<PointLook>;
var<storage> record_count: RecordCount;
// Keys and elements, in the order of drawing.
var<storage> draw_order: array<vec2u>;

fn in_view(position: vec3f) -> vec3f {
    return eye.turn_to_view * (position - eye.position);
}

fn in_clip(position: vec3f) -> vec4f {
    let clip = eye.clip_from_view * vec4f(position, 1.0);
    return vec4f(clip.xy, clamp(clip.z, eye.depth_range.x, eye.depth_range.y), clip.w);
}

// Metres across a pixel at a place in view space.
fn pixel_at(position: vec3f) -> f32 {
    return eye.pixel_size * in_clip(position).w;
}

// Against the four sides of the view, with a margin for what is widened to show.
fn is_in_sight(centre: vec3f, radius: f32) -> bool {
    let rows = transpose(eye.clip_from_view);
    let clip = in_clip(centre);
    let slopes = vec2f(length(abs(rows[0].xyz) + abs(rows[3].xyz)), length(abs(rows[1].xyz) + abs(rows[3].xyz)));
    return all(abs(clip.xy) <= clip.w + slopes * (radius + 2.0 * abs(pixel_at(centre))));
}

fn level_draw(number: u32, first: u32, count: u32) -> LevelDraw {
    let level = draw_plan.levels[number];
    return LevelDraw(min(count, level.batch) * level.indices, divide_up(count, level.batch), level.first_index, 0u, 0u, first, count);
}
