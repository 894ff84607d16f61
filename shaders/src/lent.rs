//! WGSL functions that a host pastes into a fragment shader of its own.

use std::collections::HashSet;

use crate::layout::Layout;
use crate::{Composer, Error, Resources, checked};

/// A module as plain WGSL in which every name has a prefix, and the one bind group that it needs.
#[derive(Debug, Clone)]
pub struct LentShader {
    device: wgpu::Device,
    wgsl: String,
    layout: Layout,
}

impl LentShader {
    /// `calls` are statements that call each function that the host may.
    pub fn new(
        device: &wgpu::Device,
        module: &str,
        calls: &str,
        prefix: &str,
    ) -> Result<Self, Error> {
        let caller = format!("#import {module}\n@fragment fn caller() {{ {calls} }}");
        let composer = Composer::new().with("caller", caller);
        let (lent, caller) = (composer.compose(module)?, composer.compose("caller")?);
        let reflect = || Layout::lent(device, &caller, "caller");
        Ok(Self {
            device: device.clone(),
            wgsl: with_prefix(&lent.source, &declared(&lent.module), prefix),
            layout: checked(device, module, reflect)??,
        })
    }

    /// The text, with its resources in this bind group.
    pub fn wgsl(&self, group: u32) -> String {
        self.wgsl.replace("@group(0)", &format!("@group({group})"))
    }

    /// Of that group.
    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout.group
    }

    /// That group. The first of `sets` keeps it.
    pub fn bind(&self, sets: &[&Resources]) -> Result<wgpu::BindGroup, Error> {
        Resources::resolve(&self.layout, sets)?;
        Ok(Resources::bind_group((&self.device, 0), &self.layout, sets))
    }
}

fn declared(module: &naga::Module) -> HashSet<&str> {
    let names = (module.functions.iter().map(|it| &it.1.name))
        .chain(module.global_variables.iter().map(|it| &it.1.name))
        .chain(module.types.iter().map(|it| &it.1.name));
    names.flatten().map(String::as_str).collect()
}

/// Comments go. A member or a local that shares a declared name gets the prefix too, which does no harm.
fn with_prefix(source: &str, declared: &HashSet<&str>, prefix: &str) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let lines = source.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end());
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    // The parser forgets the names of constants that have no type.
    let constants =
        lines.iter().filter_map(|line| line.strip_prefix("const ")?.split([' ', ':']).next());
    let constants: HashSet<_> = constants.collect();
    let mut text = String::new();
    for piece in (lines.join("\n") + "\n").split_inclusive(|letter| !is_in_word(letter)) {
        let word = piece.trim_end_matches(|letter| !is_in_word(letter));
        if declared.contains(word) || constants.contains(word) {
            text.push_str(prefix);
        }
        text.push_str(piece);
    }
    text
}
