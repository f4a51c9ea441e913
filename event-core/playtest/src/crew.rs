//! A *crew* is a pool of worker threads that run games. The calling thread watches the workers for a tick
//! that hangs. A thread cannot be stopped, so a worker that hangs is abandoned.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{iter, mem, thread};

use crate::engine::Engine;
use crate::error::{PlaytestError, PlaytestResult};
use crate::fault::{FaultKind, GameFault, Sighting};
use crate::folder::PlayTrace;
use crate::pulse::Pulse;
use crate::seat::Seat;
use crate::threads;

/// The stack size of a worker. It is twice that of a main thread on Linux, since games usually run on the
/// main thread.
const STACK_SIZE: usize = 16 << 20;
/// The longest time between two checks for a hang.
const LONGEST_POLL: Duration = Duration::from_millis(50);
/// How long a slow task, such as making a game, may take even if the limit on a tick is lower. Making a
/// game may have to load its assets.
const SLOW_TASK_LIMIT: Duration = Duration::from_secs(120);

/// What `Crew::run` returns.
pub struct CrewOutcome<T> {
    /// The jobs' results, in the order of the jobs. If a job hung, these are only the results of the jobs
    /// before it.
    pub results: Vec<T>,
    /// Empty unless a job hung. It then holds the faults which that job had already found, followed by the
    /// hang itself.
    pub hang: Vec<Sighting>,
}

/// A pool of up to `threads` worker threads, each with its own game. Workers are started when they are
/// first needed.
pub struct Crew {
    pub engine: Arc<Engine>,
    threads: usize,
    workers: Vec<CrewWorker>,
}

type Task = dyn Fn(&mut Seat) + Send + Sync;
/// A worker's message that it has finished a task: its index, and any panic that happened outside of a
/// play.
type Done = (usize, thread::Result<()>);
/// For the index of each job that hung, the faults that it had found, followed by the hang.
type Hangs = BTreeMap<usize, Vec<Sighting>>;

struct CrewWorker {
    /// Sends the worker a task, together with the channel on which to report that the task is done.
    orders: Sender<(Arc<Task>, Sender<Done>)>,
    pulse: Arc<Pulse>,
}

impl Crew {
    pub fn new(engine: &Arc<Engine>, threads: usize) -> Self {
        Self { engine: Arc::clone(engine), threads, workers: Vec::new() }
    }

    /// Runs `work` for each job, on the worker threads. The jobs of one batch run in order on one thread,
    /// and may reuse one game.
    ///
    /// The outcome does not depend on the number of threads. If a job hangs, the results of all later jobs
    /// are discarded, even if they have finished.
    pub fn run<J: Send + Sync + 'static, T: Send + 'static>(
        &mut self,
        batches: impl IntoIterator<Item: IntoIterator<Item = J>>,
        work: impl Fn(&mut Seat, &J) -> PlaytestResult<T> + Send + Sync + 'static,
    ) -> PlaytestResult<CrewOutcome<T>> {
        let mut indices = 0..;
        let claimed = Arc::new(AtomicUsize::new(0));
        let with_indices = |batch| Vec::from_iter(iter::zip(batch, &mut indices));
        let batches = Vec::from_iter(batches.into_iter().map(with_indices));
        let count = batches.len();
        let next = claimed.clone();
        let (sender, results) = mpsc::channel();
        let task: Arc<Task> = Arc::new(move |seat| {
            while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                seat.may_reuse = false;
                for (job, index) in batch {
                    seat.pulse.job.store(*index, Relaxed);
                    drop(sender.send((*index, work(seat, job))));
                }
            }
        });
        let busy = count.min(self.threads);
        let (done, reports) = mpsc::channel();
        while self.workers.len() < busy {
            self.workers.push(CrewWorker::start(&self.engine, self.workers.len())?);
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
        Ok(CrewOutcome { results, hang: first_hang.unwrap_or_default().1 })
    }

    /// Runs one job on a worker thread. The inner result is an error if the job hung.
    pub fn run_one<T: Send + 'static>(
        &mut self,
        work: impl Fn(&mut Seat) -> PlaytestResult<T> + Send + Sync + 'static,
    ) -> PlaytestResult<Result<T, Sighting>> {
        let CrewOutcome { mut results, mut hang } = self.run([[()]], move |seat, ()| work(seat))?;
        Ok(results.pop().ok_or_else(|| hang.remove(0)))
    }

    /// Waits until each of the first `busy` workers has finished or hangs. On a hang it calls `stop`, which
    /// keeps the other workers from starting more batches.
    fn watch(&self, busy: usize, reports: &Receiver<Done>, stop: impl Fn()) -> Hangs {
        let tick_limit = self.engine.settings.tick_limit;
        let poll = (tick_limit / 4).min(LONGEST_POLL);
        // For each worker that is still busy: its last heartbeat count, and how long that count has not
        // changed.
        let mut watched = vec![Some((0, Duration::ZERO)); busy];
        let mut hangs = BTreeMap::new();
        let mut last_look = Instant::now();
        while watched.iter().any(Option::is_some) {
            if let Ok((worker, result)) = reports.recv_timeout(poll) {
                result.unwrap_or_else(|panic| panic::resume_unwind(panic));
                watched[worker] = None;
            }
            // Cap the elapsed time. If the whole process was paused, for example by a debugger, the pause
            // must not count against the tick.
            let waited = mem::replace(&mut last_look, Instant::now()).elapsed().min(poll * 2);
            for (slot, CrewWorker { pulse, .. }) in watched.iter_mut().zip(&self.workers) {
                let Some((beats, still_for)) = slot else { continue };
                let now = pulse.beats.load(Relaxed);
                let has_moved = mem::replace(beats, now) != now || now == 0;
                *still_for = if has_moved { Duration::ZERO } else { *still_for + waited };
                let (what, limit) = match pulse.slow_tasks.load(Relaxed) {
                    0 => ("a tick", tick_limit),
                    _ => ("making or loading a game", tick_limit.max(SLOW_TASK_LIMIT)),
                };
                if *still_for > limit {
                    stop();
                    let message = format!("{what} did not return within {limit:?}");
                    let fault = GameFault::new(FaultKind::Hang, String::new(), message);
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

impl CrewWorker {
    /// Starts a worker thread, inside a rayon pool of its own. If a tick uses rayon, its jobs then run in
    /// that pool. So their panics are attributed to this worker, and a tick that waits for a job can never
    /// steal another worker's work.
    fn start(engine: &Arc<Engine>, place: usize) -> PlaytestResult<Self> {
        let pulse = Pulse::new();
        let trace = engine.folder.as_ref().map(PlayTrace::new).transpose()?;
        let [for_names, for_threads, for_jobs, for_seat] = [(); 4].map(|()| Arc::clone(&pulse));
        let pool = rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads::PER_WORKER)
            .stack_size(STACK_SIZE)
            .thread_name(move |_| for_names.thread_name.clone())
            .start_handler(move |_| for_threads.adopt_thread())
            .panic_handler(move |payload| for_jobs.notes.keep_background_panic(&*payload))
            .build()
            .map_err(|error| PlaytestError::Thread(error.to_string()))?;
        let engine = Arc::clone(engine);
        let (orders, inbox) = mpsc::channel();
        let worker = Self { orders, pulse };
        pool.spawn(move || {
            let mut seat = Seat::new(engine, for_seat, trace);
            for (task, done) in inbox {
                // Drop the task before reporting that it is done, so that the caller is then the only owner
                // of the data that the task captured.
                let result = panic::catch_unwind(AssertUnwindSafe(|| task(&mut seat)));
                drop(task);
                drop(done.send((place, result)));
            }
        });
        Ok(worker)
    }
}
