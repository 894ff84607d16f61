// The screen in patches of 8x8 pixels, each of one kind:
//
//   bare    No brick covers it, so it gets the atmosphere alone.
//   sharp   Each pixel has a ray, which is marched only over the depths of the patch's bricks.
//   soft    Its voxels are several pixels wide and no geometry cuts them, so 4x4 rays are marched,
//           and blended. The outer ones pass through its outer pixels, which leaves no seam.

#import bricks/walk
#import core/dispatch
#import fog/view

const PATCH = 8u;
const SOFT_RAYS = 4u;
// Pixels from one to the next.
const SOFT_SPACING = f32(PATCH - 1u) / f32(SOFT_RAYS - 1u);
const SOFT_PATCHES_PER_GROUP = LANES / (SOFT_RAYS * SOFT_RAYS);

struct Patch {
    // Its column, and from bit 16 its row.
    place: u32,
    // The least and the most z of its bricks.
    low: f32,
    high: f32,
}

// The list has room for all patches twice:
//
//   | sharp ──▶          | soft ──▶     ◀── bare |
struct Patches {
    sharp: u32,
    soft: u32,
    list: array<Patch>,
}

fn patches_across() -> vec2u {
    return (view.size + PATCH - 1u) / PATCH;
}

fn patch_count() -> u32 {
    return patches_across().x * patches_across().y;
}

fn soft_slot(number: u32) -> u32 {
    return patch_count() + number;
}

fn bare_slot(number: u32) -> u32 {
    return 2u * patch_count() - 1u - number;
}

fn column_and_row(area: Patch) -> vec2u {
    return vec2u(area.place & 0xffffu, area.place >> 16u);
}

// The metres along a ray between which its bricks lie.
fn stretch_of(area: Patch, ray: Ray) -> vec2f {
    let ends = (vec2f(area.low, area.high) - ray.origin.z) * safe_inverse(ray.direction).z;
    return clamp(select(ends, ends.yx, ends.x > ends.y), vec2f(), vec2f(FAR));
}
