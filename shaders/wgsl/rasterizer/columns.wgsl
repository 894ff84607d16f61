// Reads a host's buffer of points.

#import core/float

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

fn read_color(index: u32) -> vec3f {
    return max(finite_or_zero(read_vector(columns.color, index, columns.constant_color)), vec3f());
}

fn read_velocity(index: u32) -> vec3f {
    return finite_or_zero(read_vector(columns.velocity, index, columns.constant_velocity));
}
