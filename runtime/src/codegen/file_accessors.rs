//! The WGSL that reads a system's file at any moment, on top of `effect/file`.

use super::Attribute;
use super::accessors::{Accessors, from_words, read_words, texel_words};
use super::attributes::WAS_ABSENT;
use super::code::{Code, member};

impl Accessors<'_> {
    /// Writes `file_point`, `new` and what they call.
    pub(super) fn write_file(&self, code: &mut Code) {
        let (n, layout) = (self.number, self.layout);
        let layers = layout.source().map(|(_, field)| field.ty.width).sum::<u32>().div_ceil(4);
        let per_texture = layout.source_layers_per_texture();
        writeln!(code, "#import effect/file\nvar file_index_{n}: texture_2d_array<u32>;");
        for texture in 0..layers.div_ceil(per_texture) {
            writeln!(code, "var source_{n}_{texture}: texture_2d_array<u32>;");
        }
        self.write_clock(code);
        self.write_arrays(code);

        writeln!(code, "fn file_point_{n}(header: Header, frame: f32) -> Point{n} {{");
        writeln!(code, "var q: Point{n}; q.header_ = header;");
        let load = |code: &mut Code, name: &str, sample: &str| {
            for layer in 0..layers {
                let (texture, inside) = (layer / per_texture, layer % per_texture);
                writeln!(
                    code,
                    "let {name}{layer} = load_words(source_{n}_{texture}, {sample}, {inside}u);"
                );
            }
        };
        if layout.playback.is_some() {
            writeln!(code, "let moment = moment_{n}(header.row, frame);");
            load(code, "before", "moment.before");
            load(code, "after", "moment.after");
            self.write_blends(code);
        } else {
            load(code, "t", "header.row");
        }
        read_words(code, layout.source().map(|(attribute, field)| (attribute, field.ty.width)));
        for Attribute { name, ty, initial, .. } in
            layout.members().filter(|it| !it.is_used || it.in_file.is_none())
        {
            writeln!(code, "q.{} = {ty}({initial});", member(name));
        }
        if layout.playback.is_some() {
            self.write_motion(code);
        }
        writeln!(code, "return q; }}");

        writeln!(code, "fn new_{n}(header: Header) -> Point{n} {{");
        writeln!(code, "var q = file_point_{n}(header, played_frame_{n}(0.0));");
        if self.derives_velocity() {
            let step = "effect_clock.dt";
            writeln!(code, "q.v *= (file_seconds_{n}({step}) - file_seconds_{n}(0.0)) / {step};");
        }
        if layout.playback.is_some() && !layout.follows_file() {
            writeln!(code, "q.dead = q.dead || q.is_absent_;");
        }
        self.write_binding(code);
        writeln!(code, "return q; }}");
    }

    /// The start of `load`: what a point has of its file, if the effect has not written it.
    pub(super) fn write_unwritten(&self, code: &mut Code) {
        let (n, layout) = (self.number, self.layout);
        writeln!(code, "var q = new_{n}(header);");
        if layout.playback.is_some() && !layout.follows_file() {
            writeln!(code, "let anchor = q.anchor;");
            writeln!(
                code,
                "q = file_point_{n}(header, read_{n}(points_{n}, header.index, q).frame_);"
            );
            writeln!(code, "q.anchor = anchor;");
        } else if layout.rides_emitter {
            writeln!(
                code,
                "let turn = rotation_of(emitter.transform);
                q.P = q.anchor; q.v = emitter.transform * vec4f(q.v, 0.0);
                q.N = qrotate(turn, q.N); q.up = qrotate(turn, q.up); q.orient = qmultiply(turn, q.orient);"
            );
            if layout.follows_skin() {
                writeln!(code, "q.v = q.anchor_v;");
            }
        }
    }

    /// Puts a new point where its character has it now.
    fn write_binding(&self, code: &mut Code) {
        let Some(binding) = &self.layout.binding else { return };
        writeln!(
            code,
            "let skin = bound_skin_{}(header.row); let placed = skin_in_simulation(skin);
            q.P = skin.P; q.N = skin.N; q.anchor = placed.P; q.anchor_N = placed.N; q.anchor_v = placed.v;
            q.rest = skin.rest; q.part = skin.part; q.bone = skin.bone;
            q.triangle = skin.triangle; q.barycentric = skin.barycentric;",
            self.number
        );
        if self.layout.follows_skin() {
            writeln!(code, "q.v = skin.v;");
        }
        let lengths = self.layout.source().filter(|it| ["pscale", "width"].contains(&&*it.0.name));
        lengths.for_each(|(it, _)| writeln!(code, "q.{} *= {:?};", it.name, binding.scale));
    }

    /// The end of `load`: a point is born when it appears, and its last step is the one before it goes.
    pub(super) fn write_turnover(&self, code: &mut Code) {
        let n = self.number;
        let is_absent =
            |lead| format!("moment_{n}(header.row, played_frame_{n}({lead})).is_absent");
        if self.layout.has_turnover() {
            let was_absent = is_absent("-effect_clock.dt");
            writeln!(code, "q.newborn = (q.newborn || {was_absent}) && !q.is_absent_;");
            if self.layout.is_fixed {
                writeln!(code, "q.dead = {};", is_absent("effect_clock.dt"));
            }
        }
    }

    /// Starts a point afresh when it appears. Returns whether it is to take the step.
    pub(super) fn write_keep_up(&self, code: &mut Code) {
        writeln!(code, "fn keep_up_with_file() -> bool {{");
        if self.layout.is_written(WAS_ABSENT) {
            writeln!(
                code,
                "let was_absent = p.{WAS_ABSENT};
                if was_absent && !p.is_absent_ {{
                let ptnum = p.ptnum; p = own_new_point(p.header_); p.ptnum = ptnum; p.newborn = true; run_spawn(0u); }}
                p.{WAS_ABSENT} = p.is_absent_;
                return !was_absent && !p.is_absent_; }}"
            );
        } else {
            writeln!(code, "return true; }}");
        }
    }

    /// Writes `frame_at`, `played_frame` and `file_row`.
    fn write_clock(&self, code: &mut Code) {
        let (n, layout, rows) = (self.number, self.layout, self.layout.rows());
        let index = format!("file_index_{n}, FRAMES_{n}");
        let (mut frame, mut played) = ("0.0".to_owned(), "0.0".to_owned());
        let mut row = format!("pick % {}u", rows.max(1));
        if let (Some(playback), Some(pack)) = (&layout.playback, &layout.pack) {
            writeln!(code, "const FRAMES_{n} = vec2u({rows}u, {}u);", pack.frame_count());
            writeln!(code, "fn moment_{n}(row: u32, frame: f32) -> FileMoment {{");
            writeln!(code, "return moment_of_track({index}, row, frame); }}");
            frame = format!("frame_at_time({index}, seconds, {})", playback.is_looping);
            played = format!("frame_at_{n}(file_seconds_{n}(lead))");
            row = format!("track_in_frame({index}, played_frame_{n}(0.0), pick)");
        }
        writeln!(code, "fn frame_at_{n}(seconds: f32) -> f32 {{ return {frame}; }}");
        writeln!(code, "fn played_frame_{n}(lead: f32) -> f32 {{ return {played}; }}");
        writeln!(code, "fn file_row_{n}(pick: u32) -> u32 {{ return {row}; }}");
    }

    fn write_arrays(&self, code: &mut Code) {
        let n = self.number;
        for (Attribute { name, .. }, field) in self.layout.source() {
            let Some(ty) = field.item else { continue };
            let word =
                |word| format!("array_word(file_index_{n}, list, item, {}u, {word}u)", ty.width);
            let value = from_words(ty, &(0..ty.width).map(word).collect::<Vec<_>>());
            writeln!(
                code,
                "fn item_{n}_{name}_(list: FileArray, item: i32) -> {ty} {{ return {value}; }}"
            );
        }
    }

    /// Makes the texels `t0`, `t1` and so on from those of two samples.
    fn write_blends(&self, code: &mut Code) {
        let fields = self.layout.source().map(|(_, field)| field);
        let flags: Vec<_> =
            fields.flat_map(|it| vec![it.is_blended; it.ty.width as usize]).collect();
        for (layer, flags) in flags.chunks(4).enumerate() {
            let flags = [0, 1, 2, 3].map(|lane| (flags.get(lane) == Some(&true)).to_string());
            writeln!(
                code,
                "let t{layer} = blend_words(before{layer}, after{layer}, moment.fraction, vec4<bool>({}));",
                flags.join(", ")
            );
        }
        writeln!(code, "q.is_absent_ = moment.is_absent;");
    }

    fn derives_velocity(&self) -> bool {
        self.layout.playback.is_some() && self.layout.get("v").is_some_and(|v| v.in_file.is_none())
    }

    /// What takes both samples whole: directions, rotations, and a velocity that the file lacks.
    fn write_motion(&self, code: &mut Code) {
        let (n, mut next) = (self.number, 0);
        for (Attribute { name, .. }, field) in self.layout.source() {
            let [before, after] = ["before", "after"]
                .map(|texels| from_words(field.ty, &texel_words(texels, next, field.ty.width)));
            next += field.ty.width;
            let target = member(name);
            match field.ty.width {
                3 if field.turns => writeln!(
                    code,
                    "q.{target} = blend_directions(vec4f({before}, 0.0), vec4f({after}, 0.0), moment.fraction).xyz;"
                ),
                4 if field.turns => {
                    writeln!(
                        code,
                        "q.{target} = blend_rotations({before}, {after}, moment.fraction);"
                    )
                }
                _ if name == "P" && self.derives_velocity() => writeln!(
                    code,
                    "q.v = ({after} - {before}) * frames_per_second(file_index_{n}, FRAMES_{n}, frame);"
                ),
                _ => {}
            }
        }
    }
}
