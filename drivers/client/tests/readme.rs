//! The README's program is the example, so it is compiled with the tests.

#[test]
fn the_readme_shows_the_example() {
    let (readme, example) =
        (include_str!("../../../README.md"), include_str!("../examples/reply.rs"));
    assert!(readme.contains(example) && example.lines().count() <= 15);
}
