//! `character.NAME` in an expression, and what `effect/character` is told of each.

use usva_ingest::Anchors;

use super::Unit;
use super::references::{Reference, Rewrite, text};
use super::tokens::quoted;
use crate::language::{POSE_VALUES, spelling};
use crate::problem::{Problem, suggest};

/// Each with the member of `Character` that it is.
const MEMBERS: [(&str, &str); 5] = [
    ("height", "height"),
    ("volume", "volume"),
    ("capsules", "capsule_count"),
    ("triangles", "triangle_count"),
    ("vertices", "vertex_count"),
];
/// Each with what it takes. The WGSL has them as `skin_NAME`.
const METHODS: [(&str, &str); 7] = [
    ("at", "triangle, barycentric"),
    ("vertex", "number"),
    ("bone", "name"),
    ("carry", "bone, rest"),
    ("capsule", "number"),
    ("chart", "triangle, barycentric"),
    ("slide", "triangle, barycentric, step, velocity"),
];

impl<'a> Unit<'_, 'a> {
    /// The WGSL constant that stands for a character.
    pub fn character(&self, number: usize) -> String {
        format!("CHARACTER_{number}")
    }

    pub(super) fn rewrite_character(&mut self, reference: &Reference) -> Rewrite<'a> {
        let (Reference { tokens, index, name, .. }, cast) = (reference, &self.effect().cast);
        if cast.broken.iter().any(|broken| spelling(broken) == *name) {
            return Err(None);
        }
        let number = reference.find("character", cast.list.iter().map(|it| &it.name))?;
        let (constant, member) = (self.character(number), tokens.member(index + 3).unwrap_or(""));
        if let Some((_, member)) = MEMBERS.iter().find(|known| known.0 == member) {
            return text(5, format!("{constant}.{member}"));
        }
        let Some((_, takes)) = METHODS.iter().find(|known| known.0 == member) else {
            let known = MEMBERS.iter().chain(&METHODS).map(|known| known.0);
            return reference
                .fail(format!("a character has no `{member}`"), suggest(member, known));
        };
        let open = index + 5;
        if tokens.word(open) != "(" || tokens.arguments(open).len() != takes.split(',').count() {
            let remedy = format!("Write character.{name}.{member}({takes}).");
            return reference.fail(format!("a character's `{member}` takes ({takes})"), remedy);
        }
        if member == "slide" {
            self.check_on_triangles(number)?;
        }
        self.draft.unfolds_skin |= ["chart", "slide"].contains(&member);
        let Some(bone) =
            quoted(tokens.word(open + 1)).filter(|_| ["bone", "carry"].contains(&member))
        else {
            return text(6, format!("skin_{member}({constant}, "));
        };
        let bones = || cast.list[number].model.bones().iter().map(|it| it.name.as_str());
        match bones().position(|known| known == bone) {
            Some(bone) => text(7, format!("skin_{member}({constant}, {bone}u")),
            None => {
                let cause = format!("`{name}` has no bone `{bone}`");
                Err(Some(reference.span_of(open + 1).problem(cause, suggest(bone, bones()))))
            }
        }
    }

    /// Points that follow bones, or another skin, would all start from the same few triangles.
    fn check_on_triangles(&self, character: usize) -> Result<(), Option<Problem>> {
        let Some(system) = self.draft.point.map(|it| &self.effect().systems[it]) else {
            return Ok(());
        };
        let name = &self.effect().cast.list[character].name;
        let remedy = match &system.binding {
            Some(it) if it.character != character => {
                format!("Put them on `{name}`, or name their own character.")
            }
            Some(it) if matches!(*it.anchors, Anchors::Weighted(_)) => {
                "Add bind-by=\"position\" to their `from` line.".to_owned()
            }
            _ => return Ok(()),
        };
        let cause =
            format!("these points are to flow over `{name}`, but do not lie on its triangles");
        Err(Some(system.span.problem(cause, remedy)))
    }

    pub(super) fn write_characters(&mut self) {
        let effect = self.effect();
        if self.draft.unfolds_skin {
            writeln!(self, "#import effect/character_flow");
        }
        let mut pose_count = 0;
        for (number, character) in effect.cast.list.iter().enumerate() {
            let (model, constant) = (&character.model, self.character(number));
            let first_pose = effect.params.len() + effect.volumes.len() + pose_count;
            let counts = [
                model.vertices().len(),
                model.triangles().len(),
                model.bones().len(),
                model.capsules().len(),
            ];
            write!(self, "#import effect/character\nconst {constant} = Character({first_pose}u, ");
            for whole in effect.character_texels.characters[number].iter().chain(&counts) {
                write!(self, "{whole}u, ");
            }
            writeln!(self, "{:?}, {:?});", model.height(), model.volume());
            pose_count += POSE_VALUES * model.bones().len();
        }
        writeln!(self, "const POSE_COUNT = {pose_count}u;");
        for (system, first) in &effect.character_texels.anchors {
            let Some(binding) = &effect.systems[*system].binding else { continue };
            let character = self.character(binding.character);
            let skin = match *binding.anchors {
                usva_ingest::Anchors::OnTriangles(_) => {
                    format!("skin_at_anchor({character}, {first}u + ANCHOR_TEXELS * row)")
                }
                usva_ingest::Anchors::Weighted(_) => format!(
                    "skin_texels({character}, {first}u + VERTEX_TEXELS * row, vec3f(), vec3f())"
                ),
            };
            writeln!(self, "fn bound_skin_{system}(row: u32) -> Skin {{ return {skin}; }}");
        }
    }
}
