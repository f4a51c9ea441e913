//! A background thread that runs one job at a time. A new job cancels the previous one.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crate::view::threads;

/// State that a worker thread shares with its owner, so that the owner can cancel a job and see its
/// progress.
#[derive(Default)]
pub struct Control {
    wanted_job: AtomicU64,
    running_job: AtomicU64,
    /// The number of the frame that a running search has reached.
    pub frame: AtomicU64,
}

impl Control {
    pub fn is_cancelled(&self) -> bool {
        self.wanted_job.load(Relaxed) != self.running_job.load(Relaxed)
    }
}

/// The owner's handle to a thread that turns questions of type `Q` into answers of type `A`. Only the
/// answer to the latest question is ever returned.
pub struct Worker<Q, A> {
    pub control: Arc<Control>,
    questions: Sender<(u64, Q)>,
    answers: Receiver<(u64, A)>,
    pending: Option<Q>,
    asked: Instant,
}

impl<Q: Clone + PartialEq + Send + 'static, A: Send + 'static> Worker<Q, A> {
    /// Starts a thread that calls `work` for each question. Once `control` says that the job is
    /// cancelled, `work` may stop early and return any value, since that answer is discarded.
    pub fn spawn(
        name: &str,
        control: Arc<Control>,
        mut work: impl FnMut(Q) -> A + Send + 'static,
    ) -> io::Result<Self> {
        let (questions, inbox) = mpsc::channel();
        let (outbox, answers) = mpsc::channel();
        let worker = Self {
            control: control.clone(),
            questions,
            answers,
            pending: None,
            asked: Instant::now(),
        };
        threads::spawn(name, move || {
            for (job, question) in inbox {
                #[cfg(all(test, unix))]
                crate::view::tests::panics::panic_if_asked();
                control.running_job.store(job, Relaxed);
                if !control.is_cancelled() {
                    _ = outbox.send((job, work(question)));
                }
            }
        })?;
        Ok(worker)
    }

    /// Sends `question` to the thread, and cancels the previous question. `None` only cancels. Repeating a
    /// question whose answer has not been collected yet does nothing.
    pub fn ask(&mut self, question: Option<Q>) {
        if self.pending != question {
            let job = self.control.wanted_job.fetch_add(1, Relaxed) + 1;
            (self.pending, self.asked) = (question.clone(), Instant::now());
            _ = question.map(|question| self.questions.send((job, question)));
        }
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Returns the latest question with its answer, or `None` if no answer is ready. It waits for the
    /// answer, but only until `patience` after the question was asked. So once a slow question has used up
    /// that time, further calls return at once.
    pub fn answer(&mut self, patience: Duration) -> Option<(Q, A)> {
        while self.is_busy() {
            let left = patience.saturating_sub(self.asked.elapsed());
            let (job, answer) = self.answers.recv_timeout(left).ok()?;
            if job == self.control.wanted_job.load(Relaxed) {
                return self.pending.take().zip(Some(answer));
            }
        }
        None
    }
}
