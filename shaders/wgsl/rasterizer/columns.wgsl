// Reads a host's buffer of points.

#import core/float
#import rasterizer/known

// Each column is an offset and a stride in words, or CONSTANT for the value given here.
struct PointColumns {
    constant_color: vec3f,
    constant_radius: f32,
    constant_velocity: vec3f,
    constant_density: f32,
    position: vec2u,
    radius: vec2u,
    density: vec2u,
    color: vec2u,
    velocity: vec2u,
    volume: vec2u,
    // Only `rasterizer/strands` reads it.
    strand: vec2u,
    // Only `rasterizer/streaks` reads these.
    stretch: vec2u,
    constant_stretch: f32,
    constant_volume: u32,
    volume_count: u32,
    capacity: u32,
    count: u32,
    has_bundles: u32,
}

var<uniform> columns: PointColumns;
var<storage> points: array<u32>;

const CONSTANT = 0xffffffffu;

fn point_count() -> u32 {
    return min(columns.count, columns.capacity);
}

fn read_word(column: vec2u, index: u32, constant: u32) -> u32 {
    if column.x == CONSTANT {
        return constant;
    }
    return points[column.x + index * column.y];
}

fn read_scalar(column: vec2u, index: u32, constant: f32) -> f32 {
    return bitcast<f32>(read_word(column, index, bitcast<u32>(constant)));
}

fn read_vector(column: vec2u, index: u32, constant: vec3f) -> vec3f {
    if column.x == CONSTANT {
        return constant;
    }
    let at = column.x + index * column.y;
    return bitcast<vec3f>(vec3u(points[at], points[at + 1u], points[at + 2u]));
}

fn unless_constant(is_constant: bool, column: vec2u) -> vec2u {
    return select(column, vec2u(CONSTANT), is_constant);
}

fn read_radius(index: u32) -> f32 {
    return read_scalar(unless_constant(RADIUS_IS_CONSTANT, columns.radius), index, columns.constant_radius);
}

fn read_density(index: u32) -> f32 {
    return read_scalar(unless_constant(DENSITY_IS_CONSTANT, columns.density), index, columns.constant_density);
}

fn read_volume(index: u32) -> u32 {
    return read_word(unless_constant(VOLUME_IS_CONSTANT, columns.volume), index, columns.constant_volume);
}

fn read_color(index: u32) -> vec3f {
    return max(finite_or_zero(read_vector(unless_constant(COLOR_IS_CONSTANT, columns.color), index, columns.constant_color)), vec3f());
}

fn read_velocity(index: u32) -> vec3f {
    return finite_or_zero(read_vector(unless_constant(VELOCITY_IS_CONSTANT, columns.velocity), index, columns.constant_velocity));
}
