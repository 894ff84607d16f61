//! Props from files: `mesh`, and the `world-field` that is baked from them.

use usva_ingest::{Bake, Corner, DistanceField, ImportOptions, Up};
use usva_runtime::Resolver;
use usva_runtime::document::Node;

use super::Finish;
use super::timeline::{Keyed, Placement};

pub struct Model {
    pub corners: Vec<Corner>,
    pub placement: Placement,
    pub finish: Finish,
    collides: bool,
}

impl Model {
    pub fn read(node: Node, resolver: &dyn Resolver) -> Option<Self> {
        let moving = ["position", "rotation", "scale", "color", "emission"];
        let keyed = Keyed::read(node, 1, &["up", "mottle", "collide"], &moving);
        let (placement, finish) = (Placement::read(&keyed, "scale"), Finish::read(node, &keyed));
        let is_still =
            placement.key_times().all(|time| placement.matrix(time) == placement.matrix(0.0));
        let collides = node.property("collide").and_then(|it| it.flag()).unwrap_or(is_still);
        if collides && !is_still {
            let remedy = "Leave out `collide`, and give the effect a `field` that moves with it.";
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

pub fn read_bake(node: Node) -> Bake {
    node.allow(0, &["voxel", "margin", "thickness"]);
    let length = |name| node.property(name).and_then(|it| it.number(0.0..=f32::MAX));
    Bake { voxel: length("voxel"), margin: length("margin"), thickness: length("thickness") }
}

/// One field of all that collide, if any do.
pub fn bake(models: &[Model], bake: &Bake) -> Option<usva_ingest::Result<DistanceField>> {
    let placed = |model: &Model| -> Vec<[f32; 3]> {
        let matrix = model.placement.matrix(0.0);
        model.corners.iter().map(|it| matrix.transform_point3(it.position).into()).collect()
    };
    let positions: Vec<_> = models.iter().filter(|it| it.collides).flat_map(placed).collect();
    let corners: Vec<_> = (0..positions.len() as u32).collect();
    (!corners.is_empty()).then(|| DistanceField::bake(&positions, corners.as_chunks().0, bake))
}
