//! The stage's solids, as `collide-world` meets them.

use glam::Vec3;
use usva_runtime::Collider;
use usva_runtime::document::Node;

use super::timeline::{STEPS_PER_SECOND, seconds_at};
use super::values::number;
use super::{Form, Prop, Stage};

/// As many as the runtime takes.
pub const MAX_COLLIDERS: usize = 256;

/// How points come off a solid.
#[derive(Clone, Copy)]
pub struct Material {
    pub bounce: f32,
    pub friction: f32,
}

impl Material {
    pub const SETTINGS: [&str; 3] = ["collide", "bounce", "friction"];

    /// Nothing if points pass through.
    pub fn read(node: Node) -> Option<Self> {
        let material = Self {
            bounce: number(node, "bounce", 0.0..=10.0, 0.4),
            friction: number(node, "friction", 0.0..=100.0, 0.3),
        };
        node.property("collide").and_then(|it| it.flag()).unwrap_or(true).then_some(material)
    }

    fn apply(self, collider: Collider) -> Collider {
        collider.material(self.bounce, self.friction)
    }
}

impl Stage {
    /// As they lie at the end of `step`, and as they moved in it.
    pub fn colliders(&self, step: u64) -> Vec<Collider> {
        let ground = self.ground.iter().filter_map(|ground| {
            Some(ground.material?.apply(Collider::plane(Vec3::Y * ground.height, Vec3::Y)))
        });
        let props = self.props.iter().filter_map(|it| Some(it.material?.apply(collider(it, step))));
        let mut all: Vec<_> = ground.chain(props).collect();
        all.extend(self.acts.collider(step).filter(|_| all.len() < MAX_COLLIDERS));
        all
    }
}

/// An oval counts as the round shape around it.
fn collider(prop: &Prop, step: u64) -> Collider {
    let Prop { placement, form, .. } = prop;
    let [start, end] = [step.saturating_sub(1), step].map(seconds_at);
    let (centre, size) = (placement.position.at(end), placement.size.at(end));
    let (rotation, radius) = (placement.rotation(end), 0.5 * size.x.max(size.z));
    let shape = match form {
        Form::Box => Collider::cuboid(centre, size, rotation),
        Form::Cylinder => Collider::cylinder(centre, radius, size.y, rotation),
        Form::Sphere | Form::Capsule => {
            let (radius, axis) = prop.capsule(end);
            Collider::capsule(centre - axis, centre + axis, radius)
        }
    };
    let turn = rotation * placement.rotation(start).inverse();
    let spin = (turn * turn.w.signum()).to_scaled_axis();
    let rate = STEPS_PER_SECOND as f32;
    shape.moving((centre - placement.position.at(start)) * rate, spin * rate)
}
