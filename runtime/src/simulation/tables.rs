//! An effect's tables on the GPU, as `effect/table` reads them.

use usva_shaders::Resources;

use crate::Error;
use crate::interface::find;
use crate::language::{Rows, Table, name_code};

#[derive(Debug)]
pub(crate) struct Tables {
    /// With their newest rows.
    pub list: Vec<Table>,
}

impl Tables {
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        find("table", name, self.list.iter().map(|table| table.name.as_str()).zip(0..))
    }

    pub fn row(&self, table: &str, name: &str) -> Result<u32, Error> {
        self.list[self.find(table)?].rows.find(name).map_err(|remedy| {
            Error::Request(format!("the table `{table}` has no row `{name}`. {remedy}"))
        })
    }

    /// Refuses a row that the table lacks, if there is a table.
    pub fn check(&self, table: Option<&str>, row: f32) -> Result<(), Error> {
        let Some(table) = table else { return Ok(()) };
        match self.list[self.find(table)?].rows.names.len() {
            rows if (0.0..rows as f32).contains(&row) => Ok(()),
            rows => Err(Error::Request(format!(
                "the table `{table}` has no row {row}; its rows are 0 to {}",
                rows - 1
            ))),
        }
    }

    /// Puts them in a new buffer.
    pub fn bind(&self, device: &wgpu::Device, resources: &mut Resources) -> Result<(), Error> {
        let mut words = vec![0; 2 * self.list.len()];
        for (number, Rows { names, words: rows, .. }) in
            self.list.iter().map(|it| &it.rows).enumerate()
        {
            (words[2 * number], words[2 * number + 1]) = (names.len() as u32, words.len() as u32);
            let mut codes: Vec<_> =
                names.iter().zip(0..).map(|(it, row)| [name_code(it), row]).collect();
            codes.sort_unstable();
            words.extend(codes.as_flattened().iter().chain(rows));
        }
        let size = size_of_val(&words[..]) as u64;
        if size > device.limits().max_storage_buffer_binding_size {
            let cause = format!("the tables take {size} bytes, more than the device can bind");
            return Err(Error::NoRoom(format!("{cause}; remove rows or columns")));
        }
        if size > 0 {
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("tables"),
                size,
                usage: wgpu::BufferUsages::STORAGE,
                mapped_at_creation: true,
            });
            buffer.get_mapped_range_mut(..).copy_from_slice(bytemuck::cast_slice(&words));
            buffer.unmap();
            resources.set("effect_tables", buffer);
        }
        Ok(())
    }
}
