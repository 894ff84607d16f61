//! `for q in points.NAME.near(...)`, and the shader that builds the grid which it searches.

use super::references::{Part, Reference, Rewrite, Rewritten};
use super::tokens::Tokens;
use super::unit::Scope;
use super::{Compiler, ShaderId, Snippet, Unit};
use crate::language::{InputKind, Sources, Type, spelling};
use crate::problem::Problem;

pub(super) const SEARCH_EXAMPLE: &str = "Write: for q in points.NAME.near(position, radius) { }";

/// What a system's grid is bound as.
pub(crate) fn grid_name(system: usize) -> String {
    format!("neighbours_{system}")
}

impl<'a> Unit<'_, 'a> {
    /// `start` is the token `for`.
    pub(super) fn rewrite_search(
        &mut self,
        snippet: &Snippet,
        tokens: &Tokens,
        start: usize,
    ) -> Rewrite<'a> {
        let (q, index, open) = (tokens.word(start + 1), start + 3, start + 8);
        let (arguments, body) = (tokens.arguments(open), tokens.after_brackets(open));
        let name = tokens.member(index + 1).filter(|_| tokens.member(index + 3) == Some("near"));
        let (Some(name), [centre, radius], "{") = (name, &arguments[..], tokens.word(body)) else {
            let span = snippet.locate(tokens.bytes[start].clone());
            return Err(Some(
                span.problem("`for ... in` only goes over neighbours", SEARCH_EXAMPLE),
            ));
        };
        let span = snippet.locate(tokens.bytes[index + 2].clone());
        let reference =
            self.searched(Reference { snippet, tokens, index, name: name.to_owned(), span })?;
        let n = self.look_up(&reference)?;
        let most = self.most_neighbours(n, &reference)?;
        self.draft.searches.insert(n);

        let end = tokens.after_brackets(body);
        for at in (body..end).filter(|at| tokens.word(*at) == q && tokens.before(*at, 1) != ".") {
            self.touch_member(n, &reference, at + 1)?;
        }
        let asker = if self.scope.point == Some(n) { "own_place_in_grid()" } else { "NO_POINT" };
        let owned = format!("select(range_{n}(), vec2u(), is_unborn_{n}())");
        let parts = vec![
            format!("for (var {q}_search_ = start_search({n}u, {most}u, {owned}, {asker}, ").into(),
            Part::Value(Type::VEC3, reference.part(centre.clone())),
            ", ".into(),
            Part::Value(Type::F32, reference.part(radius.clone())),
            format!("); sift_next_run({n}u, &{q}_search_); ) {{ while has_candidate(&{q}_search_) {{ if take_candidate({n}u, &{q}_search_) {{ var {q}_loaded_ = load_{n}(header_{n}({q}_search_.found)); {q}_loaded_.P = {q}_search_.position; let {q} = {q}_loaded_;").into(),
            Part::Code(reference.part(body..end)),
            "} } }".into(),
        ];
        Ok(Some((end - start, Rewritten::Parts(parts))))
    }

    /// With the name of the points, where an input stands for it.
    fn searched<'t>(&self, reference: Reference<'t>) -> Result<Reference<'t>, Option<Problem>> {
        let (owner, inputs) = (reference.tokens.word(reference.index), self.scope.inputs);
        if owner == "points" {
            return Ok(reference);
        }
        let input = inputs.iter().find(|it| owner == "input" && it.identifier == reference.name);
        match input
            .filter(|input| input.kind == InputKind::Name("points"))
            .map(|input| &input.value)
        {
            Some(value) if value.is_missing() => Err(None),
            Some(value) => {
                Ok(Reference { name: spelling(&value.text), span: value.span.clone(), ..reference })
            }
            None => reference.fail("only points have neighbours", SEARCH_EXAMPLE),
        }
    }

    fn most_neighbours(
        &self,
        system: usize,
        reference: &Reference,
    ) -> Result<u32, Option<Problem>> {
        if !self.draft.steps {
            let remedy = "Search in `update` or a `stage`, and keep the result in an attribute.";
            return reference
                .fail("only points that are stepping can search for neighbours", remedy);
        }
        let system = &self.effect().systems[system];
        let span =
            if Sources::is_built_in(&reference.span) { &system.span } else { &reference.span };
        let cause = format!("`{}` is searched for neighbours, but has no grid", system.name);
        let remedy = "Give those points a line such as neighbours cell=0.5, with about the radius of the search.";
        system
            .neighbours
            .as_ref()
            .map(|it| it.most)
            .ok_or_else(|| Some(span.problem(cause, remedy)))
    }

    /// Writes what `effect/neighbour_search` needs, over all grids that have been searched.
    pub(super) fn write_grid_choice(&mut self) {
        let grids: Vec<_> = self.draft.searches.iter().map(|n| (*n, grid_name(*n))).collect();
        let Some(((_, last), others)) = grids.split_last() else { return };
        writeln!(self, "#import effect/neighbour_search");
        grids.iter().for_each(|(_, name)| {
            writeln!(self, "var<storage, read_write> {name}: NeighbourGrid;\nvar {name}_texels: texture_2d<u32>;")
        });
        for (signature, body) in [
            (
                "neighbour_texel(grid: u32, index: u32) -> vec4u",
                "return textureLoad(GRID_texels, neighbour_texel_of(index), 0);",
            ),
            ("neighbour_scale(grid: u32) -> f32", "return GRID.per_metre[instance_index];"),
            (
                "neighbour_sizes(grid: u32) -> vec2u",
                "return vec2u(GRID.point_count, GRID.most_buckets);",
            ),
            ("note_cut_short(grid: u32)", "atomicAdd(&GRID.cut_short, 1u); return;"),
        ] {
            writeln!(self, "fn {signature} {{");
            for (n, name) in others {
                writeln!(self, "if grid == {n}u {{ {} }}", body.replace("GRID", name));
            }
            writeln!(self, "{} }}", body.replace("GRID", last));
        }
    }
}

impl Compiler<'_> {
    /// Nothing unless some shader searches the system.
    pub(super) fn write_grid_builder(&mut self, number: usize) -> Option<ShaderId> {
        let system = &self.effect.systems[number];
        let is_searched = self.drafts.iter().any(|draft| draft.searches.contains(&number));
        let cell = &system.neighbours.as_ref().filter(|_| is_searched)?.cell;
        let mut unit = self.unit("effect/neighbour_build", Some(number), &system.span);
        write!(unit, "fn cell_width() -> f32 {{ return ");
        let of_instance = Scope { inputs: &system.inputs, ..Scope::default() };
        unit.within(of_instance, |unit| unit.expression(Type::F32, Some(cell), ""));
        writeln!(unit, "; }}");
        Some(unit.finish())
    }
}
