//! What an effect takes from its host. A host can ask with no GPU.

use usva_ingest::Character;

use crate::language::Role;
use crate::problem::suggest;
use crate::simulation::Tables;
use crate::{Effect, Error, Problem};

impl Effect {
    /// Fails as [`Runtime::set_param`](crate::Runtime::set_param) would.
    pub fn check_param(&self, name: &str, value: &[f32]) -> Result<(), Error> {
        let (index, value) = self.accept_param(name, value)?;
        self.first_tables().check(self.params()[index].table.as_deref(), value[0])
    }

    /// A parameter's value from text: numbers with commas between them, `true` or `false`, or the name of a row.
    pub fn parse_param(&self, name: &str, text: &str) -> Result<Vec<f32>, Error> {
        let number = |text: &str| match text.trim().trim_start_matches('#') {
            "true" => Some(1.0),
            "false" => Some(0.0),
            _ => text.trim().parse().ok(),
        };
        let numbers: Option<Vec<f32>> = text.split(',').map(number).collect();
        let row = match &self.params()[self.find_param(name)?].table {
            Some(table) => self.first_tables().row(table, text).map(|row| vec![row as f32]),
            None => Err(takes_numbers(name, text)),
        };
        // A row's name may look like a number.
        let value = row.or_else(|error| numbers.ok_or(error))?;
        self.check_param(name, &value).map(|()| value)
    }

    /// The names of the rows that a `table` has in its file. A row with no name has an empty one.
    pub fn rows(&self, table: &str) -> impl Iterator<Item = &str> {
        let found = self.0.tables.iter().find(|known| known.name == table);
        found.into_iter().flat_map(|table| &table.rows.names).map(String::as_str)
    }

    /// The name of each `event`, with the name and the count of numbers of each field.
    pub fn events(&self) -> impl Iterator<Item = (&str, Vec<(&str, usize)>)> {
        self.0.systems.iter().filter(|system| system.role != Role::Points).map(|event| {
            let fields = event.layout.fields().map(|it| (it.name.as_str(), it.ty.width as usize));
            (event.name.as_str(), fields.collect())
        })
    }

    /// The `table` that an event's field is a row of, if any.
    pub fn field_table(&self, event: &str, field: &str) -> Option<&str> {
        let found = self.0.row_fields.iter().find(|it| it.event == event && it.field == field);
        found.map(|it| it.table.as_str())
    }

    /// Each `character` with its name. [`Runtime::set_pose`](crate::Runtime::set_pose) follows the order of its bones.
    pub fn characters(&self) -> impl Iterator<Item = (&str, &Character)> + Clone {
        self.0.characters.iter().map(|it| (it.name.as_str(), &it.model))
    }

    /// For each `points` node whose file is bound to a character: its name, how well it fits, and a
    /// warning if it probably has other units or axes.
    pub fn fits(&self) -> impl Iterator<Item = (&str, &str, Option<&Problem>)> {
        self.0.systems.iter().filter_map(|system| {
            let binding = system.layout.binding.as_ref()?;
            Some((system.name.as_str(), binding.report.as_deref()?, binding.warning.as_ref()))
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
        self.0.uses("host_colliders")
    }

    /// Whether it reads or meets the field of [`Runtime::set_world_field`](crate::Runtime::set_world_field).
    pub fn needs_world_field(&self) -> bool {
        self.0.uses("host_distances")
    }

    /// Whether it reads the fluid of [`Runtime::stir`](crate::Runtime::stir).
    pub fn needs_air(&self) -> bool {
        self.0.reads_air
    }

    /// Whether it meets the depth of [`Runtime::set_scene_depth`](crate::Runtime::set_scene_depth).
    pub fn needs_scene_depth(&self) -> bool {
        self.0.uses("host_depth")
    }

    /// The parameter's number, and `value` as the GPU stores it.
    pub(crate) fn accept_param(
        &self,
        name: &str,
        value: &[f32],
    ) -> Result<(usize, [f32; 4]), Error> {
        let index = self.find_param(name)?;
        Ok((index, self.params()[index].accept(value).map_err(Error::Request)?))
    }

    pub(crate) fn find_param(&self, name: &str) -> Result<usize, Error> {
        find("parameter", name, self.params().iter().map(|param| param.name.as_str()).zip(0..))
    }

    /// With the rows of their own files.
    pub(crate) fn first_tables(&self) -> Tables {
        Tables { list: self.0.tables.clone() }
    }
}

pub(crate) fn takes_numbers(param: &str, text: &str) -> Error {
    Error::Request(format!(
        "the parameter `{param}` takes numbers such as 1.5 or 1,0,0, not `{text}`"
    ))
}

pub(crate) fn find<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = (&'a str, usize)> + Clone,
) -> Result<usize, Error> {
    known.clone().find(|(known, _)| *known == name).map(|(_, number)| number).ok_or_else(|| {
        let remedy = suggest(name, known.map(|(name, _)| name));
        Error::Request(format!("the effect has no {kind} `{name}`. {remedy}"))
    })
}
