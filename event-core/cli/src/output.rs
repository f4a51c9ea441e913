//! Standard output: buffered, and with colour only where it is wanted.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

pub const ERROR: Style = AnsiColor::Red.on_default().bold();
const BUFFER_BYTES: usize = 64 << 10;

pub struct StandardOutput {
    /// This wraps `Stdout` and not a `StdoutLock`. The panic hook of `eventlog view` locks standard output,
    /// and would block forever if another thread kept that lock.
    stream: BufWriter<Stdout>,
    has_color: bool,
}

impl StandardOutput {
    pub fn stdout() -> Self {
        // Use `AutoStream` only to decide whether to use colour, and do not write through it. With colour
        // off, it would scan all of a long dump for escape sequences to strip.
        let choice = AutoStream::auto(io::stdout()).current_choice();
        Self {
            stream: BufWriter::with_capacity(BUFFER_BYTES, io::stdout()),
            has_color: choice == ColorChoice::AlwaysAnsi,
        }
    }

    /// Returns `style`, or the plain style if colour is off.
    pub fn style(&self, style: Style) -> Style {
        if self.has_color { style } else { Style::new() }
    }

    /// Prints a line to standard error. Standard output is flushed first, so that the two appear in
    /// order.
    pub fn remark(&mut self, text: impl Display) -> io::Result<()> {
        self.flush()?;
        _ = writeln!(io::stderr(), "{text}");
        Ok(())
    }

    /// Prints a command's result, and ignores a closed pipe. That way the exit code still reports the
    /// result when nobody reads the output, as after `| head`.
    pub fn verdict(&mut self, text: &str) -> io::Result<()> {
        unless_closed(writeln!(self.stream.get_mut(), "{text}"))
    }
}

impl Write for StandardOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Turns a broken-pipe error into success, and passes any other result on.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if is_closed(&error) { Ok(()) } else { Err(error) })
}

pub fn is_closed(error: &io::Error) -> bool {
    error.kind() == ErrorKind::BrokenPipe
}
