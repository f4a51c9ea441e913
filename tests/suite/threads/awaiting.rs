//! Async sends to a mailbox: by hand, one poll at a time, and under tokio.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use event_core::prelude::*;
use event_core::{Mailbox, MailboxSender, WaitStatus};

use crate::injection::{at_every_call, user_code};
use crate::support::{frame, wire_events};

wire_events!(
    struct Note(usize, u32);
);
events!(<Note>);

/// Counts its wake-ups. Like a task of some executors, it takes the box's lock when it is dropped.
struct Alarm(Arc<AtomicUsize>, MailboxSender<Events>);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Ordering::Relaxed);
        drop(self.1.clone());
        user_code();
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            user_code();
        }
    }
}

struct Task {
    send: Pin<Box<dyn Future<Output = Result<(), Note>>>>,
    sender: MailboxSender<Events>,
    wake_ups: Arc<AtomicUsize>,
}

impl Task {
    /// Each poll has a new waker, of which the box holds the only copy.
    fn poll(&mut self) -> Poll<Result<(), Note>> {
        self.wake_ups = Arc::default();
        let waker = Waker::from(Arc::new(Alarm(Arc::clone(&self.wake_ups), self.sender.clone())));
        self.send.as_mut().poll(&mut Context::from_waker(&waker))
    }
}

fn woken(tasks: &[Task]) -> Vec<usize> {
    tasks.iter().map(|task| task.wake_ups.load(Ordering::Relaxed)).collect()
}

/// A full box, and tasks that wait to send `Note(1, 0)`, `Note(2, 0)` and so on.
fn full(bound: usize, tasks: usize) -> (Mailbox<Events>, Vec<Task>) {
    let mailbox = Mailbox::new(bound);
    (0..bound).for_each(|_| mailbox.sender().send(Note(0, 0)).unwrap());
    let waiting = |id| {
        let sender = mailbox.sender();
        let send = async move { sender.send_async(Note(id, 0)).await.map_err(|e| e.into_inner()) };
        let mut task =
            Task { send: Box::pin(send), sender: mailbox.sender(), wake_ups: Arc::default() };
        assert!(task.poll().is_pending());
        task
    };
    let tasks = (1..=tasks).map(waiting).collect();
    (mailbox, tasks)
}

fn deliver(mailbox: &mut Mailbox<Events>) -> Vec<usize> {
    frame(|events| _ = mailbox.deliver(events)).read::<Note>().iter().map(|note| note.0).collect()
}

#[test]
fn each_free_place_wakes_one_task_in_turn_by_its_latest_waker() {
    let (mut mailbox, mut tasks) = full(2, 4);
    assert!(tasks[0].poll().is_pending());
    mailbox.clear();
    assert_eq!(woken(&tasks), [1, 1, 0, 0]);
    assert!(tasks.drain(..2).all(|mut task| task.poll() == Poll::Ready(Ok(()))));
    assert_eq!((woken(&tasks), deliver(&mut mailbox)), (vec![0, 0], vec![1, 2]));
    assert_eq!(woken(&tasks), [1, 1]);
}

#[test]
fn a_dropped_future_sends_nothing_and_passes_its_wake_up_on() {
    let (mut mailbox, mut tasks) = full(1, 4);
    tasks.remove(0);
    deliver(&mut mailbox);
    assert_eq!(woken(&tasks), [1, 0, 0]);
    tasks.remove(0);
    assert_eq!(woken(&tasks), [1, 0]);
    assert_eq!((tasks[0].poll(), deliver(&mut mailbox)), (Poll::Ready(Ok(())), vec![3]));
}

#[test]
fn a_task_whose_room_was_taken_stays_first() {
    let (mut mailbox, mut tasks) = full(1, 2);
    deliver(&mut mailbox);
    mailbox.sender().try_send(Note(9, 0)).unwrap();
    assert!(tasks[0].poll().is_pending());
    assert_eq!((deliver(&mut mailbox), woken(&tasks)), (vec![9], vec![1, 0]));
}

#[test]
fn dropping_the_mailbox_hands_every_task_its_event_back() {
    let (mailbox, mut tasks) = full(1, 3);
    drop(mailbox);
    assert_eq!(woken(&tasks), [1, 1, 1]);
    assert!((1..).zip(&mut tasks).all(|(id, task)| task.poll() == Poll::Ready(Err(Note(id, 0)))));
}

#[test]
fn a_panicking_waker_costs_no_other_task_its_wake_up() {
    let operations: [fn(&mut Option<Mailbox<Events>>); 3] = [
        |mailbox| _ = deliver(mailbox.as_mut().unwrap()),
        |mailbox| mailbox.as_mut().unwrap().clear(),
        |mailbox| *mailbox = None,
    ];
    for operation in operations {
        at_every_call(
            || {
                let (mailbox, tasks) = full(3, 3);
                (Some(mailbox), tasks)
            },
            |(mailbox, _)| operation(mailbox),
            |(_mailbox, mut tasks)| {
                assert_eq!(woken(&tasks), [1, 1, 1]);
                assert!(tasks.iter_mut().all(|task| task.poll().is_ready()));
            },
        );
    }
    at_every_call(
        || full(1, 2),
        |(_, tasks)| _ = tasks.remove(0).poll(),
        |(mut mailbox, tasks)| {
            assert_eq!((deliver(&mut mailbox), woken(&tasks)), (vec![0], vec![1]));
        },
    );
}

#[test]
fn tokio_tasks_that_give_up_and_retry_lose_double_and_reorder_nothing() {
    const EACH: u32 = 200;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
    let (mut mailbox, mut events) = (Mailbox::<Events>::new(2), Events::new());
    for id in 0..8 {
        let sender = mailbox.sender();
        runtime.spawn(async move {
            let mut next = 0;
            while next < EACH {
                tokio::select! {
                    sent = sender.send_async(Note(id, next)) => next += u32::from(sent.is_ok()),
                    () = tokio::task::yield_now(), if id % 2 == 0 => {}
                }
            }
        });
    }
    let mut next = [0; 8];
    while mailbox.wait(Duration::from_secs(60)) == WaitStatus::Ready {
        assert!(mailbox.deliver(&mut events) <= 2);
        events.swap_buffers();
        for &Note(id, number) in events.read::<Note>() {
            assert_eq!(number, next[id]);
            next[id] += 1;
        }
    }
    assert_eq!(next, [EACH; 8]);
}

/// rustc can fail to see that a future is `Send` when it holds a generic associated type.
#[test]
fn a_task_can_hold_an_inbox_and_an_outbox_across_an_await() {
    let task = async {
        let mut events = Events::new();
        events.send(Note(0, 7));
        events.swap_buffers();
        let (inbox, mut outbox) = events.split();
        tokio::task::yield_now().await;
        outbox.send(Note(1, inbox.read::<Note>()[0].1));
        events.swap_buffers();
        events.read::<Note>()[0].1
    };
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(runtime.block_on(runtime.spawn(task)).unwrap(), 7);
}
