//! Runs the examples of `SPEC.md`, and checks that each test that it names exists.

mod common;

use chatflume::sim::Script;
use chatflume::split;
use common::{chunk, final_only, options, play};

fn spec() -> String {
    include_str!("../SPEC.md").replace("\r\n", "\n")
}

#[test]
fn every_example_holds() {
    let spec = spec();
    let examples: Vec<&str> = spec.split("\n````text ").skip(1).collect();
    assert_eq!(examples.len(), spec.matches("\n════\n").count());
    for example in examples {
        let (how, example) = example.split_once("\n````\n").unwrap().0.split_once('\n').unwrap();
        let (text, expected) = example.split_once("\n════\n").unwrap();
        let size = |size: &str| size.parse::<usize>().unwrap();
        let messages: Vec<String> = match Vec::from_iter(how.split([' ', '/']))[..] {
            ["split", max] => {
                split(text, &options(size(max))).into_iter().map(String::from).collect()
            }
            ["chunk", min, max] => chunk(text, size(min), &options(size(max))),
            ["turn"] => play(&final_only(), Script::new().stream(text).finish())
                .chat
                .texts()
                .into_iter()
                .map(String::from)
                .collect(),
            _ => panic!("no example is run by {how:?}"),
        };
        assert_eq!(messages.join("\n────\n"), expected);
    }
}

#[test]
fn every_named_test_exists() {
    let spec = spec();
    let names: Vec<_> = spec
        .split('`')
        .filter_map(|code| code.split_once("::"))
        .filter(|(file, _)| *file != "sim")
        .collect();
    assert!(names.len() > 80);
    for (file, test) in names {
        let source =
            std::fs::read_to_string(format!("{}/tests/{file}.rs", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        assert!(source.contains(&format!("fn {test}()")), "{file}::{test}");
    }
}
