//! The manual. Start with the [`guide`].

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = event_derive::manual_page!($page)]
        pub mod $page {}
    )*};
}

pages! {
    architecture debugging delivery eventlog features forks formats guide macros peers performance playtests
    plugins recipes recording rollback runner saves schema threads timers
}
