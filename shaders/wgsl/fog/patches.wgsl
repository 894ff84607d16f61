// The screen in patches of 8x8 rays. Only those that a brick covers are marched, and only over the
// depths of their bricks. The rest are bare, and get the atmosphere alone.

#import core/dispatch
#import fog/view

const PATCH = 8u;

struct Patch {
    // Its column, and from bit 16 its row.
    place: u32,
    // The least and the most z of its bricks.
    low: f32,
    high: f32,
}

// Covered ones fill the list from its start, and bare ones from its end.
struct Patches {
    covered: u32,
    list: array<Patch>,
}

fn patches_across() -> vec2u {
    return (view.size + PATCH - 1u) / PATCH;
}

fn patch_count() -> u32 {
    return patches_across().x * patches_across().y;
}
