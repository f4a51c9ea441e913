//! Each event is dropped exactly once, even if a `drop`, a `merge` or a system panics.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use event_core::prelude::*;
use event_core::{CoalescingQueue, DropOldest, HistoryQueue, RingQueue};

use crate::support::{AllKinds, Census, Merged, Numbered, merged, values};

const BOMB: u32 = 1;

struct Fragile(u32, Rc<RefCell<Vec<u32>>>);

impl Drop for Fragile {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
        assert!(self.0 != BOMB || std::thread::panicking(), "this drop panics");
    }
}

impl Coalesce for Fragile {
    type Key = u32;
    fn key(&self) -> u32 {
        self.0 % 100
    }
    fn merge(&mut self, _: Self) {
        panic!("this merge panics");
    }
}

macro_rules! survives_a_panicking_drop {
    ($($name:ident: $queue:ty,)*) => {$(
        #[test]
        fn $name() {
            let drops = Rc::default();
            let mut queue = <$queue>::new();
            let (mut reader, mut seen, mut panics) = (EventReader::new(), Vec::new(), 0);
            for frame in 0..4 {
                queue.send_batch((frame * 3..frame * 3 + 3).map(|id| Fragile(id, Rc::clone(&drops))));
                if catch_unwind(AssertUnwindSafe(|| queue.swap_buffers())).is_err() {
                    assert_eq!((queue.read_len(), queue.pending_len()), (3, 0));
                    panics += 1;
                }
                seen.extend(reader.read(&queue).map(|event: &Fragile| event.0));
            }
            drop(queue);
            drops.borrow_mut().sort_unstable();
            assert_eq!((panics, &seen), (1, &Vec::from_iter(0..12)));
            assert_eq!(drops.take(), seen);
        }
    )*};
}

survives_a_panicking_drop! {
    default_queue_survives_a_panicking_drop: EventQueue<Fragile>,
    ring_survives_a_panicking_drop: RingQueue<Fragile, 3, DropOldest>,
    history_survives_a_panicking_drop: HistoryQueue<Fragile, 2>,
    coalescing_survives_a_panicking_drop: CoalescingQueue<Fragile>,
}

#[test]
fn coalescing_survives_a_panicking_merge() {
    let drops = Rc::default();
    let event = |id| Fragile(id, Rc::clone(&drops));
    let mut queue = CoalescingQueue::new();
    queue.send(event(2));
    assert!(catch_unwind(AssertUnwindSafe(|| queue.send(event(102)))).is_err());
    queue.send(event(3));
    queue.swap_buffers();
    assert!(queue.drain().map(|event| event.0).eq([2, 3]));
    assert_eq!(drops.take(), [102, 2, 3]);
}

#[test]
fn coalescing_goes_on_after_a_panic_in_settle() {
    let (mut events, census) = (AllKinds::new(), Census::default());
    events.send(Merged::new(3, &census));
    assert!(
        catch_unwind(AssertUnwindSafe(|| events.settle(4, |_, _| panic!("a system")))).is_err()
    );
    events.send(Merged::new(6, &census));
    events.swap_buffers();
    assert_eq!(values(events.read::<Merged>()), [merged(3, 6)]);
}
