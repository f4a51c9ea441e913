//! Compiles and runs every Rust snippet of the README and of `docs/`.
#![cfg(doctest)]

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {$(
        #[doc = include_str!($path)]
        mod $module {}
    )*};
}

pages! {
    readme: "../README.md",
    architecture: "../docs/architecture.md",
    debugging: "../docs/debugging.md",
    delivery: "../docs/delivery.md",
    eventlog: "../docs/eventlog.md",
    features: "../docs/features.md",
    forks: "../docs/forks.md",
    formats: "../docs/formats.md",
    guide: "../docs/guide.md",
    macros: "../docs/macros.md",
    peers: "../docs/peers.md",
    performance: "../docs/performance.md",
    playtests: "../docs/playtests.md",
    plugins: "../docs/plugins.md",
    recipes: "../docs/recipes.md",
    recording: "../docs/recording.md",
    rollback: "../docs/rollback.md",
    runner: "../docs/runner.md",
    saves: "../docs/saves.md",
    schema: "../docs/schema.md",
    threads: "../docs/threads.md",
    timers: "../docs/timers.md",
}
