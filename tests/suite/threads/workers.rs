use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, Mutex, mpsc};
use std::time::Duration;

use event_core::Workers;
use event_core::prelude::*;
use proptest::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::support::*;

static POOLS: LazyLock<[ThreadPool; 4]> = LazyLock::new(|| {
    [1, 2, 3, 8].map(|n| ThreadPoolBuilder::new().num_threads(n).build().unwrap())
});

/// The one system, which runs unchanged on an outbox, on a deferred buffer and under `Workers`.
fn system(event: &Plain, inbox: &impl Reads<Logged>, outbox: &mut impl SendsAll) {
    for copy in 0..event.0 % 3 {
        outbox.send_each(event.0 + copy + inbox.read::<Logged>().len() as u32, &event.1);
    }
}

fn start(values: &[u32], census: &Census) -> AllKinds {
    let mut events =
        frame(|events: &mut AllKinds| values.iter().for_each(|&v| events.send_each(v, census)));
    events.send_each(1, census);
    events
}

/// The events and the counters.
fn state(events: &AllKinds) -> String {
    serde_json::to_string(events).unwrap()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn workers_equal_the_serial_loop(
        values in proptest::collection::vec(0..500_u32, 0..400),
        min_batch in 0..40_usize,
    ) {
        let census = Census::default();
        let mut serial = start(&values, &census);
        let (inbox, mut outbox) = serial.split();
        inbox.read::<Plain>().iter().for_each(|event| system(event, &inbox, &mut outbox));
        let (shared, live) = (state(&serial), census.live());
        serial.drain::<Plain>().count();

        let mut events = start(&values, &Census::default());
        let mut deferred = events.deferred();
        events.read::<Plain>().iter().for_each(|event| system(event, &events, &mut deferred));
        deferred.apply(&mut events);
        prop_assert_eq!(&state(&events), &shared);

        let mut workers = Workers::with_min_batch(min_batch);
        for pool in &*POOLS {
            let census = Census::default();
            let mut events = start(&values, &census);
            pool.install(|| workers.for_each(&mut events, |event: &Plain, inbox, out| system(event, inbox, out)));
            prop_assert_eq!((&state(&events), census.live()), (&shared, live));

            events = start(&values, &census);
            pool.install(|| workers.drain(&mut events, |event: Plain, inbox, out| system(&event, inbox, out)));
            prop_assert_eq!((state(&events), census.live()), (state(&serial), live - values.len()));
        }
    }
}

#[test]
fn two_heavy_jobs_run_at_the_same_time() {
    let mut events = start(&[0, 1], &Census::default());
    let (sender, receiver) = mpsc::channel();
    let receiver = Mutex::new(receiver);
    POOLS[1].install(|| {
        Workers::with_min_batch(1).drain(&mut events, |job: Plain, _, _| match job.0 {
            0 => receiver.lock().unwrap().recv_timeout(Duration::from_secs(60)).unwrap(),
            _ => sender.send(()).unwrap(),
        });
    });
}

#[test]
fn a_panicking_call_applies_none_of_its_sends() {
    let census = Census::default();
    let mut events =
        frame(|e: &mut AllKinds| e.send_batch((0..500).map(|n| Plain::new(n, &census))));
    let mut workers = Workers::new();
    let fragile = |event: &Plain, out: &mut Deferred<AllKinds>| {
        out.send(Logged::new(event.0, &census));
        assert_ne!(event.0, 300);
    };

    let call =
        AssertUnwindSafe(|| workers.for_each(&mut events, |e: &Plain, _, out| fragile(e, out)));
    assert!(catch_unwind(call).is_err());
    workers.for_each(&mut events, |_: &Plain, _, _| {});
    assert_eq!((events.logged.pending_len(), census.live()), (0, 500));

    let call = AssertUnwindSafe(|| workers.drain(&mut events, |e: Plain, _, out| fragile(&e, out)));
    assert!(catch_unwind(call).is_err());
    assert_eq!((events.logged.pending_len(), census.live()), (0, 0));
}

#[test]
fn a_fixed_step_handles_each_event_once_however_often_it_runs() {
    let census = Census::default();
    for pool in &*POOLS {
        let (mut events, mut reader) = (AllKinds::new(), EventReader::new());
        let mut workers = Workers::with_min_batch(1);
        for (frame, steps) in [(0..1, 0), (1..4, 0), (4..90, 2)] {
            events.send_batch(frame.map(|n| Logged::new(n, &census)));
            events.swap_buffers();
            for _ in 0..steps {
                let system = |event: &Logged, _: &Inbox<'_, _>, out: &mut Deferred<_>| {
                    out.send(Plain::new(event.0, &census));
                };
                pool.install(|| workers.for_each_unread(&mut events, &mut reader, system));
            }
        }
        events.swap_buffers();
        assert_eq!((values(events.read::<Plain>()), reader.missed()), (Vec::from_iter(0..90), 0));
    }
}

#[test]
fn try_send_always_succeeds_and_the_ring_drops_later() {
    let census = Census::default();
    let mut events = frame(|e: &mut AllKinds| e.send_batch((0..9).map(|n| Plain::new(n, &census))));
    Workers::new().for_each(&mut events, |event: &Plain, _, out| {
        assert!(out.try_send(Newest::new(event.0, &census)).is_ok());
    });
    assert_eq!(events.newest.dropped(), 9 - CAPACITY as u64);
}

/// It blocks the global pool, so it runs in a process of its own.
#[test]
fn a_busy_pool_is_not_waited_for() {
    const CHILD: &str = "BUSY_POOL_CHILD";
    if std::env::var_os(CHILD).is_none() {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.arg("a_busy_pool_is_not_waited_for").env(CHILD, "1").env("RAYON_NUM_THREADS", "2");
        return assert!(child.output().unwrap().status.success());
    }
    let (started, starts) = mpsc::channel();
    rayon::spawn_broadcast(move |_| {
        started.send(()).unwrap();
        std::thread::sleep(Duration::from_secs(60));
        std::process::abort();
    });
    assert_eq!(starts.iter().take(2).count(), 2);

    let (mut workers, census) = (Workers::with_min_batch(1), Census::default());
    for count in [2, 500] {
        let mut events = start(&vec![1; count], &census);
        workers.drain(&mut events, |event: Plain, _, out| out.send(event));
        assert_eq!(events.plain.pending_len(), count + 1);
    }
}
