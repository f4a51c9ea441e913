//! A thread that works only on the latest question.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crate::view::threads;

/// What a worker and its owner know of each other while a job runs.
#[derive(Default)]
pub struct Control {
    wanted_job: AtomicU64,
    running_job: AtomicU64,
    /// The frame that the job has got to.
    pub frame: AtomicU64,
}

impl Control {
    pub fn is_cancelled(&self) -> bool {
        self.wanted_job.load(Relaxed) != self.running_job.load(Relaxed)
    }
}

pub struct Worker<Q, A> {
    pub control: Arc<Control>,
    questions: Sender<(u64, Q)>,
    answers: Receiver<(u64, A)>,
    pending: Option<Q>,
    asked: Instant,
}

impl<Q: Clone + PartialEq + Send + 'static, A: Send + 'static> Worker<Q, A> {
    /// Once `control` says that a job is cancelled, `work` may return anything.
    pub fn spawn(
        name: &str,
        control: Arc<Control>,
        mut work: impl FnMut(Q) -> A + Send + 'static,
    ) -> io::Result<Self> {
        let ((questions, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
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

    /// Cancels the pending question, unless it is the same.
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

    /// Waits until the question is `patience` old.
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
