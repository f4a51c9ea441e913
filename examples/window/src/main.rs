//! Walk with the arrow keys, and collect the coins. Run it with `cargo run -p window`.
//!
//! No system calls another. Keys become `Step`s, a step onto a coin becomes `Collected`, and both
//! the score and the ripples read that.

use event_core::prelude::*;
use macroquad::prelude::*;

const CELL: f32 = 50.0;
const FLOOR: IVec2 = ivec2(16, 12);
const RIPPLE_SECONDS: f32 = 1.0;

#[derive(Event)]
struct Step(IVec2);

#[derive(Event)]
struct Collected {
    at: IVec2,
}

events!(struct GameEvents<Step, Collected>);

struct Ripple {
    at: IVec2,
    age: f32,
}

fn read_keys(outbox: &mut impl Sends<Step>) {
    use KeyCode::{Down, Left, Right, Up};
    for (key, step) in [(Left, -IVec2::X), (Right, IVec2::X), (Up, -IVec2::Y), (Down, IVec2::Y)] {
        if is_key_pressed(key) {
            outbox.send(Step(step));
        }
    }
}

fn walk(
    player: &mut IVec2,
    coins: &mut Vec<IVec2>,
    inbox: &impl Reads<Step>,
    outbox: &mut impl Sends<Collected>,
) {
    for step in inbox.read::<Step>() {
        *player = (*player + step.0).clamp(IVec2::ZERO, FLOOR - 1);
        if let Some(coin) = coins.iter().position(|coin| coin == player) {
            outbox.send(Collected { at: coins.remove(coin) });
        }
    }
}

fn keep_score(score: &mut usize, inbox: &impl Reads<Collected>) {
    *score += 10 * inbox.read::<Collected>().len();
}

fn make_ripples(ripples: &mut Vec<Ripple>, inbox: &impl Reads<Collected>) {
    ripples.iter_mut().for_each(|ripple| ripple.age += get_frame_time());
    ripples.retain(|ripple| ripple.age < RIPPLE_SECONDS);
    for collected in inbox.read::<Collected>() {
        ripples.push(Ripple { at: collected.at, age: 0.0 });
    }
}

fn draw(player: IVec2, coins: &[IVec2], ripples: &[Ripple], score: usize) {
    let centre = |cell: IVec2| ((cell.as_vec2() + 0.5) * CELL).into();
    clear_background(BLACK);
    for (x, y) in coins.iter().copied().map(centre) {
        draw_circle(x, y, 10.0, GOLD);
    }
    for ripple in ripples {
        let ((x, y), spread) = (centre(ripple.at), ripple.age / RIPPLE_SECONDS);
        draw_circle_lines(x, y, 2.0 * CELL * spread, 3.0, GOLD.with_alpha(1.0 - spread));
    }
    let (x, y) = centre(player);
    draw_circle(x, y, 20.0, SKYBLUE);
    let hint = if coins.is_empty() { "you have them all" } else { "arrows move" };
    draw_text(format!("score {score}, {hint}, escape quits"), 12.0, 32.0, 32.0, WHITE);
}

#[macroquad::main("Coins")]
async fn main() {
    let mut events = GameEvents::new();
    let mut player = FLOOR / 2;
    let mut coins = Vec::from_iter((1..FLOOR.x).map(|x| ivec2(x, 1 + x * 7 % (FLOOR.y - 1))));
    let (mut ripples, mut score) = (Vec::new(), 0);

    while !is_key_pressed(KeyCode::Escape) {
        read_keys(&mut events);
        // Now the keys are readable, and so is what the systems sent in the last frame.
        events.swap_buffers();

        let (inbox, mut outbox) = events.split();
        walk(&mut player, &mut coins, &inbox, &mut outbox);
        keep_score(&mut score, &inbox);
        make_ripples(&mut ripples, &inbox);

        draw(player, &coins, &ripples, score);
        next_frame().await;
    }
}
