// Builds the groups of `fog/groups` from the placed volumes.

#import core/dispatch
#import fog/groups
#import fog/view

// `VolumeGroups`, in single words so that each lane writes only its own.
struct GroupsOut {
    order: array<u32, 4096>,
    boxes: array<GroupBox, 584>,
}

var<storage> fog_volumes: array<FogVolume>;
var<storage, read_write> volume_boxes: array<GroupBox>;
var<storage, read_write> volume_groups_out: GroupsOut;

const NO_BOX = GroupBox(vec3f(FAR), vec3f(-FAR));

fn union_of(a: GroupBox, b: GroupBox) -> GroupBox {
    return GroupBox(min(a.low, b.low), max(a.high, b.high));
}

@compute @workgroup_size(LANES)
fn box_volumes(@builtin(global_invocation_id) id: vec3u) {
    if id.x < view.volume_count {
        let volume = fog_volumes[id.x];
        let to_view = volume.view_from_grid;
        let centre = to_view * vec4f(0.5 * (volume.low + volume.high), 1.0);
        // The margins cover rounding.
        let half = mat3x3f(abs(to_view[0]), abs(to_view[1]), abs(to_view[2])) * (0.5 * (volume.high - volume.low) + 1.0) + 1e-5 * length(centre);
        volume_boxes[id.x] = NO_BOX;
        if volume.drawn != 0u {
            volume_boxes[id.x] = GroupBox(centre - half, centre + half);
        }
    }
}

// Morton's order of a box's centre within the scene. Empty boxes come last.
fn order_key(box: GroupBox, scene: GroupBox) -> u32 {
    var bits = vec3u(1023.0 * saturate((0.5 * (box.low + box.high) - scene.low) / largest(scene.high - scene.low)));
    bits = (bits | (bits << vec3u(16u))) & vec3u(0x030000ffu);
    bits = (bits | (bits << vec3u(8u))) & vec3u(0x0300f00fu);
    bits = (bits | (bits << vec3u(4u))) & vec3u(0x030c30c3u);
    bits = (bits | (bits << vec3u(2u))) & vec3u(0x09249249u);
    return select(bits.x | (bits.y << 1u) | (bits.z << 2u), 0xffffffffu, box.low.x > box.high.x);
}

// Each volume counts those before it, which for so few is quicker than the passes of a sort.
@compute @workgroup_size(LANES)
fn order_volumes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= view.volume_count {
        return;
    }
    var scene = NO_BOX;
    for (var other = 0u; other < view.volume_count; other++) {
        scene = union_of(scene, volume_boxes[other]);
    }
    var rank = 0u;
    var own_key = 0u;
    // Its own key comes first, from the same code, since an inlined copy might round differently.
    for (var turn = 0u; turn < view.volume_count; turn++) {
        let other = (id.x + turn) % view.volume_count;
        let key = order_key(volume_boxes[other], scene);
        own_key = select(own_key, key, turn == 0u);
        rank += u32(key < own_key || (key == own_key && other < id.x));
    }
    volume_groups_out.order[rank] = id.x;
}

@compute @workgroup_size(LANES)
fn box_groups(@builtin(local_invocation_index) lane: u32) {
    for (var level = 1u; level <= TOP_GROUP_LEVEL; level++) {
        let member = 1u << (3u * level - 3u);
        for (var first = 8u * member * lane; first < view.volume_count; first += 8u * member * LANES) {
            var box = NO_BOX;
            for (var rank = first; rank < min(first + 8u * member, view.volume_count); rank += member) {
                if level == 1u {
                    box = union_of(box, volume_boxes[volume_groups_out.order[rank]]);
                } else {
                    box = union_of(box, volume_groups_out.boxes[group_at(level - 1u, rank)]);
                }
            }
            volume_groups_out.boxes[group_at(level, first)] = box;
        }
        storageBarrier();
    }
}
