//! Which events may lend their values to which inputs. An id is only ever hit that way.

use foldhash::HashMap;

use crate::error::PlaytestError;
use crate::shapes::{Form, Shapes, Site, likeness};

#[derive(Clone)]
pub struct Donors {
    /// The kinds of the inputs. An action is a place in this list.
    pub actions: Vec<usize>,
    /// For each action and each kind, the likeness of their most alike sites.
    pub likeness: Vec<Vec<u8>>,
    /// For each kind, whether any action can use its values.
    pub is_useful: Vec<bool>,
    /// For each site of an input, values that its type or a like one is known to accept.
    pub examples: HashMap<usize, Vec<Vec<u8>>>,
}

impl Donors {
    pub fn new(shapes: &Shapes) -> Result<Self, PlaytestError> {
        let inputs = Vec::from_iter(shapes.types.iter().filter(|event| event.is_input));
        if inputs.is_empty() {
            return Err(PlaytestError::NoInputs);
        }
        if let Some(event) = inputs.iter().find(|event| event.examples.is_empty()) {
            return Err(PlaytestError::NoValue { name: event.name });
        }
        let is_input = |&kind: &usize| shapes.types[shapes.kinds[kind].index].is_input;
        let actions = Vec::from_iter((0..shapes.kinds.len()).filter(is_input));

        let values = Vec::from_iter(shapes.kinds.iter().map(|kind| {
            Vec::from_iter(
                shapes.sites_of(kind).map(|site| &shapes.sites[site]).filter(|it| is_lent(it)),
            )
        }));
        let likeness = Vec::from_iter(actions.iter().map(|&action| {
            let of_site = |from: &&Site| values[action].iter().map(|to| likeness(from, to)).max();
            Vec::from_iter(
                values.iter().map(|sites| sites.iter().filter_map(of_site).max().unwrap_or(0)),
            )
        }));
        let is_useful =
            (0..values.len()).map(|kind| likeness.iter().any(|of| of[kind] > 0)).collect();
        Ok(Self { actions, likeness, is_useful, examples: examples(shapes) })
    }
}

/// Choices are few enough to be drawn.
pub fn is_lent(site: &Site) -> bool {
    match &site.form {
        Form::Number(_) | Form::Char | Form::Text | Form::Bytes => true,
        Form::Fields(fields) => fields.len() > 1 && !site.type_name.is_empty(),
        _ => false,
    }
}

fn examples(shapes: &Shapes) -> HashMap<usize, Vec<Vec<u8>>> {
    // Of types with no name, only the form is known.
    let class = |site: usize| match &shapes.sites[site] {
        Site { type_name, .. } if !type_name.is_empty() => Ok(type_name),
        Site { form, .. } => Err(form),
    };
    let mut by_class = HashMap::<_, Vec<Vec<u8>>>::default();
    for (index, event) in shapes.types.iter().enumerate() {
        for example in &event.examples {
            for part in shapes.parts(index, example) {
                let (values, value) =
                    (by_class.entry(class(part.site)).or_default(), &example[part.bytes]);
                if !values.iter().any(|known| known == value) {
                    values.push(value.to_vec());
                }
            }
        }
    }
    let roots = shapes.types.iter().zip(&shapes.roots).filter(|(event, _)| event.is_input);
    let sites = roots.flat_map(|(_, &root)| shapes.sites[root].extent.clone());
    sites.filter_map(|site| Some((site, by_class.get(&class(site))?.clone()))).collect()
}
