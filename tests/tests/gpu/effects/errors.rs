//! Needs no GPU.

use usva_runtime::document::Document;

use crate::world::{ball, compile};

/// `@` marks where the fault must be reported.
#[track_caller]
pub(super) fn assert_fault(marked: &str, words: &str) {
    let before = &marked[..marked.find('@').unwrap()];
    let position =
        (2 + before.matches('\n').count(), 1 + before.rsplit('\n').next().unwrap().chars().count());
    let problems = compile(&marked.replace('@', ""), &ball(1)).unwrap_err();
    assert_eq!(problems.list().len(), 1, "{problems}");
    assert_eq!(problems.list()[0].position(), position, "{problems}");
    assert!(problems.to_string().contains(words), "{problems}");
}

#[test]
fn slips_are_shown_where_they_are_with_a_suggestion() {
    assert_fault("@pionts p", "Did you mean `points`?");
    assert_fault("points p { from x; update { @curl-nosie } }", "Did you mean `curl-noise`?");
    assert_fault("points p { from x; update { seek @stifness=2 } }", "Did you mean `stiffness`?");
    assert_fault(
        "points p { from x; update { drag \"2.0 * p.@densty\" } }",
        "Did you mean `density`?",
    );
    assert_fault(
        "param grow 1; points p { from x; update { drag \"param.@gorw\" } }",
        "Did you mean `grow`?",
    );
    assert_fault(
        "module m { input rate 1; update \"p.P.x += input.@rat;\" }; points p { from x; update { m } }",
        "`rate`",
    );
    assert_fault(
        "points dust { from x }; volume v voxel=1 { splat @dsut }",
        "Did you mean `dust`?",
    );
    assert_fault("volume smoke voxel=1; fog @smoky", "Did you mean `smoke`?");
}

#[test]
fn wgsl_errors_are_shown_in_the_authors_text() {
    assert_fault("points p { from x; update { drag \"1.0 + @sine(time)\" } }", "sine");
    assert_fault("points p { from x; update { drag \"@p.P\" } }", "vec3f");
    assert_fault(
        "points p { from x; update { wgsl \"\"\"\n    let a = p.v;\n      p.v = a * @b;\n    \"\"\" } }",
        "`b`",
    );
    assert_fault("volume v voxel=1; fog v scattering=\"2.0 * @thick\"", "thick");
}

#[test]
fn bad_values_name_their_range() {
    assert_fault("volume v voxel=@0", "`voxel` must be from");
    assert_fault("points p { from x }; volume v voxel=1 { splat p radius=@-1 }", "0 or more");
    assert_fault("points p { from x; update { gravity @\"0, -9.8, 0\" } }", "1 number(s), not 3");
    assert_fault("@volume v", "needs `voxel`");
    assert_fault("volume v voxel=1; fog v g1=@1.5", "from -0.99 to 0.99");
    assert_fault("@param a 2 max=1", "1 or less");
    assert_fault("param a 1; param @a 2", "already");
    assert_fault("@points p", "come from nowhere");
    assert_fault("points p { from x; spawn { @gravity } }", "`update` block");
    assert_fault("points p { from x; update { wgsl \"p.@id = 1u;\" } }", "cannot be changed");
    assert_fault("volume v voxel=1; fog v scattering=\"p.@density\"", "cannot read a point");
}

#[test]
fn several_faults_come_in_one_run() {
    let problems =
        compile("points p { from x; update { dreg; seek \"p.Q\" } }\nvolume v voxel=-1", &ball(1))
            .unwrap_err();
    assert_eq!(
        problems.list().iter().map(|problem| problem.position().0).collect::<Vec<_>>(),
        [2, 2, 3]
    );
}

#[test]
fn every_wgsl_fault_comes_in_one_run_with_advice() {
    let text = r#"points p { emit rate="lerp(1, 2, time)"
        spawn { set life="p.P" v="normalise(up)" }
        update { drag "age"; wgsl "p.v.y = 0.0"
            gravity "p.agee"; kill "(p.id > 2u" } }"#;
    let problems = compile(text, &ball(1)).unwrap_err();
    let found = problems.list().iter().map(|it| (it.position().0, it.remedy())).collect::<Vec<_>>();
    let expected = [
        (2, "mix("),
        (3, "length("),
        (3, "`normalize`"),
        (4, "`p.age`"),
        (4, "`;`"),
        (5, "`age`"),
        (5, "bracket"),
    ];
    assert_eq!(found.len(), expected.len(), "{problems}");
    for (found, expected) in found.into_iter().zip(expected) {
        assert!(found.0 == expected.0 && found.1.contains(expected.1), "{expected:?}: {problems}");
    }
}

#[test]
fn misuse_of_emitters_events_and_modules_is_explained() {
    assert_fault("points p { @emit rate=1 burst=2 }; points q { emit rate=1 }", "one of `rate`");
    assert_fault("points p { emit rate=1 every=@2 }", "repeats a `burst`");
    assert_fault(
        "points sparks { emit rate=1 }; points p { emit burst=1 from=@spraks }",
        "`sparks`?",
    );
    assert_fault("points p { emit rate=1; @emit burst=1 from=p }", "`send` an event");
    assert_fault("points p { emit rate=1; spawn { set v=\"parent.@v\" } }", "no parent here");
    assert_fault("event e; points p { emit rate=1; @send e }", "does not say when");
    assert_fault("event e; points p { emit rate=1; send e on=death @size=1 }", "field \"size\"");
    assert_fault("points p { emit rate=1; update { @sphere } }", "`spawn` block");
    assert_fault("points p { emit rate=1; @gravity }", "is a module");
    assert_fault("points p { emit rate=1; update { @force } }", "needs `force`");
    assert_fault(
        "points p { emit rate=1; update { drag \"points.p(0).@denstiy\" } }",
        "`density`?",
    );
    assert_fault("points p { emit rate=1; update { drag \"ramp.@fade(0.0)\" } }", "no ramp");
    assert_fault("points p { emit rate=1; update { drag \"emitter.@V.x\" } }", "`v`?");
    assert_fault(
        "module m { requires drag; update \"\" }; points p { emit rate=1; update { @m; drag } }",
        "Put a `drag` line above",
    );
    assert_fault(
        "template t { input rate 1; emit rate=1 }; points p template=t @rtae=2",
        "`rate`?",
    );
    assert_fault("template t template=@t { emit rate=1 }; points p template=t", "built on itself");
}

#[test]
fn the_version_and_the_syntax_are_checked() {
    let refusal = |text| Document::parse("a.kdl", text).unwrap_err().to_string();
    assert!(refusal("usva 2").contains("version 2 of the language, but this Usva reads version 1"));
    assert!(
        refusal("// New.\nusva 3\n(t)a b=(u8)3")
            .contains("a.kdl:2:1: the file is written in version 3")
    );
    assert!(refusal("").contains("`usva 1`"));
    assert!(refusal("usva 1\nparam \"a 1").starts_with("a.kdl:2:"));
}

#[test]
fn slips_in_volumes_are_shown_where_they_are() {
    for (line, words) in [
        ("@advcet", "Did you mean `advect`?"),
        ("@gravity", "acts on points"),
        ("dissipate @-1", "0 or more"),
        ("fluid @bouyancy=1", "Did you mean `buoyancy`?"),
        ("@emit density=1", "needs `radius` or `size`"),
        ("emit radius=\"voxel.@density\" density=1", "no voxel here"),
        ("emit radius=1 density=\"@voxel.P\"", "vec3f"),
        ("advect \"voxel.@Pos\"", "a voxel has no `Pos`"),
        ("set @P=0", "cannot be moved"),
        ("spawn { @advect }", "does not belong in `spawn`"),
        ("advect \"volume.@smokey(voxel.P)\"", "Did you mean `smoke`?"),
        ("advect \"volume.@smoke.velocty(voxel.P)\"", "Did you mean `velocity`?"),
        ("advect \"volume.@smoke.velocity\"", "read at a position"),
    ] {
        assert_fault(&format!("volume smoke voxel=1 {{ {line} }}"), words);
    }
    assert_fault("points p { emit rate=1; update { @turbulence } }", "acts on voxels");
}

#[test]
fn what_is_never_used_is_pointed_out() {
    let text = r#"module idle { update "oops" }
        module busy { update "p.v.x = twice(ramp.read(time));" }
        functions "fn twice(x: f32) -> f32 { return 2.0 * x; }"
        functions "fn spare() {}"
        ramp read { at 0 1 }
        ramp unread { at 0 1 }
        template base { emit rate=1 }
        template other
        points p template=base { update { busy } }
        points q { emit from=p on=death burst=1 }"#;
    let effect = compile(text, &ball(1)).unwrap();
    let mut lines: Vec<_> = effect.warnings().iter().map(|it| it.position().0).collect();
    lines.sort();
    assert_eq!(lines, [2, 5, 7, 9, 11]);
}

#[test]
fn reading_more_than_a_gpu_can_bind_is_refused_without_one() {
    let others: String = (0..17).map(|n| format!("points s{n} {{ emit rate=1 }}; ")).collect();
    let sum: String = (0..17).map(|n| format!(" + points.s{n}(0).P")).collect();
    let reader = format!("@points p {{ emit rate=1; update {{ set P=\"p.P{sum}\" }} }}");
    assert_fault(&(others + &reader), "18 textures, where the limit is 16");
}

#[test]
fn slips_in_kdl_are_shown_where_they_are() {
    assert_fault("points p { emit rate=1; spawn { set pscale=@.5 } }", "Write 0.5.");
    assert_fault("points p { emit rate=1\n update { drag @.5 } }", "Write 0.5.");
    assert_fault("// \"\npoints p { emit rate=1; spawn { set life=@1+rand(0) } }", "in quotes");
    assert_fault("points p { emit rate=1; spawn { set v=\"\\\"}\" Cd=@1,0,0 } }", "in quotes");
    assert_fault("event e report=@true", "Write #true.");
    assert_fault("points p { emit rate=@\"1 }\nparam \"a\" 1", "never closed");
    assert_fault("points p @{ emit rate=1; spawn { box }\nparam a 1", "never closed");
}

#[test]
fn type_errors_and_vex_are_explained_in_the_authors_terms() {
    for (statement, words) in [
        ("p.mass = noise(time);", "`noise` takes (vec3f), but argument 1 is f32"),
        ("p.v = curl(p.P, 2.0);", "given 2 argument(s)"),
        ("p.mass = ramp.r(p.P);", "`ramp` takes (f32), but argument 1 is vec3f"),
        ("p.pscale = p.P;", "vec3f cannot be assigned to f32"),
        ("p.v = p.v * p.id;", "vec3f and u32 cannot be multiplied"),
        ("p.mass = p.age ^ p.age;", "pow(a, b)"),
        ("p.mass = 1.0 / 0.0;", "infinite"),
        ("@P.y += 1;", "Write `p.P`."),
        ("float x = 1;", "`let x = ...;`"),
        ("p.Cd = {1, 0, 0};", "vec3f(1, 0, 0)"),
        ("p.mass = $F;", "`24.0 * time"),
    ] {
        let text = format!(
            "ramp r {{ at 0 1 }}; points p {{ emit rate=1; update {{\n wgsl \"{statement}\" }} }}"
        );
        let problems = compile(&text, &ball(1)).unwrap_err();
        assert!(problems.to_string().contains(words), "{problems}");
        assert_eq!((problems.list().len(), problems.list()[0].position().0), (1, 3), "{problems}");
    }
}
