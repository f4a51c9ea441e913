const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Blank only for 0, so that one event among millions still shows.
pub fn bar(count: u128, highest: u128) -> char {
    match count {
        0 => ' ',
        _ => BARS[(count * BARS.len() as u128).div_ceil(highest) as usize - 1],
    }
}
