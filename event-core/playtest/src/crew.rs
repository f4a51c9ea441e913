//! Runs jobs on threads that can be left behind, and watches them for a tick that hangs.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{iter, mem, thread};

use crate::engine::Engine;
use crate::error::{PlaytestError, Result};
use crate::fault::{Fault, FaultKind, Sighting};
use crate::folder::Trace;
use crate::pulse::Pulse;
use crate::seat::Seat;
use crate::threads;

/// Twice what a main thread has on Linux, where games usually run.
const STACK_SIZE: usize = 16 << 20;
const LONGEST_POLL: Duration = Duration::from_millis(50);
/// Making a game may load its assets, so it gets this long even if the limit on a tick is lower.
const PATIENCE: Duration = Duration::from_secs(120);

/// The results of some jobs, in their order. After a hang, they are those of the jobs before it.
pub struct Outcome<T> {
    pub results: Vec<T>,
    /// The failures that the job which hung had found, and then its hang.
    pub hang: Vec<Sighting>,
}

pub struct Crew {
    pub engine: Arc<Engine>,
    threads: usize,
    workers: Vec<Worker>,
}

type Task = dyn Fn(&mut Seat) + Send + Sync;
/// A worker's place, and any panic that it had outside of a play.
type Done = (usize, thread::Result<()>);
/// The hangs, by the index of their jobs.
type Hangs = BTreeMap<usize, Vec<Sighting>>;

struct Worker {
    orders: Sender<(Arc<Task>, Sender<Done>)>,
    pulse: Arc<Pulse>,
}

impl Crew {
    pub fn new(engine: &Arc<Engine>, threads: usize) -> Self {
        Self { engine: Arc::clone(engine), threads, workers: Vec::new() }
    }

    /// The jobs of a batch run in turn, and share one game. Which jobs count as done does not depend on threads.
    pub fn run<J: Send + Sync + 'static, T: Send + 'static>(
        &mut self,
        batches: impl IntoIterator<Item: IntoIterator<Item = J>>,
        work: impl Fn(&mut Seat, &J) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Outcome<T>> {
        let (mut indices, claimed) = (0.., Arc::new(AtomicUsize::new(0)));
        let with_indices = |batch| Vec::from_iter(iter::zip(batch, &mut indices));
        let batches = Vec::from_iter(batches.into_iter().map(with_indices));
        let (count, next, (sender, results)) = (batches.len(), claimed.clone(), mpsc::channel());
        let task: Arc<Task> = Arc::new(move |seat| {
            while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                seat.may_reuse = false;
                for (job, index) in batch {
                    seat.pulse.job.store(*index, Relaxed);
                    drop(sender.send((*index, work(seat, job))));
                }
            }
        });
        let (busy, (done, reports)) = (count.min(self.threads), mpsc::channel());
        while self.workers.len() < busy {
            self.workers.push(Worker::start(&self.engine, self.workers.len())?);
        }
        for worker in &self.workers[..busy] {
            worker.pulse.job.store(0, Relaxed);
            drop(worker.orders.send((Arc::clone(&task), done.clone())));
        }
        let first_hang = self.watch(busy, &reports, || claimed.store(count, Relaxed)).pop_first();
        let mut results_by_job = BTreeMap::from_iter(results.try_iter());
        if let Some((job, _)) = &first_hang {
            results_by_job.split_off(job);
            self.workers.clear();
        }
        let results = results_by_job.into_values().collect::<Result<_, _>>()?;
        Ok(Outcome { results, hang: first_hang.unwrap_or_default().1 })
    }

    /// The result of one job, or its hang.
    pub fn run_one<T: Send + 'static>(
        &mut self,
        work: impl Fn(&mut Seat) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Result<T, Sighting>> {
        let Outcome { mut results, mut hang } = self.run([[()]], move |seat, ()| work(seat))?;
        Ok(results.pop().ok_or_else(|| hang.remove(0)))
    }

    /// Waits until each of the first `busy` workers is done or hangs. After a hang, it calls `stop`.
    fn watch(&self, busy: usize, reports: &Receiver<Done>, stop: impl Fn()) -> Hangs {
        let tick_limit = self.engine.settings.tick_limit;
        let poll = (tick_limit / 4).min(LONGEST_POLL);
        // For each worker that is busy: its beats, and for how long they have stood still.
        let mut watched = vec![Some((0, Duration::ZERO)); busy];
        let (mut hangs, mut last_look) = (BTreeMap::new(), Instant::now());
        while watched.iter().any(Option::is_some) {
            if let Ok((worker, result)) = reports.recv_timeout(poll) {
                result.unwrap_or_else(|panic| panic::resume_unwind(panic));
                watched[worker] = None;
            }
            // If this thread was stopped too, as by a debugger, that time is not the tick's.
            let waited = mem::replace(&mut last_look, Instant::now()).elapsed().min(poll * 2);
            for (slot, Worker { pulse, .. }) in watched.iter_mut().zip(&self.workers) {
                let Some((beats, still_for)) = slot else { continue };
                let now = pulse.beats.load(Relaxed);
                let has_moved = mem::replace(beats, now) != now || now == 0;
                *still_for = if has_moved { Duration::ZERO } else { *still_for + waited };
                let (what, limit) = match pulse.slow_tasks.load(Relaxed) {
                    0 => ("a tick", tick_limit),
                    _ => ("making or loading a game", tick_limit.max(PATIENCE)),
                };
                if *still_for > limit {
                    stop();
                    let message = format!("{what} did not return within {limit:?}");
                    let fault = Fault::new(FaultKind::Hang, String::new(), message);
                    let hang = Sighting { fault, script: pulse.script.lock().clone() };
                    let found = pulse.found.lock().drain(..).chain([hang]).collect();
                    hangs.insert(pulse.job.load(Relaxed), found);
                    *slot = None;
                }
            }
        }
        hangs
    }
}

impl Worker {
    /// Each has a rayon pool of its own. So where a tick uses rayon, its panics are still caught here,
    /// and it is never handed another worker's tick.
    fn start(engine: &Arc<Engine>, place: usize) -> Result<Self> {
        let (pulse, trace) = (Pulse::new(), engine.folder.as_ref().map(Trace::new).transpose()?);
        let [for_names, for_threads, for_jobs, for_seat] = [(); 4].map(|()| Arc::clone(&pulse));
        let pool = rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads::OF_A_SEAT)
            .stack_size(STACK_SIZE)
            .thread_name(move |_| for_names.thread_name.clone())
            .start_handler(move |_| for_threads.adopt_thread())
            .panic_handler(move |payload| for_jobs.notes.keep_unheard(&*payload))
            .build()
            .map_err(|error| PlaytestError::Thread(error.to_string()))?;
        let (engine, (orders, inbox)) = (Arc::clone(engine), mpsc::channel());
        let worker = Self { orders, pulse };
        pool.spawn(move || {
            let mut seat = Seat::new(engine, for_seat, trace);
            for (task, done) in inbox {
                // The task is dropped before the report, so that the caller alone owns what it had shared.
                let result = panic::catch_unwind(AssertUnwindSafe(|| task(&mut seat)));
                drop(task);
                drop(done.send((place, result)));
            }
        });
        Ok(worker)
    }
}
