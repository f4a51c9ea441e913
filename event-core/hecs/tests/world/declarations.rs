//! What the macro accepts.

mod game {
    // The expansion must not depend on these names, nor hide them from the list.
    pub type Result = u8;
    pub type S = u16;
    pub type D = u32;
    pub type V = u64;

    #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    pub struct Pair<A, B>(pub A, pub B);

    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Private;

    event_hecs::world! {
        /// A world may have attributes.
        #[must_use]
        pub(super) struct Level {
            /// So may an entry.
            #[serde(alias = "one", alias = "two")]
            #[serde(alias = "three")]
            small: Pair<Result, S>,
            large: Pair<D, V>,
            text: std::borrow::Cow<'static, str>,
            private: Private,
        }
    }
}

#[test]
fn components_may_be_generic_private_or_named_by_path() {
    let mut level = game::Level::default();
    let entity = level.spawn((
        game::Pair(1_u8, 2_u16),
        game::Pair(3_u32, 4_u64),
        std::borrow::Cow::from("x"),
    ));
    for name in ["small", "one", "two", "three"] {
        let text = serde_json::to_string(&level).unwrap().replace("small", name);
        let loaded: game::Level = serde_json::from_str(&text).unwrap();
        assert_eq!(format!("{loaded:?}"), r#"Level {0v1: ["large", "small", "text"]}"#);
        assert_eq!(*loaded.get::<&game::Pair<u32, u64>>(entity).unwrap(), game::Pair(3, 4));
    }
}

#[test]
fn the_list_may_be_empty() {
    event_hecs::world!(
        struct Empty {}
    );
    let mut world = Empty::default();
    let entity = world.spawn(());
    assert!(world.clone().contains(entity));
}
