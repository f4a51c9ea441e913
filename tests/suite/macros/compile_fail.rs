/// After a change to a message, run with `TRYBUILD=overwrite` and read the diff.
#[rustversion::attr(not(stable(1.95)), ignore = "the expected messages are those of Rust 1.95")]
#[test]
fn mistakes_do_not_compile_and_name_the_fix() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
