//! What the player hears and reads of the plugins' events. These systems name their events and no
//! registry, so a test needs only bare queues.

use arena_combat::Died;
use arena_movement::Fired;
use arena_world::Kind;
use event_core::prelude::*;

use crate::events::{News, Noise, Sound};

pub fn keep_score(score: &mut u32, inbox: &impl Reads<Died>, outbox: &mut impl Sends<News>) {
    for died in inbox.read::<Died>() {
        match died.kind {
            Kind::Hunter => {
                *score += 10;
                outbox.send(News::HunterDown { score: *score });
            }
            Kind::Player => outbox.send(News::PlayerDown),
            Kind::Barrel => {}
        }
    }
}

pub fn make_noise(inbox: &(impl Reads<Fired> + Reads<Died>), outbox: &mut impl Sends<Sound>) {
    outbox.send_batch(inbox.read::<Fired>().iter().map(|_| Sound::of(Noise::Pew)));
    for died in inbox.read::<Died>() {
        outbox.send(Sound::of(if died.kind == Kind::Barrel { Noise::Boom } else { Noise::Thud }));
    }
}

#[cfg(test)]
mod tests {
    use arena_world::Cell;

    use super::*;
    use crate::bare_queues::{readable, sent_by};

    #[test]
    fn hunters_score() {
        let deaths = readable([Died { kind: Kind::Hunter, at: Cell { x: 0, y: 0 } }]);
        let news = sent_by(|news| keep_score(&mut 5, &deaths, news));
        assert_eq!(news, [News::HunterDown { score: 15 }]);
    }
}
