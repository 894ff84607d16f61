//! What an expression asks of a point's file: another moment, an array's item, or a string.

use super::Unit;
use super::references::{Part, Reference, Rewrite, Rewritten, text};
use super::tokens::quoted;
use super::unit::Scope;
use crate::language::{OWN_POINTS, Type, spelling};
use crate::problem::suggest;

impl<'a> Unit<'_, 'a> {
    /// Nothing if the reference to `p`, `parent` or `points` is a plain one.
    pub(super) fn rewrite_file(&mut self, owner: &str, reference: &Reference) -> Rewrite<'a> {
        let (tokens, index) = (reference.tokens, reference.index);
        let Some(n) = self.system_of(owner, reference) else { return Ok(None) };
        let system = &self.effect().systems[n];
        let (point, dot) = match (owner, tokens.member(index + 3)) {
            ("points", Some("duration")) => {
                let seconds = system.pack.as_ref().map_or(0.0, |pack| pack.duration());
                return text(5, format!("f32({seconds:?})"));
            }
            ("points", Some("frames")) => {
                return text(
                    5,
                    format!("{}u", system.pack.as_ref().map_or(0, |it| it.frame_count())),
                );
            }
            ("points", method) => {
                let open = if method == Some("at") { index + 5 } else { index + 3 };
                if tokens.word(open) != "(" {
                    return Ok(None);
                }
                let end = tokens.after_brackets(open);
                (Part::Code(reference.part(index..end)), end)
            }
            _ if owner == "p" && !self.scope.is_sender => ("p".into(), index + 1),
            _ => (format!("parent_{n}").into(), index + 1),
        };
        let method = tokens.member(dot).filter(|it| ["at_time", "at_frame"].contains(it));
        let method = method.filter(|_| tokens.word(dot + 2) == "(");
        let end = method.map_or(dot, |_| tokens.after_brackets(dot + 2));

        if let Some(name) = tokens.member(end).filter(|_| !tokens.is_written(index)) {
            self.check_string(n, name, reference, end + 2);
            if self.layout(n).get(name).is_some_and(|it| it.is_array())
                && tokens.word(end + 2) == "["
            {
                let close = tokens.after_brackets(end + 2);
                let parts = vec![
                    format!("item_{n}_{name}_(").into(),
                    Part::Code(reference.part(index..end + 2)),
                    ", ".into(),
                    Part::Value(Type::I32, reference.part(end + 3..close - 1)),
                    ")".into(),
                ];
                return Ok(Some((close - index, Rewritten::Parts(parts))));
            }
        }
        let Some(method) = method else { return Ok(None) };
        if system.pack.is_none() && !system.is_broken {
            let cause = format!("the points `{}` have no file", system.name);
            return Err(Some(
                reference.span_of(dot + 1).problem(cause, "Give them a `from` line."),
            ));
        }
        self.touch_member(n, reference, end)?;
        let frame = if method == "at_time" { format!("frame_at_{n}") } else { String::new() };
        let parts = vec![
            format!("file_point_{n}(").into(),
            point,
            format!(".header_, {frame}(").into(),
            Part::Value(Type::F32, reference.part(dot + 3..end - 1)),
            "))".into(),
        ];
        Ok(Some((end - index, Rewritten::Parts(parts))))
    }

    /// The seconds into its file that system `n` will be at, `lead_` from now.
    pub(super) fn write_file_time(&mut self, n: usize) {
        let system = &self.effect().systems[n];
        let Some(playback) = &system.playback else { return };
        // The same random numbers for every point and every reader.
        writeln!(
            self,
            "fn file_seconds_{n}(lead_: f32) -> f32 {{ let now_ = time; let key_ = random_key;
            time += lead_; random_key = vec2u(NO_POINT, {}u); let seconds_ = ",
            super::compiler::salt(&system.name)
        );
        let scope = Scope { inputs: &system.inputs, ..Scope::default() };
        self.within(scope, |unit| unit.expression(Type::F32, playback.time.as_ref(), "time"));
        writeln!(self, "; time = now_; random_key = key_; return seconds_; }}");
    }

    fn system_of(&self, owner: &str, reference: &Reference) -> Option<usize> {
        match owner {
            "p" if !self.scope.is_sender => self.scope.point,
            "p" | "parent" => self.scope.parent,
            "points" if reference.name == OWN_POINTS => self.own_points(),
            "points" => {
                self.effect().systems.iter().position(|it| spelling(&it.name) == reference.name)
            }
            _ => None,
        }
    }

    /// Reports a comparison, from the token `operator`, with a name that the attribute never has.
    fn check_string(&mut self, n: usize, attribute: &str, reference: &Reference, operator: usize) {
        let name = quoted(reference.tokens.word(operator + 1));
        let Some(name) = name.filter(|_| ["==", "!="].contains(&reference.tokens.word(operator)))
        else {
            return;
        };
        let layout = &self.compiler.layouts[n];
        let field =
            layout.get(attribute).filter(|it| !it.is_written).and_then(|it| it.in_file.as_ref());
        let strings = field.zip(layout.pack.as_ref()).and_then(|(field, pack)| field.strings(pack));
        let binding = layout.binding.as_ref().filter(|_| attribute == "part");
        let bones = binding.map(|it| self.compiler.effect.cast.list[it.character].model.bones());
        let strings =
            bones.map(|it| it.iter().map(|bone| bone.part.as_str()).collect()).or(strings);
        if let Some(known) = strings.filter(|known| !name.is_empty() && !known.contains(&name)) {
            let cause = format!("`{attribute}` is never `{name}` in the file");
            let problem = reference.span_of(operator + 1).problem(cause, suggest(name, known));
            self.report(problem);
        }
    }
}
