//! The pause menu. It knows nothing of the game, which stands still while the menu is open.

use event_core::prelude::*;

/// A key that the menu understands.
#[derive(Event, Clone, Copy, Debug)]
pub enum MenuKey {
    /// Opens or closes the menu.
    Toggle,
    /// Selects the item above.
    Up,
    /// Selects the item below.
    Down,
    /// Does what the selected item says.
    Confirm,
}

/// The player chose to leave.
#[derive(Event, Debug)]
pub struct Quit;

events! {
    /// The events that this plugin owns.
    #[event(group)]
    pub struct MenuEvents<MenuKey, Quit>
}

/// A line of the menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// Closes the menu.
    Resume,
    /// Sends [`Quit`].
    Quit,
}

/// The menu, which starts closed.
#[derive(Default)]
pub struct Menu {
    selected: Option<Item>,
}

impl Menu {
    /// The selected item, or `None` while the menu is closed.
    pub fn selected(&self) -> Option<Item> {
        self.selected
    }

    /// Follows this frame's keys. It needs no other events, so it takes the group itself.
    pub fn update(&mut self, events: &mut MenuEvents) {
        let (inbox, mut outbox) = events.split();
        for key in inbox.read::<MenuKey>() {
            match (self.selected, key) {
                (None, MenuKey::Toggle) | (Some(_), MenuKey::Up) => {
                    self.selected = Some(Item::Resume);
                }
                (None, _) => {}
                (Some(_), MenuKey::Down) => self.selected = Some(Item::Quit),
                (Some(Item::Quit), MenuKey::Confirm) => outbox.send(Quit),
                (Some(_), MenuKey::Toggle | MenuKey::Confirm) => self.selected = None,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::MenuKey::{Confirm, Down, Toggle, Up};
    use super::*;

    /// What is selected after these keys, and whether the player quit.
    fn press(keys: &[MenuKey]) -> (Option<Item>, bool) {
        let (mut menu, mut events) = (Menu::default(), MenuEvents::new());
        events.send_batch(keys.iter().copied());
        events.swap_buffers();
        menu.update(&mut events);
        events.swap_buffers();
        (menu.selected(), !events.read::<Quit>().is_empty())
    }

    #[test]
    fn only_an_open_menu_follows_the_keys() {
        assert_eq!(press(&[Down, Confirm]), (None, false));
        assert_eq!(press(&[Toggle, Down, Confirm]), (Some(Item::Quit), true));
        assert_eq!(press(&[Toggle, Down, Up, Confirm]), (None, false));
        assert_eq!(press(&[Toggle, Down, Toggle, Toggle]), (Some(Item::Resume), false));
    }
}
