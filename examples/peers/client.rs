//! A client of any build.

use event_core::{Codec, SerdeRegistry};

use crate::link::{Link, Result};

pub struct Client<R: SerdeRegistry> {
    link: Link,
    codec: Codec<R>,
    orders: R,
    packet: Vec<u8>,
}

impl<R: SerdeRegistry> Client<R> {
    /// Sends this build's schema. If the server refuses it, the error says what differs.
    pub fn join(mut link: Link, codec: Codec<R>) -> Result<Self> {
        link.send(codec.schema().to_json())?;
        match String::from_utf8(link.receive()?)? {
            refusal if !refusal.is_empty() => Err(refusal.into()),
            _ => Ok(Self { link, codec, orders: R::default(), packet: Vec::new() }),
        }
    }

    /// Sends one frame's orders, and returns the server's answer.
    pub fn turn(&mut self, give_orders: impl FnOnce(&mut R)) -> Result<String> {
        give_orders(&mut self.orders);
        self.orders.swap_buffers();
        self.codec.encode(&self.orders, &mut self.packet)?;
        self.link.send(&self.packet)?;
        Ok(String::from_utf8(self.link.receive()?)?)
    }
}
