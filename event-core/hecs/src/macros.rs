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
/// - The world has a component that is not on the list, or once had one. hecs keeps that component's
///   archetype for good, and its place decides the order of later queries, so a copy without it would go
///   another way. The error names the component if it came through this type's own `spawn`, `insert` or
///   `insert_one`. Otherwise hecs keeps no name, and the error gives an entity that has it and the listed
///   components beside it.
/// - An id from [`reserve_entity`](hecs::World::reserve_entity) still waits for a
///   [`flush`](hecs::World::flush). hecs shows such an id only to a caller who guesses its generation, so one
///   case goes unnoticed: the ids were not reserved through this type's own `reserve_entity`, they are the
///   world's highest, and the lowest of them has been despawned over a thousand times. A tick that reserves ids should end with a `flush`.
///
/// Loading fails if the stored world contradicts itself, or has a component that is not on the list. A
/// runner drops such a component if `Simulation::REMOVED_FIELDS` has it. JSON and postcard have no such
/// list, so there it must stay on this one. The same holds under serde's `flatten`, `tag` and `untagged`.
///
/// # Panics
///
/// `clone` and `clone_from` panic where saving fails. Like a query, they and saving also panic while a
/// component is borrowed mutably.
///
/// # Mistakes that do not compile
///
/// A name or an alias stands only once, and is neither `archetypes` nor `free`, which the stored form uses.
///
/// ```compile_fail,E0080
/// event_hecs::world!(struct World { health: u32, #[serde(alias = "health")] mana: u8 });
/// ```
///
/// A type stands only once too.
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

        // These stand in front of hecs's own methods, to note what hecs does not reveal.
        #[allow(dead_code)]
        impl $world {
            /// As `hecs::World::spawn`.
            pub fn spawn<__B>(&mut self, components: __B) -> $crate::__private::hecs::Entity
            where
                __B: $crate::__private::hecs::DynamicBundle,
            {
                self.0.add::<__B, _>(|world| world.spawn(components))
            }

            /// As `hecs::World::reserve_entity`.
            pub fn reserve_entity(&self) -> $crate::__private::hecs::Entity {
                self.0.reserve_entity()
            }

            /// As `hecs::World::insert`.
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

            /// As `hecs::World::insert_one`.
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
