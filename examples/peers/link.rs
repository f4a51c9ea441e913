//! Messages over TCP, each behind its length.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Link(TcpStream);

impl Link {
    pub fn connect(server: SocketAddr) -> Result<Self> {
        Self::over(TcpStream::connect(server)?)
    }

    pub fn accept(listener: &TcpListener) -> Result<Self> {
        Self::over(listener.accept()?.0)
    }

    fn over(stream: TcpStream) -> Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        Ok(Self(stream))
    }

    pub fn send(&mut self, message: impl AsRef<[u8]>) -> Result<()> {
        let len = u16::try_from(message.as_ref().len())?;
        Ok(self.0.write_all(&[&len.to_le_bytes(), message.as_ref()].concat())?)
    }

    pub fn receive(&mut self) -> Result<Vec<u8>> {
        let mut len = [0; 2];
        self.0.read_exact(&mut len)?;
        let mut message = vec![0; u16::from_le_bytes(len).into()];
        self.0.read_exact(&mut message)?;
        Ok(message)
    }
}
