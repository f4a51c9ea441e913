//! Gives each place in each event a number of its own, and sorts the events into kinds.

use std::collections::HashMap;
use std::ops::Range;

use event_core::Registry;
use event_core::tools::{EventType, Reference, Shape, Tap};

use super::number::NumberType;

/// Types that share other types can have very many places. Past this many, the uses of a type share its sites.
const MAX_SITES: usize = 20_000;

pub struct Shapes {
    pub types: Vec<EventType>,
    /// The site of each type's whole value.
    pub roots: Vec<usize>,
    pub sites: Vec<Site>,
    pub kinds: Vec<Kind>,
}

/// A place in an event, such as `Hit.at.x`. A variant's payload is one too.
pub struct Site {
    pub form: Form,
    /// The name of the field or the variant that holds it, or "".
    pub member: String,
    /// The name of its type, or "". That of a newtype gives way to the name of what it wraps.
    pub type_name: String,
    /// The kind of the events that have this site, if it alone tells.
    pub kind: Option<usize>,
    /// It and the sites inside it.
    pub extent: Range<usize>,
    /// How deep its smallest value nests, or `u32::MAX` if it has none.
    pub height: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form {
    Bool,
    Number(NumberType),
    Char,
    Text,
    Bytes,
    Option(usize),
    /// A sequence or a map, with the site of an element or of an entry.
    List(usize),
    /// A struct, a tuple or a unit.
    Fields(Vec<usize>),
    Enum(Vec<usize>),
    /// Another use of the type at that site.
    Same(usize),
}

/// A type of event, or one variant of it. A game with one large enum has as many kinds as a game with many types.
pub struct Kind {
    /// Its type's place among the types.
    pub index: usize,
    /// The sites of the enums that tell it from its siblings, each with its variant.
    pub variants: Vec<(usize, usize)>,
}

impl Shapes {
    pub fn of<R: Registry>(tap: &Tap<R>) -> Self {
        Self::new(tap.types(), &|name| tap.definition(name))
    }

    fn new<'a>(
        types: &'a [EventType],
        definition: &dyn Fn(&Reference) -> Option<&'a Shape>,
    ) -> Self {
        let mut layout =
            Layout { definition, sites: Vec::new(), open: Vec::new(), first_uses: HashMap::new() };
        let roots = Vec::from_iter(
            types.iter().map(|event| layout.add(event.shape.as_ref().unwrap_or(&Shape::Unit), "")),
        );
        let mut shapes =
            Self { types: types.to_vec(), roots, sites: layout.sites, kinds: Vec::new() };
        shapes.measure_heights();
        for index in 0..types.len() {
            let root = shapes.roots[index];
            shapes.add_kinds(root, shapes.largest_enum(root), Kind { index, variants: Vec::new() });
        }
        shapes
    }

    /// The sites that an event of this kind may have.
    pub fn sites_of(&self, kind: &Kind) -> impl Iterator<Item = usize> {
        self.sites[self.roots[kind.index]].extent.clone().filter(|site| {
            kind.variants.iter().all(|&(chooser, variant)| {
                let Site { form: Form::Enum(payloads), extent, .. } = &self.sites[chooser] else {
                    return true;
                };
                !extent.contains(site) || self.sites[payloads[variant]].extent.contains(site)
            })
        })
    }

    /// The enum with the most variants that each value at `site` has.
    fn largest_enum(&self, site: usize) -> Option<usize> {
        let variants = |&site: &usize| match &self.sites[site].form {
            Form::Enum(payloads) => payloads.len(),
            _ => 0,
        };
        match &self.sites[site].form {
            Form::Enum(_) => Some(site),
            Form::Fields(fields) => {
                fields.iter().filter_map(|&field| self.largest_enum(field)).max_by_key(variants)
            }
            _ => None,
        }
    }

    fn add_kinds(&mut self, site: usize, chooser: Option<usize>, kind: Kind) {
        match chooser.map(|chooser| (chooser, self.sites[chooser].form.clone())) {
            Some((chooser, Form::Enum(payloads))) => {
                for (variant, payload) in payloads.into_iter().enumerate() {
                    let variants = [&kind.variants[..], &[(chooser, variant)]].concat();
                    self.add_kinds(payload, Some(payload), Kind { variants, ..kind });
                }
            }
            _ => {
                self.sites[site].kind = Some(self.kinds.len());
                self.kinds.push(kind);
            }
        }
    }

    /// Recursive types need several rounds.
    fn measure_heights(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for site in (0..self.sites.len()).rev() {
                let of = |&site: &usize| self.sites[site].height.saturating_add(1);
                let height = match &self.sites[site].form {
                    Form::Fields(fields) => fields.iter().map(of).max().unwrap_or(0),
                    Form::Enum(payloads) => payloads.iter().map(of).min().unwrap_or(u32::MAX),
                    Form::Same(other) => of(other),
                    _ => 0,
                };
                has_changed |= std::mem::replace(&mut self.sites[site].height, height) != height;
            }
        }
    }
}

struct Layout<'a, 'd> {
    definition: &'d dyn Fn(&Reference) -> Option<&'a Shape>,
    sites: Vec<Site>,
    /// The named types that are being laid out, with their sites.
    open: Vec<(String, usize)>,
    first_uses: HashMap<String, usize>,
}

impl<'a> Layout<'a, '_> {
    fn add(&mut self, shape: &'a Shape, member: &str) -> usize {
        self.add_with(member, |this, site| this.form(shape, site))
    }

    fn add_with(&mut self, member: &str, form: impl FnOnce(&mut Self, usize) -> Form) -> usize {
        let (site, depth) = (self.sites.len(), self.open.len());
        self.sites.push(Site {
            form: Form::Same(site),
            member: member.to_owned(),
            type_name: String::new(),
            kind: None,
            extent: 0..0,
            height: u32::MAX,
        });
        self.sites[site].form = form(self, site);
        self.sites[site].extent = site..self.sites.len();
        self.open.truncate(depth);
        site
    }

    fn form(&mut self, shape: &'a Shape, site: usize) -> Form {
        let member = self.sites[site].member.clone();
        match shape {
            Shape::Type(reference) => self.named(shape.to_string(), reference, site),
            Shape::Bool => Form::Bool,
            Shape::Char => Form::Char,
            Shape::String => Form::Text,
            Shape::Bytes => Form::Bytes,
            Shape::Option(inner) => Form::Option(self.add(inner, &member)),
            Shape::Seq(element) => Form::List(self.add(element, &member)),
            Shape::Map(entry) => Form::List(self.add_with("", |this, _| this.tuple(&**entry))),
            Shape::Tuple(members) => self.tuple(members),
            Shape::Struct(fields) => {
                Form::Fields(fields.iter().map(|it| self.add(&it.shape, &it.name)).collect())
            }
            Shape::Enum(variants) => {
                Form::Enum(variants.iter().map(|it| self.add(&it.shape, &it.name)).collect())
            }
            _ => NumberType::of(shape).map_or(Form::Fields(Vec::new()), Form::Number),
        }
    }

    fn tuple(&mut self, members: &'a [Shape]) -> Form {
        Form::Fields(members.iter().map(|member| self.add(member, "")).collect())
    }

    fn named(&mut self, name: String, reference: &Reference, site: usize) -> Form {
        self.sites[site].type_name.clone_from(&name);
        let first_use = *self.first_uses.entry(name.clone()).or_insert(site);
        if let Some(&(_, outer)) = self.open.iter().find(|(open, _)| *open == name) {
            return Form::Same(outer);
        }
        if site > MAX_SITES && first_use != site {
            return Form::Same(first_use);
        }
        self.open.push((name, site));
        self.form((self.definition)(reference).unwrap_or(&Shape::Unit), site)
    }
}
