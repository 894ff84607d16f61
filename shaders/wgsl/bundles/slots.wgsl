// Small points that crowd into one site, a cube two voxels wide, are splatted as a bundle: one
// invocation sums them in registers, and adds each voxel once. All others stay loose.
//
// A site hashes to a slot, and its tag tells it from the others there. A slot keeps its lowest
// and its highest tag, so which points are bundled does not depend on the order of atomics.

#import rasterizer/points

// Two voxels, and rounding. From anywhere in its site, such a point reaches five along each axis.
const SMALL_RADIUS = 2.00001;
// Fewer points in a slot are quicker one by one.
const FEWEST_BUNDLED = 4u;
const BUNDLE_POINTS = 32u;
// A pile takes longer bundles instead, so that no invocation loops for long.
const MOST_BUNDLES_IN_SITE = 16384u;

// The sites of a block of 32x32x32 share a tag, and take consecutive slots.
const BLOCK_SITES = 32768u;
const MOST_SLOTS = 1u << 21u;
// A tag has room for sites this far from the origin, and for these many volumes.
const SITE_REACH = 2048;
const TAGGED_VOLUMES = 2047u;

struct Slot {
    // The highest tag, and the highest of the inverted ones. Zero if it has no bundles.
    tags: array<atomic<u32>, 2>,
    // Its part of `bundled_points`, which its two sites fill from either end.
    ends: vec2u,
    // How far each has come. Until `reserve_places`, the first counts the slot's points.
    cursors: array<atomic<u32>, 2>,
    // The sum over each site's points.
    weights: array<atomic<u32>, 2>,
}

// Some of one site's points.
struct Bundle {
    // Twice the slot, plus the number of the tag. The top bit is set in a site's first bundle.
    site: u32,
    // In `bundled_points`.
    first: u32,
    end: u32,
}

// Long ones fill the list from its start, and short ones from its end, so that lanes finish together.
struct Bundles {
    long: atomic<u32>,
    short: atomic<u32>,
    points: atomic<u32>,
    list: array<Bundle>,
}

const IS_FIRST = 0x80000000u;

var<storage, read_write> slots: array<Slot>;
var<storage, read_write> bundles: Bundles;
var<storage, read_write> bundled_points: array<u32>;

// A power of two, so that time follows the live points. `Bundler` has the same rule.
fn slot_count() -> u32 {
    return clamp(1u << firstLeadingBit(max(point_count() / 2u, 1u)), BLOCK_SITES, MOST_SLOTS);
}

fn first_slot_of(tag: u32) -> u32 {
    let mixed = tag * 2654435769u;
    return ((mixed ^ (mixed >> 15u)) * 2246822519u) >> 8u;
}

struct Key {
    // Zero for a point that cannot be bundled.
    tag: u32,
    slot: u32,
}

fn site_of(splat: Splat) -> vec3i {
    return vec3i(floor(0.5 * splat.centre));
}

fn key_of(splat: Splat) -> Key {
    let site = bitcast<vec3u>(site_of(splat) + SITE_REACH);
    let is_small = splat.kind == NARROW && splat.radius <= SMALL_RADIUS;
    let fits = is_small && (site.x | site.y | site.z) < 2u * u32(SITE_REACH) && splat.volume < TAGGED_VOLUMES;
    let tag = 1u + dot(vec4u(site >> vec3u(5u), splat.volume), vec4u(1u, 1u << 7u, 1u << 14u, 1u << 21u));
    let in_block = dot(site & vec3u(31u), vec3u(1u, 32u, 1024u));
    return Key(select(0u, tag, fits), (first_slot_of(tag) + in_block) & (slot_count() - 1u));
}

struct OpenBundle {
    // Its site's, with the largest radius, and with no density.
    splat: Splat,
    // In `bundled_points`.
    first: u32,
    end: u32,
    is_first: bool,
    // Those of the whole site.
    weight: u32,
    points: u32,
}

fn bundle_count() -> u32 {
    return atomicLoad(&bundles.long) + atomicLoad(&bundles.short);
}

// The places of a site's points, once all have one.
fn places_of(slot: u32, side: u32) -> vec2u {
    let both = vec2u(slots[slot].ends[side], atomicLoad(&slots[slot].cursors[side]));
    return select(both, both.yx, side == 1u);
}

fn open_bundle(number: u32) -> OpenBundle {
    let long = atomicLoad(&bundles.long);
    let bundle = bundles.list[select(number, arrayLength(&bundles.list) - 1u - (number - long), number >= long)];
    let slot = (bundle.site & ~IS_FIRST) / 2u;
    let side = bundle.site & 1u;
    let tag = atomicLoad(&slots[slot].tags[side]) ^ (0u - side);
    let in_block = (vec3u((slot - first_slot_of(tag)) & (slot_count() - 1u)) >> vec3u(0u, 5u, 10u)) & vec3u(31u);
    let block = (vec3u(tag - 1u) >> vec3u(0u, 7u, 14u)) & vec3u(127u);
    let site = vec3i(32u * block + in_block) - SITE_REACH;
    let splat = Splat(NARROW, (tag - 1u) >> 21u, false, vec3f(2 * site + 1), SMALL_RADIUS, 0.0, 2 * site - 1, 2 * site + 3);
    let places = places_of(slot, side);
    return OpenBundle(splat, bundle.first, bundle.end, bundle.site >= IS_FIRST, atomicLoad(&slots[slot].weights[side]), places.y - places.x);
}
