//! The other kinds of queue. Each runs at two sizes, to show the growth.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, RandomState};

use bevy_ecs::message::{MessageCursor, Messages};
use event_core::prelude::*;
use event_core::{CoalescingQueue, DropOldest, HistoryQueue, Overflow, RingQueue};

use super::workload::{Hit, hits, total, with};
use crate::harness::{Contender, header, row};

/// The history is one frame long, as bevy's is.
fn history<const COUNT: usize>() {
    let ours =
        with((HistoryQueue::<_, COUNT>::new(), [EventReader::new(); 3]), |(queue, readers)| {
            hits(COUNT as u32).for_each(|hit| queue.send(hit));
            queue.swap_buffers();
            readers.iter_mut().map(|reader| total(reader.read(queue))).sum()
        });
    let cursors = [(); 3].map(|()| MessageCursor::default());
    let bevy = with((Messages::default(), cursors), |(messages, cursors)| {
        hits(COUNT as u32).for_each(|hit| _ = messages.write(hit));
        messages.update();
        cursors.iter_mut().map(|cursor| total(cursor.read(messages))).sum()
    });
    let mut channel = shrev::EventChannel::new();
    let shrev =
        with(([(); 3].map(|()| channel.register_reader()), channel), |(readers, channel)| {
            hits(COUNT as u32).for_each(|hit| channel.single_write(hit));
            readers.iter_mut().map(|reader| total(channel.read(reader))).sum()
        });
    row(&format!("{COUNT} events"), [ours, bevy, shrev]);
}

fn our_ring<const N: usize, O: Overflow>(sends: u32) -> Contender<'static> {
    with(RingQueue::<_, N, O>::new(), move |ring| {
        hits(sends).for_each(|hit| ring.send(hit));
        ring.swap_buffers();
        total(ring.read()) + ring.dropped()
    })
}

/// Both peers flip an index, and count their drops.
fn rings<const N: usize>() {
    let vecs = [const { heapless::Vec::<Hit, N>::new() }; 2];
    let filled = with((vecs, 0, 0), |(buffers, back, dropped)| {
        hits(N as u32).for_each(|hit| *dropped += u64::from(buffers[*back].push(hit).is_err()));
        *back ^= 1;
        buffers[*back].clear();
        total(&buffers[*back ^ 1]) + *dropped
    });
    row(&format!("{N}, filled"), [our_ring::<N, event_core::DropNewest>(N as u32), filled]);

    let sends = N as u32 * 3 / 2;
    let deques = [const { heapless::Deque::<Hit, N>::new() }; 2];
    let overflowing = with((deques, 0, 0), move |(buffers, back, dropped)| {
        let buffer = &mut buffers[*back];
        for hit in hits(sends) {
            if buffer.is_full() {
                buffer.pop_front();
                *dropped += 1;
            }
            _ = buffer.push_back(hit);
        }
        *back ^= 1;
        buffers[*back].clear();
        let (older, newer) = buffers[*back ^ 1].as_slices();
        total(older) + total(newer) + *dropped
    });
    row(
        &format!("{N}, `drop_oldest`, {sends} sends"),
        [our_ring::<N, DropOldest>(sends), overflowing],
    );
}

fn coalescing(sends: u32, keys: u32) {
    fn by_hand<S: BuildHasher + Default + 'static>(hits: Vec<Hit>) -> Contender<'static> {
        let places = std::collections::HashMap::<u32, usize, S>::default();
        with((places, Vec::<Hit>::new(), Vec::new()), move |(places, write, read)| {
            for &hit in &hits {
                match places.entry(hit.target) {
                    Entry::Occupied(place) => write[*place.get()].merge(hit),
                    Entry::Vacant(place) => {
                        place.insert(write.len());
                        write.push(hit);
                    }
                }
            }
            std::mem::swap(read, write);
            write.clear();
            places.clear();
            total(&*read)
        })
    }

    let mut rng = fastrand::Rng::with_seed(1);
    let hits: Vec<_> = (0..sends).map(|_| Hit { target: rng.u32(..keys), amount: 1 }).collect();
    let peers = [
        by_hand::<RandomState>(hits.clone()),
        by_hand::<foldhash::fast::RandomState>(hits.clone()),
    ];
    let ours = with(CoalescingQueue::new(), move |queue| {
        hits.iter().for_each(|&hit| queue.send(hit));
        queue.swap_buffers();
        total(queue.read())
    });
    row(&format!("{sends} sends, {keys} keys"), [ours].into_iter().chain(peers));
}

pub fn run() {
    header("history, 3 readers", &["bevy_ecs cursors", "shrev"]);
    history::<1000>();
    history::<10_000>();
    header("ring", &["heapless by hand"]);
    rings::<256>();
    rings::<2560>();
    header("coalescing", &["std `HashMap`", "`HashMap` with foldhash"]);
    coalescing(10_000, 100);
    coalescing(100_000, 1000);
    coalescing(1000, 100_000);
}
