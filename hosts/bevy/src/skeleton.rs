//! Poses an effect's characters from the joints of Bevy's skinned meshes.

use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use usva_ingest::Character;
use usva_runtime::Effect;

/// Beside a [`UsvaInstance`](crate::UsvaInstance), it lays the effect's characters onto the skinned meshes at
/// or below this entity, whatever their `height`. Bones match joints by name; one with no joint follows
/// its parent. The instance waits until there is such a mesh.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub struct UsvaSkeleton(#[entities] pub Entity);

/// For each character, the joint of each bone.
pub(crate) struct Joints {
    pub root: Entity,
    of_characters: Vec<Vec<Option<Entity>>>,
}

#[derive(SystemParam)]
pub(crate) struct Skeletons<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    skins: Query<'w, 's, &'static SkinnedMesh>,
    names: Query<'w, 's, &'static Name>,
    places: Query<'w, 's, &'static GlobalTransform>,
}

impl Skeletons<'_, '_> {
    /// Nothing until there is a skinned mesh.
    pub fn find(&self, root: Entity, effect: &Effect) -> Option<Joints> {
        let family = [root].into_iter().chain(self.children.iter_descendants(root));
        let joints = self.skins.iter_many(family).flat_map(|skin| &skin.joints);
        let named = joints.map(|joint| (self.names.get(*joint).map_or("", Name::as_str), *joint));
        let named: HashMap<_, _> = named.collect();
        let of_character = |(_, model): (&str, &Character)| {
            model.bones().iter().map(|bone| named.get(bone.name.as_str()).copied()).collect()
        };
        let of_characters = effect.characters().map(of_character).collect();
        (!named.is_empty()).then_some(Joints { root, of_characters })
    }

    /// Whether all are still there. A scene that is loaded again has new ones.
    pub fn holds(&self, joints: &Joints) -> bool {
        joints.of_characters.iter().flatten().flatten().all(|joint| self.places.contains(*joint))
    }

    /// The bones of each character that has any joint, for an instance at `place`.
    pub fn poses<'a>(
        &self,
        joints: &Joints,
        effect: &'a Effect,
        place: Mat4,
    ) -> Vec<(&'a str, Vec<Mat4>)> {
        let matched = effect.characters().zip(&joints.of_characters);
        let matched = matched.filter(|(_, joints)| joints.iter().any(Option::is_some));
        matched.map(|((name, model), joints)| (name, self.pose(model, joints, place))).collect()
    }

    fn pose(&self, model: &Character, joints: &[Option<Entity>], place: Mat4) -> Vec<Mat4> {
        let (bones, model_from_world) = (model.bones(), (place * model.fitting()).inverse());
        let posed = |bone: usize| {
            let mut line = std::iter::successors(Some(bone), |bone| bones[*bone].parent);
            let leader = line.find_map(|it| Some((it, self.places.get(joints[it]?).ok()?)));
            leader.map_or(bones[bone].rest, |(leader, joint)| {
                model_from_world
                    * joint.to_matrix()
                    * bones[leader].rest.inverse()
                    * bones[bone].rest
            })
        };
        (0..bones.len()).map(posed).collect()
    }
}

impl Joints {
    pub fn match_any_bone(&self) -> bool {
        self.of_characters.iter().flatten().any(Option::is_some)
    }
}
