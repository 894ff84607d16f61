// Adds to the bricks' fixed-point sums.

#import rasterizer/pool

// Which vector goes with the density: HAS_COLOR, or HAS_VELOCITY, which leaves the density alone.
var<uniform> vector_channel: u32;
var<storage, read_write> density_sums: array<atomic<u32>>;
var<storage, read_write> x_sums: array<atomic<u32>>;
var<storage, read_write> y_sums: array<atomic<u32>>;
var<storage, read_write> z_sums: array<atomic<u32>>;

// What a source adds to each voxel, apart from the kernel's weight.
struct Load {
    density: f32,
    has_vector: bool,
    // Relative to the volume's largest, so that it fits the density's scale.
    vector: vec3f,
    // Added before rounding down. It varies evenly between points, so that a million equal
    // contributions do not all round the same way.
    dither: f32,
}

fn deposit(load: Load, entry: u32, voxel: vec3i, weight: f32) {
    if weight > 0.0 && entry != 0u {
        let at = voxel_address(entry, voxel);
        let amount = load.density * power_of_two(-entry_exponent(entry)) * FIXED_ONE * weight;
        if vector_channel == HAS_COLOR {
            atomicAdd(&density_sums[at], u32(amount + load.dither));
        }
        if load.has_vector {
            let amounts = bitcast<vec3u>(vec3i(floor(amount * load.vector + load.dither)));
            atomicAdd(&x_sums[at], amounts.x);
            atomicAdd(&y_sums[at], amounts.y);
            atomicAdd(&z_sums[at], amounts.z);
        }
    }
}

// The entries of 2x2x2 bricks, and the first voxel of the last.
struct EightBricks {
    near: vec4u,
    far: vec4u,
    border: vec3i,
}

// The bricks under an inclusive box of at most nine voxels across.
fn find_eight(volume: u32, low_voxel: vec3i, high_voxel: vec3i) -> EightBricks {
    var cursor = new_cursor(volume);
    let low = cell_of_voxel(low_voxel);
    let high = cell_of_voxel(high_voxel);
    let near = find_layer(&cursor, low.xy, high.xy, low.z);
    return EightBricks(near, find_layer(&cursor, low.xy, high.xy, high.z), first_voxel(low) + 8);
}

fn find_layer(cursor: ptr<function, Cursor>, low: vec2u, high: vec2u, z: u32) -> vec4u {
    return vec4u(
        find_brick(cursor, vec3u(low.x, low.y, z)),
        find_brick(cursor, vec3u(high.x, low.y, z)),
        find_brick(cursor, vec3u(low.x, high.y, z)),
        find_brick(cursor, vec3u(high.x, high.y, z)),
    );
}

fn entry_among(eight: EightBricks, voxel: vec3i) -> u32 {
    let layer = select(eight.near, eight.far, voxel.z >= eight.border.z);
    let row = select(layer.xy, layer.zw, voxel.y >= eight.border.y);
    return select(row.x, row.y, voxel.x >= eight.border.x);
}
