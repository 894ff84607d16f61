// Adds the bundles to one plane of the bricks' sums.
//
// Each point is rounded by itself, to a unit that only its site decides. So the sums do not depend
// on which points share a bundle.

#import bundles/slots
#import rasterizer/scatter

// Zero for density, and then the three components of the vector.
var<uniform> plane_number: u32;
var<storage, read_write> plane_sums: array<atomic<u32>>;

// Adding this to a whole number within 2^22 of zero leaves it in the float's low bits. A cast would
// do the same, but its range checks cost more than the kernel does. The sum would round by itself,
// but a compiler may add the dither to this first, which loses it.
const ROUNDER = 12582912.0;
// So no point may take more than 2^21 units, where a brick has 2^30.
const SPARE_BITS = 9;

// Five voxels along x. They are indexed only by constants, so that they stay in registers.
struct Five {
    four: vec4i,
    last: i32,
}

alias Square = array<Five, 5>;
alias Cube = array<Square, 5>;

// One point's squared distances from a cube's voxels along each axis, in radii.
struct Stamp {
    x: vec4f,
    y: vec4f,
    last: vec2f,
    amount: f32,
    dither: f32,
}

fn stamp_five(sums: Five, stamp: Stamp, left: f32) -> Five {
    // Twice the falloff, or zero.
    let four = left - stamp.x + abs(left - stamp.x);
    let last = left - stamp.last.x + abs(left - stamp.last.x);
    return Five(
        sums.four + bitcast<vec4i>(round(four * four * four * stamp.amount + stamp.dither) + ROUNDER),
        sums.last + bitcast<i32>(round(last * last * last * stamp.amount + stamp.dither) + ROUNDER),
    );
}

fn stamp_square(sums: Square, stamp: Stamp, z: f32) -> Square {
    let left = 1.0 - z * z;
    return Square(
        stamp_five(sums[0], stamp, left - stamp.y.x),
        stamp_five(sums[1], stamp, left - stamp.y.y),
        stamp_five(sums[2], stamp, left - stamp.y.z),
        stamp_five(sums[3], stamp, left - stamp.y.w),
        stamp_five(sums[4], stamp, left - stamp.last.y),
    );
}

fn stamp_cube(sums: Cube, corner: vec3i, splat: Splat, amount: f32, dither: f32) -> Cube {
    let step = 1.0 / splat.radius;
    let start = (vec3f(corner) - splat.centre) * step;
    let x = start.x + step * vec4f(0.0, 1.0, 2.0, 3.0);
    let y = start.y + step * vec4f(0.0, 1.0, 2.0, 3.0);
    let last = start.xy + 4.0 * step;
    let stamp = Stamp(x * x, y * y, last * last, 0.125 * amount, dither - round(dither));
    return Cube(
        stamp_square(sums[0], stamp, start.z),
        stamp_square(sums[1], stamp, start.z + step),
        stamp_square(sums[2], stamp, start.z + 2.0 * step),
        stamp_square(sums[3], stamp, start.z + 3.0 * step),
        stamp_square(sums[4], stamp, start.z + 4.0 * step),
    );
}

// The sum is in units of a brick with this exponent, which is no lower than the voxel's own.
fn add_sum(eight: EightBricks, exponent: i32, voxel: vec3i, sum: i32) {
    let entry = entry_among(eight, voxel);
    if sum != 0 && entry != 0u {
        atomicAdd(&plane_sums[voxel_address(entry, voxel)], bitcast<u32>(sum) << min(u32(exponent - entry_exponent(entry)), 31u));
    }
}

fn add_five(eight: EightBricks, exponent: i32, first: vec3i, sums: Five) {
    add_sum(eight, exponent, first, sums.four.x);
    add_sum(eight, exponent, first + vec3i(1, 0, 0), sums.four.y);
    add_sum(eight, exponent, first + vec3i(2, 0, 0), sums.four.z);
    add_sum(eight, exponent, first + vec3i(3, 0, 0), sums.four.w);
    add_sum(eight, exponent, first + vec3i(4, 0, 0), sums.last);
}

@compute @workgroup_size(LANES)
fn scatter_bundles(@builtin(global_invocation_id) id: vec3u) {
    if invocation_index(id) >= bundle_count() {
        return;
    }
    let bundle = open_bundle(invocation_index(id));
    let volume = bundle.splat.volume;
    if plane_number > 0u && (volumes[volume].channels & vector_channel) == 0u {
        return;
    }
    let corner = bundle.splat.low;
    let eight = find_eight(volume, corner, bundle.splat.high);
    // An entry's exponent is in its top bits.
    let highest = max(eight.near, eight.far);
    let densest = max(max(highest.x, highest.y), max(highest.z, highest.w));
    let peak = max_density(volume) * min(f32(bundle.weight) / pool.full_weight, 1.0);
    let exponent = max(entry_exponent(densest), exponent_above(peak) + SPARE_BITS);

    // This cancels the bits of `ROUNDER`.
    let start = -i32(bundle.end - bundle.first) * bitcast<i32>(ROUNDER);
    let five = Five(vec4i(start), start);
    let empty = Square(five, five, five, five, five);
    var sums = Cube(empty, empty, empty, empty, empty);
    for (var place = bundle.first; place < bundle.end; place++) {
        let index = bundled_points[place];
        let splat = read_splat(index);
        let load = read_ball(splat, index);
        let share = dot(vec4f(1.0, load.vector), vec4f(vec4u(plane_number) == vec4u(0u, 1u, 2u, 3u)));
        sums = stamp_cube(sums, corner, splat, load.density * power_of_two(-exponent) * FIXED_ONE * share, load.dither);
    }

    for (var z = 0; z < 5; z++) {
        var square = sums[0];
        for (var y = 0; y < 5; y++) {
            add_five(eight, exponent, corner + vec3i(0, y, z), square[0]);
            square = Square(square[1], square[2], square[3], square[4], Five());
        }
        sums = Cube(sums[1], sums[2], sums[3], sums[4], Square());
    }
}
