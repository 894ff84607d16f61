//! What a host does with an effect's tables.

use super::{Runtime, unloaded};
use crate::interface::takes_numbers;
use crate::language::Table;
use crate::{EffectId, Error, InstanceId, Problems};

impl Runtime {
    /// Replaces the rows of the `table` called `name` with those of a CSV or JSON file, with no
    /// recompiling. After an error the old rows stay.
    ///
    /// The file needs the columns that the effect reads and the rows that it names. A parameter
    /// follows its row's name, and goes back to its default if the row is gone.
    pub fn set_table(&mut self, effect: EffectId, name: &str, file: &[u8]) -> Result<(), Error> {
        usva_shaders::check_device(&self.device)?;
        let loaded = self.effects.get_mut(&effect).ok_or_else(unloaded)?;
        let number = loaded.tables.find(name)?;
        let table = &mut loaded.tables.list[number];
        let rows = table.reread(file).map_err(Problems::new)?;
        let old = std::mem::replace(&mut table.rows, rows);
        let bound = match Table::loose_references(&loaded.tables.list) {
            loose if loose.is_empty() => loaded.tables.bind(&self.device, &mut loaded.resources),
            loose => Err(Problems::new(loose).into()),
        };
        if let Err(error) = bound {
            loaded.tables.list[number].rows = old;
            return Err(error);
        }
        let new = &loaded.tables.list[number].rows;
        let moved = |row: f32| match old.names.get(row as usize)?.as_str() {
            "" => (row < new.names.len() as f32).then_some(row),
            name => new.find(name).ok().map(|row| row as f32),
        };
        for (index, param) in loaded.effect.params().iter().enumerate() {
            if param.table.as_deref() == Some(name) {
                loaded.instances.renumber_rows(index, moved);
            }
        }
        Ok(())
    }

    /// The number of a row, for a parameter or an event's field. [`Self::set_table`] may change it.
    pub fn table_row(&self, effect: EffectId, table: &str, row: &str) -> Result<u32, Error> {
        self.effects.get(&effect).ok_or_else(unloaded)?.tables.row(table, row)
    }

    /// Sets a parameter that has a `table` to the row with this name.
    pub fn set_param_row(
        &mut self,
        instance: InstanceId,
        name: &str,
        row: &str,
    ) -> Result<(), Error> {
        let loaded = self.effect_of(instance)?;
        let param = &loaded.effect.params()[loaded.effect.find_param(name)?];
        let table = param.table.as_ref().ok_or_else(|| takes_numbers(name, row))?;
        let number = loaded.tables.row(table, row)?;
        self.set_param(instance, name, &[number as f32])
    }
}
