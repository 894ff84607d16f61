//! What an effect takes from its host. A host can ask with no GPU.

use crate::language::Role;
use crate::problem::suggest;
use crate::{Effect, Error};

impl Effect {
    /// Fails as [`Runtime::set_param`](crate::Runtime::set_param) would.
    pub fn check_param(&self, name: &str, value: &[f32]) -> Result<(), Error> {
        self.accept_param(name, value).map(drop)
    }

    /// The name of each `event`, with the name and the count of numbers of each field.
    pub fn events(&self) -> impl Iterator<Item = (&str, Vec<(&str, usize)>)> {
        self.0.systems.iter().filter(|system| system.role != Role::Points).map(|event| {
            let fields = event.layout.fields().map(|it| (it.name.as_str(), it.ty.width as usize));
            (event.name.as_str(), fields.collect())
        })
    }

    /// Whether its points lie in the world, and not in the space of their instance.
    pub fn is_in_world_space(&self) -> bool {
        self.0.simulation.in_world_space
    }

    /// Whether it has volumes or mist.
    pub fn has_volumes(&self) -> bool {
        !self.0.volumes.is_empty()
    }

    /// Whether it meets the solids of [`Runtime::set_colliders`](crate::Runtime::set_colliders).
    pub fn needs_colliders(&self) -> bool {
        self.steps_with("host_colliders")
    }

    /// Whether it meets the depth of [`Runtime::set_scene_depth`](crate::Runtime::set_scene_depth).
    pub fn needs_scene_depth(&self) -> bool {
        self.steps_with("host_depth")
    }

    /// The parameter's number, and `value` as the GPU stores it.
    pub(crate) fn accept_param(
        &self,
        name: &str,
        value: &[f32],
    ) -> Result<(usize, [f32; 4]), Error> {
        let names = self.params().iter().map(|param| param.name.as_str());
        let index = find("parameter", name, names.zip(0..))?;
        Ok((index, self.params()[index].accept(value).map_err(Error::Request)?))
    }

    fn steps_with(&self, global: &str) -> bool {
        self.0.systems.iter().any(|system| self.0.shader(system.shader).uses(global))
    }
}

pub(crate) fn find<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = (&'a str, usize)>,
) -> Result<usize, Error> {
    let known: Vec<_> = known.collect();
    known.iter().find(|(known, _)| *known == name).map(|(_, number)| *number).ok_or_else(|| {
        let remedy = suggest(name, known.iter().map(|(name, _)| *name));
        Error::Request(format!("the effect has no {kind} `{name}`. {remedy}"))
    })
}
