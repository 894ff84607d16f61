//! docs/vex.md

use super::{compile, read};

/// The code in the two cells of each row.
fn rows(text: &str) -> impl Iterator<Item = [Vec<&str>; 2]> {
    let cells = text.lines().filter_map(|line| line.strip_prefix("| `")?.split_once(" | "));
    cells.map(|(vex, ours)| {
        [vex.split('`').step_by(2).collect(), ours.split('`').skip(1).step_by(2).collect()]
    })
}

fn wrangle(statements: &str) -> String {
    format!(
        r#"param NAME 1.0
        ramp NAME {{ at 0 0.0; at 1 1.0 }}
        points NAME {{ emit burst=1; neighbours cell=1 }}
        volume NAME voxel=1 {{ splat NAME velocity=1 }}
        points own {{ emit burst=1; attribute heat 1.0; update {{ wgsl """
        let a = p.P; let b = p.v; let q = p.orient; let n = p.id;
        let x = a.x; let y = a.y; let z = a.z; let t = time; let lo = b.x; let hi = b.y;
        {statements}
        """ }} }}"#
    )
}

#[test]
fn every_expression_in_our_column_compiles() {
    let page = read("docs/vex.md");
    let statements =
        rows(&page).flat_map(|[_, ours]| ours).map(|code| match code.ends_with([';', '}']) {
            true => format!("{{ {code} }} "),
            false => format!("{{ let value = {code}; }} "),
        });
    let statements: Vec<_> = statements.collect();
    assert!(statements.len() > 60);
    compile(&wrangle(&statements.concat())).unwrap_or_else(|problems| panic!("{problems}"));
}

#[test]
fn a_function_of_vex_is_answered_with_the_tables_own_words() {
    let page = read("docs/vex.md");
    for [vex, ours] in rows(page.split_once("## Functions with another name").unwrap().1) {
        for name in vex.iter().filter_map(|call| Some(call.split_once('(')?.0)) {
            let text = format!("points own {{ emit rate=\"{name}(1.0)\" }}");
            let problems = compile(&text).unwrap_err();
            assert_eq!(problems.list()[0].remedy(), format!("Did you mean `{}`?", ours[0]));
        }
    }
}
