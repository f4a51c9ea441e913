//! Compresses the contents of saves and checkpoints, in
//! [Snappy's raw format](https://github.com/google/snappy/blob/main/format_description.txt).
//!
//! That format is the length of the contents as a varint, and then a list of *elements*. An element is either
//! literal bytes, or an order to repeat earlier bytes. So the elements of two pieces of the contents can simply
//! be joined, and a piece that is not worth compressing can be stored as one literal.

use snap::raw::{Decoder, Encoder, max_compress_len};

/// Snappy compresses its input in pieces of this size, each by itself.
const PIECE_BYTES: usize = 64 << 10;
/// How many bytes at the start of a piece are compressed as a trial.
const SAMPLE_BYTES: usize = 4 << 10;
/// The first byte of a literal whose length, less one, follows in two bytes.
const LITERAL_TAG: u8 = 61 << 2;
/// One byte of Snappy stands for no more bytes than this.
const MAX_RATIO: usize = 22;

/// How much time compressing may take.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Compress everything, for a save.
    Full,
    /// For a checkpoint, which delays a frame of the game. Snappy's time grows with the size of its output, so
    /// it is slowest where it saves least, as on many floats. After the first piece, this compresses only the
    /// pieces whose sample shrinks to a half.
    Quick,
}

/// Appends the compressed `contents` to `output`.
pub fn compress(contents: &[u8], effort: Effort, output: &mut Vec<u8>) {
    let mut compressor = PieceCompressor::new(contents.len().min(PIECE_BYTES));
    let mut varint = [0; 10];
    // A varint of postcard has the same bytes as one of Snappy.
    output.extend_from_slice(postcard::to_slice(&contents.len(), &mut varint).expect("it fits"));
    for (index, piece) in contents.chunks(PIECE_BYTES).enumerate() {
        if effort == Effort::Full || index == 0 || compressor.is_likely_to_halve(piece) {
            output.extend_from_slice(compressor.elements_of(piece));
        } else {
            output.push(LITERAL_TAG);
            output.extend_from_slice(&((piece.len() - 1) as u16).to_le_bytes());
            output.extend_from_slice(piece);
        }
    }
}

/// Returns the contents, or `None` if `compressed` is damaged or holds more than `len` bytes.
pub fn decompress(compressed: &[u8], len: usize) -> Option<Vec<u8>> {
    // `len` comes from a file, so it gets no more memory than the compressed bytes could fill.
    let mut contents = vec![0; len.min(compressed.len().saturating_mul(MAX_RATIO))];
    let filled = Decoder::new().decompress(compressed, &mut contents).ok()?;
    contents.truncate(filled);
    Some(contents)
}

struct PieceCompressor {
    encoder: Encoder,
    buffer: Vec<u8>,
}

impl PieceCompressor {
    fn new(longest_piece: usize) -> Self {
        Self { encoder: Encoder::new(), buffer: vec![0; max_compress_len(longest_piece)] }
    }

    /// Compresses a piece, and leaves out the length that Snappy writes before the elements.
    fn elements_of(&mut self, piece: &[u8]) -> &[u8] {
        let len =
            self.encoder.compress(piece, &mut self.buffer).expect("the buffer fits any piece");
        let split = postcard::take_from_bytes::<usize>(&self.buffer[..len]);
        split.expect("Snappy starts with a varint").1
    }

    fn is_likely_to_halve(&mut self, piece: &[u8]) -> bool {
        let sample = &piece[..piece.len().min(SAMPLE_BYTES)];
        self.elements_of(sample).len() <= sample.len() / 2
    }
}
