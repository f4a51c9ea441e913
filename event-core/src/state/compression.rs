//! Compresses the contents of saves and checkpoints, in [Snappy's raw
//! format](https://github.com/google/snappy/blob/main/format_description.txt).
//!
//! That format is the uncompressed length as a varint, followed by a list of *elements*. An element is either
//! a *literal*, which is bytes to output as they are, or an instruction to repeat earlier output.
//!
//! This file cuts the contents into *pieces* of 64 KiB, and joins the elements of all pieces behind one
//! length. That lets it store a piece that is not worth compressing as one literal, which takes almost no
//! time. Any Snappy decoder reads the result:
//!
//! ```text
//! total length | elements of piece 0 | piece 1 as one literal | elements of piece 2 | ..
//! ```

use snap::raw::{Decoder, Encoder, max_compress_len};

/// The size of the pieces that are compressed separately. Snappy cuts its input into blocks of this size
/// anyway, so compressing piece by piece does not make the output larger.
const PIECE_BYTES: usize = 64 << 10;
/// How many bytes at the start of a piece are compressed as a trial, to estimate how well the whole piece
/// would compress.
const SAMPLE_BYTES: usize = 4 << 10;
/// The byte that starts a run of uncompressed bytes in Snappy's format. The run's length minus one follows as
/// a little-endian `u16`, and then come the bytes themselves.
const LITERAL_TAG: u8 = 61 << 2;
/// One byte of Snappy's output never decompresses to more than this many bytes. At best, 3 bytes stand for
/// 64.
const MAX_RATIO: usize = 22;

/// How much time compressing may take.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Compress all of the contents. This is for a save.
    Full,
    /// Compress only the parts that shrink well. This is for a checkpoint, which delays a frame of the game.
    ///
    /// Snappy's time grows with the size of its output, so it is slowest where it gains least, as on many
    /// floats. The first 64 KiB piece is always compressed. A later piece is compressed only if a sample of
    /// it shrinks to half its size or less.
    Quick,
}

/// Compresses `contents`, and appends the result to `output`.
pub fn compress(contents: &[u8], effort: Effort, output: &mut Vec<u8>) {
    let mut compressor = PieceCompressor::new(contents.len().min(PIECE_BYTES));
    let mut varint = [0; 10];
    // Snappy's format starts with the uncompressed length as a varint. postcard writes varints in the same
    // way.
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

/// Returns the decompressed contents, or `None` if `compressed` is damaged or decompresses to more than `len`
/// bytes.
pub fn decompress(compressed: &[u8], len: usize) -> Option<Vec<u8>> {
    // `len` comes from a file and may be false, so allocate no more than `compressed` could possibly fill.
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

    /// Compresses `piece`, and returns Snappy's output without the length at its start, so that the outputs
    /// for several pieces can be joined.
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
