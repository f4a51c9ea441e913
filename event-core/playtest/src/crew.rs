//! Runs jobs on threads that can be left behind, and watches them for a tick that hangs.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::engine::Engine;
use crate::error::PlaytestError;
use crate::fault::{Fault, FaultKind, Sighting};
use crate::panics::Notes;
use crate::pulse::Pulse;
use crate::seat::Seat;
use crate::sync::lock;
use crate::threads;

/// Twice what a main thread has on Linux, where games usually run.
const STACK_SIZE: usize = 16 << 20;
const LONGEST_POLL: Duration = Duration::from_millis(50);
/// Making a game may load its assets, so it gets this long even if the limit on a tick is lower.
const PATIENCE: Duration = Duration::from_secs(120);

/// The results of some jobs, in their order. After a hang, they are those of the jobs before it.
pub struct Outcome<T> {
    pub results: Vec<T>,
    pub hang: Option<Sighting>,
}

pub struct Crew {
    pub engine: Arc<Engine>,
    threads: usize,
    workers: Vec<Worker>,
}

type Task = dyn Fn(&mut Seat) + Send + Sync;
/// A worker's place, and the error of making its seat or a panic outside of any play.
type Done = (usize, thread::Result<Result<(), PlaytestError>>);

struct Worker {
    orders: Sender<(Arc<Task>, Sender<Done>)>,
    pulse: Arc<Pulse>,
}

struct Jobs<J, T> {
    jobs: Vec<(J, Mutex<Option<T>>)>,
    next: AtomicUsize,
}

impl Crew {
    pub fn new(engine: &Arc<Engine>, threads: usize) -> Self {
        Self { engine: Arc::clone(engine), threads, workers: Vec::new() }
    }

    /// Which jobs count as done does not depend on the number of threads.
    pub fn run<J: Send + Sync + 'static, T: Send + 'static>(
        &mut self,
        jobs: impl IntoIterator<Item = J>,
        work: impl Fn(&mut Seat, &J) -> Result<T, PlaytestError> + Send + Sync + 'static,
    ) -> Result<Outcome<T>, PlaytestError> {
        let jobs = Vec::from_iter(jobs.into_iter().map(|job| (job, Mutex::new(None))));
        let (count, shared) = (jobs.len(), Arc::new(Jobs { jobs, next: AtomicUsize::new(0) }));
        let theirs = Arc::clone(&shared);
        let task = Arc::new(move |seat: &mut Seat| {
            loop {
                let index = theirs.next.fetch_add(1, Relaxed);
                let Some((job, result)) = theirs.jobs.get(index) else { break };
                seat.pulse.job.store(index, Relaxed);
                let done = work(seat, job);
                *lock(result) = Some(done);
            }
        });
        let hang = self.share(task, count, &shared.next)?;
        let done = &shared.jobs[..hang.as_ref().map_or(count, |&(job, _)| job)];
        let results = done.iter().filter_map(|(_, result)| lock(result).take());
        Ok(Outcome {
            results: results.collect::<Result<_, _>>()?,
            hang: hang.map(|(_, hang)| hang),
        })
    }

    /// The result of one job, or its hang.
    pub fn run_one<J: Send + Sync + 'static, T: Send + 'static>(
        &mut self,
        job: J,
        work: impl Fn(&mut Seat, &J) -> Result<T, PlaytestError> + Send + Sync + 'static,
    ) -> Result<Result<T, Sighting>, PlaytestError> {
        let Outcome { mut results, hang } = self.run([job], work)?;
        Ok(if let Some(hang) = hang { Err(hang) } else { Ok(results.remove(0)) })
    }

    /// Returns the first job that hung.
    fn share(
        &mut self,
        task: Arc<Task>,
        jobs: usize,
        next_job: &AtomicUsize,
    ) -> Result<Option<(usize, Sighting)>, PlaytestError> {
        let (count, (done, reports)) = (jobs.min(self.threads), mpsc::channel());
        while self.workers.len() < count {
            self.workers.push(Worker::start(&self.engine, self.workers.len())?);
        }
        for worker in &self.workers[..count] {
            worker.pulse.job.store(0, Relaxed);
            drop(worker.orders.send((Arc::clone(&task), done.clone())));
        }
        let hung = self.watch(count, &reports, || next_job.store(jobs, Relaxed));
        if !matches!(hung, Ok(None)) {
            self.workers.clear();
        }
        hung
    }

    fn watch(
        &self,
        count: usize,
        reports: &Receiver<Done>,
        stop: impl Fn(),
    ) -> Result<Option<(usize, Sighting)>, PlaytestError> {
        let tick_limit = self.engine.settings.tick_limit;
        let poll = (tick_limit / 4).min(LONGEST_POLL);
        // For each worker that is busy: its beats, and for how long they have stood still.
        let mut watched = vec![Some((0, Duration::ZERO)); count];
        let (mut first_hang, mut last_look) = (None::<(usize, Sighting)>, Instant::now());
        while watched.iter().any(Option::is_some) {
            if let Ok((worker, result)) = reports.recv_timeout(poll) {
                result
                    .unwrap_or_else(|panic| panic::resume_unwind(panic))
                    .inspect_err(|_| stop())?;
                watched[worker] = None;
            }
            // If this thread was stopped too, as by a debugger, that time is not the tick's.
            let waited = std::mem::replace(&mut last_look, Instant::now()).elapsed().min(poll * 2);
            for (slot, Worker { pulse, .. }) in watched.iter_mut().zip(&self.workers) {
                let Some((beats, still_for)) = slot else { continue };
                let now = pulse.beats.load(Relaxed);
                let has_moved = std::mem::replace(beats, now) != now || now == 0;
                *still_for = if has_moved { Duration::ZERO } else { *still_for + waited };
                let (what, limit) = match pulse.needs_patience.load(Relaxed) {
                    true => ("making or loading a game", tick_limit.max(PATIENCE)),
                    false => ("a tick", tick_limit),
                };
                if *still_for > limit {
                    stop();
                    let job = pulse.job.load(Relaxed);
                    if first_hang.as_ref().is_none_or(|&(first, _)| job < first) {
                        let message = format!("{what} did not return within {limit:?}");
                        let fault = Fault::new(FaultKind::Hang, String::new(), message);
                        let script = lock(&pulse.script).clone();
                        first_hang = Some((job, Sighting { fault, script }));
                    }
                    *slot = None;
                }
            }
        }
        Ok(first_hang)
    }
}

impl Worker {
    /// Each has a rayon pool of its own. So where a tick uses rayon, its panics are still caught here,
    /// and it is never handed another worker's tick.
    fn start(engine: &Arc<Engine>, place: usize) -> Result<Self, PlaytestError> {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let name = format!("play {}", STARTED.fetch_add(1, Relaxed));
        let (notes, pulse) = (Notes::for_threads_named(name.clone()), Pulse::new());
        let (for_threads, for_jobs) = (Arc::clone(&notes), Arc::clone(&notes));
        let pool = rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads::OF_A_SEAT)
            .stack_size(STACK_SIZE)
            .thread_name(move |_| name.clone())
            .start_handler(move |_| for_threads.adopt_thread())
            .panic_handler(move |payload| for_jobs.keep_unheard(&*payload))
            .build()
            .map_err(|error| PlaytestError::Thread(error.to_string()))?;
        let (orders, inbox) = mpsc::channel();
        let worker = Self { orders, pulse: Arc::clone(&pulse) };
        let engine = Arc::clone(engine);
        pool.spawn(move || {
            pulse.adopt_thread();
            let mut seat = None;
            for (task, done) in inbox {
                let result = panic::catch_unwind(AssertUnwindSafe(|| {
                    if seat.is_none() {
                        seat = Some(Seat::new(engine.clone(), pulse.clone(), notes.clone())?);
                    }
                    seat.iter_mut().for_each(&*task);
                    Ok(())
                }));
                drop(task);
                drop(done.send((place, result)));
            }
        });
        Ok(worker)
    }
}
