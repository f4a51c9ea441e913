/// Declares a world type from a list of its components.
///
/// The type derefs to [`hecs::World`], and has `Default`, `Clone`, `Debug`, `Serialize` and `Deserialize`. A
/// copy or a loaded world gives the same entity ids and the same query order as the original from then on.
///
/// Each entry is the name under which a component is stored, and its type. The type needs `Clone` and
/// serde's traits. The order of the entries does not matter.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// # mod physics {
/// #     #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// #     pub struct Position(pub f32, pub f32);
/// # }
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Previous<T>(T);
///
/// event_hecs::world! {
///     /// All that is on the map.
///     pub struct World {
///         #[serde(alias = "place")] // its name in earlier builds
///         position: physics::Position,
///         previous_position: Previous<physics::Position>,
///     }
/// }
///
/// let mut world = World::default();
/// world.spawn((physics::Position(1.0, 2.0),));
/// assert_eq!(format!("{world:?}"), r#"World {0v1: ["position"]}"#);
/// ```
///
/// # Errors
///
/// Saving fails in two cases:
///
/// - The world has a component that is not on the list, or once had one. hecs never removes that component's
///   archetype, and the archetype's position affects the order of later queries, so a copy without it could
///   behave differently. The error names the component if it was added through this type's own `spawn`,
///   `insert` or `insert_one`. Otherwise its name is unknown, and the error gives an entity that has the
///   component, and that entity's listed components.
/// - An id from [`reserve_entity`](hecs::World::reserve_entity) still waits for a
///   [`flush`](hecs::World::flush). A tick that reserves ids should end with a `flush`. hecs reveals a
///   reserved id only to a caller who guesses its generation, so the check misses one case, in which all of
///   these hold: the ids were not reserved through this type's own `reserve_entity`, they are the world's
///   highest ids, and the lowest of them has been despawned over a thousand times.
///
/// Loading fails if the stored world is inconsistent, or has a component that is not on the list. To remove
/// a component from a game that uses a runner, name it in `Simulation::REMOVED_FIELDS`, and the runner drops
/// its stored values. Other formats, such as JSON and postcard, have no list of removed fields, so with those
/// the component must stay listed in `world!`. It must also stay listed if the world is inside a type that
/// uses serde's `flatten`, `tag` or `untagged`.
///
/// # Panics
///
/// `clone` and `clone_from` panic in the two cases in which saving fails. Cloning and saving also panic
/// while a component is borrowed mutably, as a query would.
///
/// # Mistakes that do not compile
///
/// Each name or alias may appear only once. It cannot be `archetypes` or `free`, since a stored world has
/// fields with those names.
///
/// ```compile_fail,E0080
/// event_hecs::world!(struct World { health: u32, #[serde(alias = "health")] mana: u8 });
/// ```
///
/// Each component type may also appear only once.
///
/// ```compile_fail,E0119
/// event_hecs::world!(struct World { health: u32, mana: u32 });
/// ```
#[macro_export]
macro_rules! world {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $world:ident {$(
            $(#[doc = $doc:literal])*
            $(#[serde($(alias = $alias:literal),+ $(,)?)])*
            $name:ident: $component:ty
        ),* $(,)?}
    ) => {
        $(#[$attribute])*
        #[derive(::core::default::Default)]
        $visibility struct $world($crate::__private::NamedWorld);

        // These methods shadow those of `hecs::World`, to record what hecs does not reveal: the type
        // names of bundles, and the id that was reserved last.
        #[allow(dead_code)]
        impl $world {
            /// Creates an entity with these components, as `hecs::World::spawn` does.
            pub fn spawn<__B>(&mut self, components: __B) -> $crate::__private::hecs::Entity
            where
                __B: $crate::__private::hecs::DynamicBundle,
            {
                self.0.add::<__B, _>(|world| world.spawn(components))
            }

            /// Reserves an entity id, as `hecs::World::reserve_entity` does. Call `flush` before the
            /// world is copied or saved.
            pub fn reserve_entity(&self) -> $crate::__private::hecs::Entity {
                self.0.reserve_entity()
            }

            /// Adds components to an entity, as `hecs::World::insert` does.
            ///
            /// # Errors
            ///
            /// If there is no such entity.
            pub fn insert<__B: $crate::__private::hecs::DynamicBundle>(
                &mut self,
                entity: $crate::__private::hecs::Entity,
                components: __B,
            ) -> ::core::result::Result<(), $crate::__private::hecs::NoSuchEntity> {
                self.0.add::<__B, _>(|world| world.insert(entity, components))
            }

            /// Adds one component to an entity, as `hecs::World::insert_one` does.
            ///
            /// # Errors
            ///
            /// If there is no such entity.
            pub fn insert_one<__C: $crate::__private::hecs::Component>(
                &mut self,
                entity: $crate::__private::hecs::Entity,
                component: __C,
            ) -> ::core::result::Result<(), $crate::__private::hecs::NoSuchEntity> {
                self.0.add::<__C, _>(|world| world.insert_one(entity, component))
            }
        }

        impl $crate::__private::ComponentList for $world {
            const COMPONENTS: &'static [$crate::__private::Component] = &[$(
                $crate::__private::Component::of::<$component>(
                    ::core::stringify!($name),
                    &[$($($alias,)+)*],
                ),
            )*];
            const FIELDS: &'static [&'static str] = &[
                $crate::__private::ARCHETYPES,
                $crate::__private::FREE,
                $(::core::stringify!($name), $($($alias,)+)*)*
            ];

            fn visit_type<__V: $crate::__private::TypeVisitor>(name: &str, visitor: __V) -> __V::Output {
                match name {
                    $(::core::stringify!($name) => visitor.visit::<$component>(),)*
                    _ => ::core::unreachable!("`{name}` is not on the list"),
                }
            }
        }

        $(
            impl $crate::__private::Lists<$component> for $world {}
            $crate::world!(@once $world, ::core::stringify!($name));
            $($($crate::world!(@once $world, $alias);)+)*
        )*

        impl ::core::ops::Deref for $world {
            type Target = $crate::__private::hecs::World;

            fn deref(&self) -> &Self::Target {
                &self.0.world
            }
        }

        impl ::core::ops::DerefMut for $world {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0.world
            }
        }

        impl ::core::clone::Clone for $world {
            fn clone(&self) -> Self {
                let mut copy = <Self as ::core::default::Default>::default();
                ::core::clone::Clone::clone_from(&mut copy, self);
                copy
            }

            fn clone_from(&mut self, source: &Self) {
                $crate::__private::clone_from::<Self>(&mut self.0, &source.0);
            }
        }

        impl ::core::fmt::Debug for $world {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::debug::<Self>(::core::stringify!($world), &self.0.world, formatter)
            }
        }

        impl $crate::__private::serde::Serialize for $world {
            fn serialize<S: $crate::__private::serde::Serializer>(
                &self,
                serializer: S,
            ) -> ::core::result::Result<S::Ok, S::Error> {
                $crate::__private::serialize::<Self, S>(&self.0, serializer)
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $world {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                $crate::__private::deserialize::<Self, __D>(deserializer).map(|world| Self(world.into()))
            }
        }
    };
    (@once $world:ident, $name:expr) => {
        const _: () = ::core::assert!(
            $crate::__private::occurs_once($name, <$world as $crate::__private::ComponentList>::FIELDS),
            ::core::concat!("the name `", $name, "` is already taken in `", ::core::stringify!($world), "`"),
        );
    };
}
