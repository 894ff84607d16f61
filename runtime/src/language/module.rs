//! Reusable behaviours. The built-in ones are written like any other, in `library/`.

use super::Declared;
use super::input::Input;
use crate::codegen::Snippet;
use crate::document::Node;

#[derive(Debug, Default)]
pub(crate) struct Module {
    pub name: String,
    pub inputs: Vec<Input>,
    /// Added to points that lack them.
    pub attributes: Vec<Declared>,
    /// Modules that must be used before it.
    pub requires: Vec<Snippet>,
    /// Whether it works only in a stage with `substeps`.
    pub is_constraint: bool,
    /// WGSL statements that run once for each point.
    pub spawn: Option<Snippet>,
    /// Those that run each step, before the point moves.
    pub update: Option<Snippet>,
    /// Those that run after all lines of the block.
    pub finish: Option<Snippet>,
    /// Those that run for each leg of its move, and call `collide`.
    pub collide: Option<Snippet>,
}

impl Module {
    pub(super) fn read(name: &str, node: Node) -> Self {
        node.allow_block(1, &["doc", "constraint"]);
        let is_constraint = node.property("constraint").and_then(|it| it.flag()).unwrap_or(false);
        let mut module = Self { name: name.to_owned(), is_constraint, ..Self::default() };
        for child in node.children() {
            match child.name() {
                "input" => drop(Input::read_into(&mut module.inputs, child)),
                "attribute" => module.attributes.extend(Declared::read(child)),
                "requires" => {
                    child.allow(usize::MAX, &[]);
                    child.subject("requires \"drag\"");
                    module.requires.extend(child.arguments().map(|name| name.snippet()));
                }
                "spawn" => read_part(&mut module.spawn, child),
                "update" => read_part(&mut module.update, child),
                "finish" => read_part(&mut module.finish, child),
                "collide" => read_part(&mut module.collide, child),
                _ => child.unknown(
                    "part of a module",
                    ["input", "attribute", "requires", "spawn", "update", "finish", "collide"],
                ),
            }
        }
        module
    }

    pub fn acts_on_voxels(&self) -> bool {
        self.spawn.iter().chain(&self.update).any(|part| part.mentions("voxel"))
    }

    pub fn runs_each_step(&self) -> bool {
        self.update.is_some() || self.finish.is_some() || self.collide.is_some()
    }
}

fn read_part(part: &mut Option<Snippet>, node: Node) {
    node.allow(1, &[]);
    if part.is_some() {
        node.fail(format!("the module has two `{}` parts", node.name()), "Join them into one.");
    }
    *part = node.subject("update \"accelerate(up);\"").map(|code| code.snippet());
}
