//! The bar characters of the charts in `info` and `view`.

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Returns the bar whose height shows `count` as a fraction of `highest`. It rounds up, so only a count
/// of 0 gives a blank, and one event among millions is still visible.
pub fn bar(count: u128, highest: u128) -> char {
    match count {
        0 => ' ',
        _ => BARS[(count * BARS.len() as u128).div_ceil(highest) as usize - 1],
    }
}
