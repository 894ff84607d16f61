// Clamps a froxel's samples to the host's depth.

#import fog/atmosphere
#import fog/scene_depth

const CLAMPED_SLICES = 2.0;

// The slice, with its fraction, in which a column meets the host's geometry.
fn surface_slice(screen: vec2f) -> f32 {
    let ray = camera_ray(screen);
    return sqrt(distance_to_scene(screen, ray) * abs(ray.direction.z) / atmosphere.far) * f32(atmosphere.size.z);
}

// The part of a froxel that is sampled.
struct Cell {
    centre: vec3f,
    edges: mat3x3f,
}

// Near a surface the cell stays in front of it, so that fog and light behind a wall do not leak.
// Froxels further behind are left alone, since neighbouring pixels may see them.
fn visible_cell(id: vec3u) -> Cell {
    let size = vec3f(atmosphere.size);
    let screen = (vec2f(id.xy) + 0.5) / size.xy;
    let surface = surface_slice(screen);
    var slices = f32(id.z) + vec2f(0.0, 1.0);
    if slices.x < surface + CLAMPED_SLICES {
        slices = max(min(slices, surface - vec2f(0.6, 0.1)), vec2f());
    }
    let front = position_of(vec3f(screen, slices.x / size.z));
    let back = position_of(vec3f(screen, slices.y / size.z));
    let middle = vec3f(screen, 0.5 * (slices.x + slices.y) / size.z);
    let diagonal = position_of(middle + vec3f(1.0 / size.xy, 0.0)) - position_of(middle);
    let edges = mat3x3f(vec3f(diagonal.x, 0.0, 0.0), vec3f(0.0, diagonal.y, 0.0), back - front);
    return Cell(0.5 * (front + back), edges);
}
