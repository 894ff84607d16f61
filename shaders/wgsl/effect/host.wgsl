// The solids that the host gives, in the world.

#import effect/collider

struct HostColliders {
    count: u32,
    list: array<Collider, MAX_COLLIDERS>,
    field: HostField,
}

var<uniform> host_colliders: HostColliders;
