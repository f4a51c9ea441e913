//! A UDP socket that only this machine can reach. ggrs's own `UdpNonBlockingSocket` listens on every address.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use ggrs::{Message, NonBlockingSocket};

pub struct Loopback(pub UdpSocket);

impl Loopback {
    pub fn address(port: u16) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, port).into()
    }

    pub fn bind(port: u16) -> io::Result<Self> {
        let socket = UdpSocket::bind(Self::address(port))?;
        socket.set_nonblocking(true)?;
        Ok(Self(socket))
    }
}

/// A packet that cannot be sent or read is a lost one, and ggrs copes with those.
impl NonBlockingSocket<SocketAddr> for Loopback {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        let packet = postcard::to_stdvec(message).expect("a message is plain data");
        _ = self.0.send_to(&packet, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let (mut packet, mut messages) = ([0; 4096], Vec::new());
        while let Ok((len, from)) = self.0.recv_from(&mut packet) {
            messages.extend(postcard::from_bytes(&packet[..len]).map(|message| (from, message)));
        }
        messages
    }
}
