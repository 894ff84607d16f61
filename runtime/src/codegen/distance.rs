//! `field.NAME` in an expression, and the WGSL that samples a distance field.

use usva_ingest::DistanceField;

use super::behaviour::collides;
use super::references::{Reference, Rewrite, text};
use super::unit::Scope;
use super::{Snippet, Unit};
use crate::language::{Capsules, FieldPart, Place, Type};
use crate::problem::suggest;

/// Each with what it takes. `effect/distance` has them as `field_NAME`.
const METHODS: [(&str, &str); 6] = [
    ("distance", "position"),
    ("gradient", "position"),
    ("velocity", "position"),
    ("snap", "position"),
    ("trace", "origin, direction, most"),
    ("collide", "margin, bounce, friction"),
];

/// What a baked part's texture is bound as.
pub(crate) fn samples_name(field: usize, part: usize) -> String {
    format!("field_{field}_samples_{part}")
}

impl<'a> Unit<'_, 'a> {
    pub(super) fn rewrite_field(&mut self, reference: &Reference) -> Rewrite<'a> {
        let (Reference { tokens, index, name, .. }, effect) = (reference, self.effect());
        let number = reference.find("field", effect.fields.iter().map(|field| &field.name))?;
        let (length, method) = tokens.member(index + 3).map_or((3, "distance"), |it| (5, it));
        let Some((_, takes)) = METHODS.iter().find(|(known, _)| *known == method) else {
            let remedy = suggest(method, METHODS.map(|(known, _)| known));
            return reference.fail(format!("a field has no `{method}`"), remedy);
        };
        let open = index + length;
        if tokens.word(open) != "(" || tokens.arguments(open).len() != takes.split(',').count() {
            let remedy = format!("Write field.{name}.{method}({takes}).");
            return reference.fail(format!("a field's `{method}` takes ({takes})"), remedy);
        }
        if self.scope.is_in_field {
            let remedy = "Move points by the other field, and build this one on those.";
            return reference.fail("a field cannot be placed by a field", remedy);
        }
        if method == "collide" {
            let stepped = self.draft.point.filter(|_| self.draft.steps);
            if !stepped.is_some_and(|system| collides(effect.systems[system].actions())) {
                let remedy = "Call it in the `collide` part of a module, or use `collide-field`.";
                return reference.fail("nothing collides here", remedy);
            }
            self.draft.meets_fields = true;
        }
        self.fields.insert(number);
        text(length + 1, format!("field_{method}({number}u, "))
    }

    /// Writes `sample_field`, over all that have been named.
    pub(super) fn write_field_choice(&mut self) {
        let numbers: Vec<_> = self.fields.named().collect();
        if numbers.is_empty() {
            return;
        }
        if self.draft.meets_fields {
            writeln!(self, "#import effect/distance_collision");
        }
        writeln!(self, "#import effect/distance");
        writeln!(self, "fn sample_field(number: u32, probe: FieldProbe) -> FieldSample {{");
        for n in numbers {
            writeln!(self, "if number == {n}u {{ return field_{n}(probe); }}");
        }
        writeln!(self, "return no_field(); }}");
    }

    pub(super) fn write_field(&mut self, n: usize) {
        let field = &self.effect().fields[n];
        self.compiler.used.push(field.span.clone());
        self.compiler.read_fields.insert(n);
        self.within(Scope { is_in_field: true, ..Scope::default() }, |unit| {
            let parts = field.parts.iter().enumerate();
            let calls: Vec<_> = parts.map(|(index, it)| unit.write_part(n, index, it)).collect();
            write!(unit, "fn field_{n}(probe_: FieldProbe) -> FieldSample {{ let width_ = ");
            unit.expression(Type::F32, field.smooth.as_ref(), "0.0");
            let (first, others) =
                calls.split_first().map_or(("no_field()", &[][..]), |it| (it.0, it.1));
            writeln!(unit, " * length(emitter.transform[0]);\nvar found_ = {first};");
            for call in others {
                match field.smooth {
                    Some(_) => writeln!(unit, "found_ = field_blend(found_, {call}, width_);"),
                    None => writeln!(unit, "found_ = field_union(found_, {call});"),
                }
            }
            writeln!(unit, "return found_; }}");
        });
    }

    /// Writes what the part needs, and returns the expression for its sample at `probe_`.
    fn write_part(&mut self, field: usize, number: usize, part: &'a FieldPart) -> String {
        let name = format!("field_{field}_{number}");
        match part {
            FieldPart::Baked { samples, place } => {
                let (texture, place) =
                    (samples_name(field, number), self.write_place(&name, place));
                writeln!(self, "var {texture}: texture_3d<f32>;");
                format!("field_baked(probe_, {texture}, {}, {place})", lattice(samples))
            }
            FieldPart::Capsule(ends) => {
                let balls = ends.iter().enumerate().map(|(end, place)| {
                    format!("field_ball({})", self.write_place(&format!("{name}_{end}"), place))
                });
                let balls: Vec<_> = balls.collect();
                format!("field_capsule(probe_, {}, {})", balls[0], balls[balls.len() - 1])
            }
            FieldPart::Capsules(capsules) => {
                self.write_capsules(&name, capsules);
                format!("{name}(probe_)")
            }
            FieldPart::Skeleton { character, swell } => {
                write!(
                    self,
                    "#import effect/distance_skeleton\nfn {name}_swell() -> f32 {{ return "
                );
                self.expression(Type::F32, swell.as_ref(), "0.0");
                writeln!(self, "; }}");
                format!("field_skeleton(probe_, {}, {name}_swell())", self.character(*character))
            }
            FieldPart::Host { with_colliders } => {
                writeln!(self, "#import effect/distance_host");
                format!("sample_host(probe_, {with_colliders})")
            }
        }
    }

    /// Returns the expressions for the place now and a step before.
    fn write_place(&mut self, name: &str, place: &Place) -> String {
        write!(self, "fn {name}_place() -> FieldPlace {{ return FieldPlace(");
        self.write_values(&[
            (Type::VEC3, &place.centre, "0.0"),
            (Type::F32, &place.size, "1.0"),
            (Type::VEC4, &place.orient, "NO_ROTATION"),
            (Type::VEC3, &place.velocity, "0.0"),
        ]);
        writeln!(
            self,
            "); }}\nfn {name}_earlier() -> FieldPlace {{ let now = time; time -= effect_clock.dt;
            let place = {name}_place(); time = now; return place; }}"
        );
        format!("{name}_place(), {name}_earlier()")
    }

    fn write_capsules(&mut self, name: &str, capsules: &'a Capsules) {
        let Capsules { system: s, position, radius, velocity, end, strand } = capsules;
        self.draft.reads.insert(*s);
        self.draft.looks_up.insert(*s);
        let layout = self.layout(*s);
        let has_curves = layout.has_values("curve") && strand.is_none();
        let defaults = [
            ("P", position.is_none()),
            ("pscale", radius.is_none()),
            ("v", velocity.is_none()),
            ("curve", has_curves),
        ];
        let [at, wide, moving, curve] = defaults.map(|(attribute, is_needed)| {
            if is_needed {
                layout.mark(attribute, false);
            }
            format!("parent_{s}.{attribute}")
        });

        // As in `send`, the author's `p` is spelt as a parent.
        let scope = Scope { parent: Some(*s), is_sender: true, ..self.scope };
        self.within(scope, |unit| {
            let takes = format!("(parent_{s}: Point{s})");
            write!(unit, "fn {name}_ball{takes} -> FieldBall {{ return FieldBall(");
            unit.write_values(&[
                (Type::VEC3, position, &at),
                (Type::F32, radius, &wide),
                (Type::VEC3, velocity, &moving),
            ]);
            write!(unit, "); }}\nfn {name}_end{takes} -> vec3f {{ return ");
            unit.expression(Type::VEC3, end.as_ref(), "0.0");
            write!(unit, "; }}\nfn {name}_strand{takes} -> u32 {{ return ");
            unit.expression(Type::U32, strand.as_ref(), if has_curves { &curve } else { "0u" });
            writeln!(unit, "; }}");
        });
        let other = match end {
            Some(_) => format!("other.centre = {name}_end(q);"),
            None => format!(
                "if has_last && {name}_strand(q) == strand {{ other = last; }}
                last = ball; strand = {name}_strand(q); has_last = true;"
            ),
        };
        writeln!(
            self,
            "fn {name}(probe: FieldProbe) -> FieldSample {{
            var found = no_field(); var last: FieldBall; var strand = 0u; var has_last = false;
            let count = count_{s}();
            for (var index = 0u; index < count; index++) {{
                let q = at_{s}(index);
                if q.dead {{ continue; }}
                let ball = {name}_ball(q); var other = ball;
                {other}
                found = field_union(found, field_capsule(probe, ball, other));
            }}
            return found; }}"
        );
    }

    fn write_values(&mut self, values: &[(Type, &Option<Snippet>, &str)]) {
        for (ty, given, default) in values {
            self.expression(*ty, given.as_ref(), default);
            write!(self, ", ");
        }
    }
}

fn lattice(samples: &DistanceField) -> String {
    let [x, y, z] = samples.origin();
    format!("vec4f({x:?}, {y:?}, {z:?}, {:?})", samples.voxel())
}
