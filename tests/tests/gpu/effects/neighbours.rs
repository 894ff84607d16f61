//! Searches for neighbours, against brute force.

use glam::{Mat4, Vec3};
use usva_ingest::Pack;
use usva_tests::Random;

use super::errors::assert_fault;
use crate::world::{World, effect, emitted, integers, table, vectors};

/// Their count and the sum of their hashed ids stand for the set. `order` depends on the order too.
const CENSUS: &str = r#"module census {
        input among type=points
        input radius
        attribute found 0 type=i32
        attribute set 0 type=i32
        attribute order 0 type=i32
        update """
            p.found = 0;
            p.set = 0;
            for q in input.among.near(p.P, input.radius) {
                p.found++;
                p.set += i32((q.id + 1u) * (q.id + 7u) * 2654435761u);
                p.order = 31 * p.order + i32(q.id);
            }
            """
    }"#;

/// Each of `askers` has found just those of `among` that are within `radius`. Returns the pairs.
#[track_caller]
fn assert_exact(askers: &Pack, among: Option<&Pack>, radius: f32) -> i32 {
    let (others, own) = (among.unwrap_or(askers), among.is_none());
    let ids = others
        .point_attribute("id")
        .map_or_else(|| (0..others.point_count() as i32).collect(), |_| integers(others, "id"));
    let (places, found) =
        (vectors(others, "P"), integers(askers, "found").into_iter().zip(integers(askers, "set")));
    for (asker, (place, found)) in vectors(askers, "P").into_iter().zip(found).enumerate() {
        // A GPU may round a distance differently.
        let within = |radius: f32| {
            let near = (0..places.len())
                .filter(|it| !(own && *it == asker) && places[*it].distance(place) < radius);
            let hash = |id: i32| (id + 1).wrapping_mul(id + 7).wrapping_mul(2654435761_u32 as i32);
            near.fold((0, 0_i32), |(count, set), it| (count + 1, set.wrapping_add(hash(ids[it]))))
        };
        let bounds = [0.999999, 1.000001].map(|it| within(it * radius));
        assert!(bounds.contains(&found), "point {asker} at {place}: {found:?}, not {bounds:?}");
    }
    integers(askers, "found").iter().sum()
}

#[test]
fn any_cloud_radius_and_cell_give_the_sets_of_brute_force() {
    let text = format!(
        r#"{CENSUS}
        param radius 1.0; param cell 1.0; param count 0; param spread "1, 1, 1"; param centre "0, 0, 0"; param snap 0.0
        points p capacity=1500 {{
            emit burst="param.count"
            neighbours cell="param.cell" most=2048
            spawn {{
                box "param.spread"
                set P="param.centre + select(p.P, param.snap * round(p.P / param.snap), param.snap > 0.0)"
            }}
            stage count {{ census self "param.radius" }}
        }}"#
    );
    let mut world = World::new();
    let (loaded, mut random, mut pairs) =
        (world.runtime.load(&emitted(&text), 3).unwrap(), Random(5), 0);
    for case in 0..16 {
        // Three instances overlap in one grid, and must not see each other.
        let instances = [0, 1, 2].map(|seed| {
            let radius = 10_f32.powf(random.between(-2.0, 1.0));
            let instance = world.runtime.spawn(loaded, Mat4::IDENTITY, 3 * case + seed).unwrap();
            let mut set =
                |name, value: &[f32]| world.runtime.set_param(instance, name, value).unwrap();
            set("radius", &[radius]);
            set("cell", &[radius * [1.0, 1.0, 0.3, 4.0][case as usize % 4]]);
            set("count", &[1500_f32.powf(random.between(0.2, 1.3)).min(1500.0)]);
            set("spread", &(8.0 * radius * random.in_cube().map(|it| 6_f32.powf(it))).to_array());
            set(
                "centre",
                &(radius * random.in_cube() * [0.0, 10.0, 1e5][case as usize % 3]).to_array(),
            );
            // Points on the cells' walls, and on each other.
            set("snap", &[if case % 5 == 0 { 0.6 * radius } else { 0.0 }]);
            (instance, radius)
        });
        world.play(1, 60.0);
        for (instance, radius) in instances {
            pairs += assert_exact(&world.points(instance), None, radius);
            world.runtime.despawn(instance);
        }
    }
    assert!(pairs > 100_000 && world.runtime.stats().crowds.is_empty(), "{pairs}");
}

#[test]
fn moving_mortal_points_are_found_from_other_systems_in_the_same_order_on_every_run() {
    let text = format!(
        r#"{CENSUS}
        points p {{
            emit rate=3000
            neighbours cell=0.3
            spawn {{ sphere 1 speed=3; set life="0.3 * rand(0)" }}
            stage drift iterations=3 {{ wgsl "nudge(0.05 * (next_rand3() - 0.5));" }}
            stage count {{ census self 0.3 }}
        }}
        points probes {{ from x; neighbours cell=0.5; update {{ census p 0.45 }} }}
        points others {{ emit burst=50; spawn {{ sphere 1 }}; update {{ census probes 0.5 }} }}"#
    );
    let mut random = Random(1);
    let places: Vec<_> = (0..200).map(|_| random.in_cube()).chain([Vec3::splat(1e20)]).collect();
    let effect = effect(&text, &table(&places).into_pack().unwrap());
    let [first, second] = [(); 2].map(|()| {
        let mut world = World::new();
        let instance = world.start(&effect, 1);
        world.play(20, 60.0);
        let [p, probes, others] = ["p", "probes", "others"].map(|name| world.named(instance, name));
        assert!(assert_exact(&p, None, 0.3) > 500 && assert_exact(&probes, Some(&p), 0.45) > 500);
        assert!(assert_exact(&others, Some(&probes), 0.5) > 100);
        integers(&p, "order")
    });
    assert_eq!(first, second);
}

#[test]
fn a_pile_up_is_whole_up_to_the_cap_and_reported_past_it() {
    for (count, found, searches) in [(41, 40, 0), (42, 40, 42)] {
        let mut world = World::new();
        let text = format!(
            "{CENSUS}\npoints p {{ emit burst={count}; neighbours cell=1 most=40; update {{ census self 1 }} }}"
        );
        let instance = world.run(&text, 1);
        assert_eq!(integers(&world.points(instance), "found"), vec![found; count]);
        let stats = world.runtime.stats();
        assert_eq!(
            (stats.crowds.iter().map(|it| it.searches).sum::<u64>(), stats.dropped()),
            (searches, searches)
        );
        assert_eq!(stats.warnings().iter().any(|it| it.contains("raise `most`")), searches > 0);
        let cell =
            world.gpu.run(|encoder| world.runtime.download_cell(encoder, instance, "p").unwrap());
        assert_eq!(cell.finish().unwrap(), Some(1.0));
    }
}

#[test]
fn a_search_that_is_far_too_wide_ends_and_says_so() {
    let mut world = World::new();
    let text = format!(
        "{CENSUS}\npoints p {{ emit burst=4; spawn {{ box }}; neighbours cell=0.001; update {{ census self 1e20 }} }}"
    );
    world.run(&text, 1);
    assert_eq!(world.runtime.stats().crowds[0].searches, 4);
}

#[test]
fn slips_in_a_search_are_shown_where_they_are() {
    let within = |code: &str| {
        format!("points p {{ from x; neighbours cell=1; update {{ wgsl \"{code}\" }} }}")
    };
    assert_fault(
        &within("for q in points.p.near(p.P, 1.0) { p.v += q.@vel; }"),
        "no attribute `vel`",
    );
    assert_fault(&within("@for q in points.p.near(p.P) { }"), "near(position, radius)");
    assert_fault(&within("let q = points.@p.near(p.P, 1.0);"), "many points");
    assert_fault(
        "points p { from x; update { wgsl \"for q in points.@p.near(p.P, 1.0) { }\" } }",
        "neighbours cell=",
    );
    assert_fault("@points p { from x; update { keep-apart 1 } }", "has no grid");
    assert_fault("points p { from x; neighbours cell=1 most=@0 }", "from 1 to 2048");
    assert_fault(
        "points p { from x; update { @collide-plane }; stage s substeps=2 }",
        "move in substeps",
    );
    assert_fault("points p { from x; stage a substeps=2; @stage b substeps=2 }", "only one stage");
}
