//! The shader of one `body`, and how it joins the shading of solids.

use std::collections::HashSet;

use usva_shaders::Shader;

use super::tokens::Tokens;
use super::{Compiler, ShaderId};
use crate::language::{BODY_SETTINGS, Body, Type};

#[derive(Debug)]
pub(crate) struct BodyProgram {
    pub shader: ShaderId,
    pub character: usize,
    pub casts_shadows: bool,
    /// Whether some pixels may be left out.
    pub is_cut: bool,
}

impl BodyProgram {
    pub fn compile(compiler: &mut Compiler, body: &Body) -> Self {
        let mut unit = compiler.unit("effect/body", None, &body.span);
        let character = unit.character(body.character);
        write!(unit, "const BODY = {character};\nfn cut_depth() -> f32 {{ return ");
        unit.expression(Type::F32, body.cut.as_ref(), "0.0");
        write!(unit, "; }}\nfn describe_pixel() -> BodyLook {{ return BodyLook(");
        for ((_, ty, default), given) in BODY_SETTINGS.into_iter().zip(&body.settings) {
            unit.expression(ty, given.as_ref(), default);
            write!(unit, ", ");
        }
        writeln!(unit, "); }}");
        Self {
            shader: unit.finish(),
            character: body.character,
            casts_shadows: body.casts_shadows,
            is_cut: body.cut.is_some(),
        }
    }
}

/// A generated shader as a module that can stand beside `other`, which may hold a host's own WGSL.
/// The names that both declare get a prefix, and its resources are left to be numbered again.
pub(crate) fn beside(generated: &Shader, other: &Shader) -> String {
    let [own, taken] = [generated, other].map(|shader| declared(shader.source()));
    let unnumbered = generated.source().lines().map(|line| {
        let declaration = line.strip_prefix("@group(0) ").and_then(|rest| rest.split_once(' '));
        declaration.map_or(line, |(_, declaration)| declaration)
    });
    let source = unnumbered.collect::<Vec<_>>().join("\n");
    let (mut module, mut done) = (String::new(), 0);
    for bytes in Tokens::new(&source).bytes {
        let word = &source[bytes.clone()];
        if own.contains(word) && taken.contains(word) {
            module.extend([&source[done..bytes.start], "generated_"]);
            done = bytes.start;
        }
    }
    module + &source[done..]
}

/// The names that a whole shader declares outside any function.
fn declared(source: &str) -> HashSet<&str> {
    let tokens = Tokens::new(source);
    let outermost = tokens.depths().enumerate().filter(|(_, word)| *word == (":", 0));
    let typed = outermost.map(|(index, _)| tokens.before(index, 1));
    typed.chain(tokens.declarations()).collect()
}
