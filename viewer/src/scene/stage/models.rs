//! Props from files: `mesh`, and the `world-field` that is baked from them.

use glam::{Quat, Vec3};
use usva_ingest::{Bake, Corner, DistanceField, ImportOptions, Up};
use usva_runtime::document::Node;
use usva_runtime::{FieldPlacement, Resolver};

use super::Finish;
use super::colliders::Material;
use super::timeline::{Keyed, Placement};

pub struct Model {
    pub corners: Vec<Corner>,
    pub placement: Placement,
    pub finish: Finish,
    collides: bool,
}

impl Model {
    /// `is_met` says whether the effect reads the world's field.
    pub fn read(node: Node, is_met: bool, resolver: &dyn Resolver) -> Option<Self> {
        let moving = ["position", "rotation", "scale", "color", "emission"];
        let keyed = Keyed::read(node, 1, &["up", "mottle", "collide"], &moving);
        let (placement, finish) = (Placement::read(&keyed, "scale"), Finish::read(node, &keyed));
        let is_still =
            placement.key_times().all(|time| placement.matrix(time) == placement.matrix(0.0));
        let collides = is_met && node.property("collide").and_then(|it| it.flag()).unwrap_or(true);
        if collides && !is_still {
            let remedy = "Write collide=#false, and give the effect a `field` that moves with it.";
            node.fail("a mesh that moves cannot be baked into the world's field", remedy);
        }

        let mut options = ImportOptions::default();
        options.up =
            node.property("up").and_then(|it| it.choice("axis", &[("y", Up::Y), ("z", Up::Z)]));
        let file = node.subject("mesh \"cave.obj\"")?;
        let name = file.text()?;
        match resolver.points(name, &options).and_then(|pack| Ok(pack.corners()?)) {
            Ok(corners) if !corners.is_empty() => {
                return Some(Self { corners, placement, finish, collides });
            }
            Ok(_) => {
                file.fail(format!("`{name}` has no faces"), "Export it again as a polygon mesh.")
            }
            Err(error) => file.fail("this mesh cannot be read", error.to_string()),
        }
        None
    }
}

/// All the models that collide.
pub struct WorldField {
    pub distances: DistanceField,
    pub placement: FieldPlacement,
}

impl WorldField {
    /// `settings` is the `world-field` node. Faults go to it, or else to `first_model`.
    pub fn bake(
        models: &[Model],
        settings: Option<Node>,
        first_model: Option<Node>,
    ) -> Option<Self> {
        settings
            .inspect(|node| node.allow(0, &["voxel", "margin", "thickness", "bounce", "friction"]));
        let length = |name| settings?.property(name)?.number(0.0..=f32::MAX);
        let mut bake = Bake::default();
        [bake.voxel, bake.margin, bake.thickness] = ["voxel", "margin", "thickness"].map(length);
        let mut placement = FieldPlacement::new(Vec3::ZERO, Quat::IDENTITY);
        if let Some(Material { bounce, friction }) = settings.and_then(Material::read) {
            placement = placement.material(bounce, friction);
        }

        let positions = models.iter().filter(|model| model.collides).flat_map(|model| {
            let matrix = model.placement.matrix(0.0);
            model.corners.iter().map(move |it| matrix.transform_point3(it.position).into())
        });
        let positions: Vec<_> = positions.collect();
        let corners: Vec<_> = (0..positions.len() as u32).collect();
        let node = settings.or(first_model).filter(|_| !corners.is_empty())?;
        let distances = DistanceField::bake(&positions, corners.as_chunks().0, &bake)
            .map_err(|error| node.fail("the `world-field` cannot be baked", error.to_string()));
        Some(Self { distances: distances.ok()?, placement })
    }
}
