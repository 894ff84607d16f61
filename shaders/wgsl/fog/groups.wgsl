// Boxes around groups of 8, 64 and 512 neighbouring volumes, so that a ray asks only those near it.

// Up to this many volumes are not grouped.
const FEW_VOLUMES = 8u;
const TOP_GROUP_LEVEL = 3u;

// In view space. It is empty if `low` exceeds `high`.
struct GroupBox {
    low: vec3f,
    high: vec3f,
}

struct VolumeGroups {
    // The volumes along a curve that keeps neighbours together, four to an element.
    order: array<vec4u, 1024>,
    // From the top level down.
    boxes: array<GroupBox, 584>,
}

// The group of a level that holds the volume at this place in the order.
fn group_at(level: u32, rank: u32) -> u32 {
    return select(select(72u, 8u, level == 2u), 0u, level == 3u) + (rank >> (3u * level));
}
