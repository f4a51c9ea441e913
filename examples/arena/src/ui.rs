//! Draws the game. It only reads, so it cannot change the simulation.

use std::collections::VecDeque;

use arena_combat::Spark;
use arena_menu::Item;
use arena_world::{Body, Bullet, Cell, Direction, HEIGHT, Kind, WIDTH, player};
use event_core::prelude::*;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Paragraph};

use crate::controls::Controls;
use crate::events::{ArenaEvents, News, Sound};
use crate::game::Game;
use crate::session::Session;

const LOG_LINES: usize = 5;

#[derive(Default)]
pub struct Display {
    news: EventReader<News>,
    log: VecDeque<News>,
    /// Stands in for a speaker.
    last_sound: Option<Sound>,
}

impl Display {
    pub fn draw(&mut self, frame: &mut Frame<'_>, session: &Session, controls: &Controls) {
        let (game, events) = session.view();
        self.log.extend(self.news.read(events));
        self.log.drain(..self.log.len().saturating_sub(LOG_LINES));
        self.last_sound = events.read::<Sound>().last().copied().or(self.last_sound);

        let [top, help] =
            Layout::vertical([Length(HEIGHT as u16 + 2), Length(1)]).areas(frame.area());
        let [arena, side] =
            Layout::horizontal([Length(2 * WIDTH as u16 + 2), Length(28)]).areas(top);
        let [counts, log] =
            Layout::vertical([Length(game.traffic(events).count() as u16 + 3), Fill(1)])
                .areas(side);

        let health = player(&game.world).map_or(0, |(_, body)| body.health);
        let title = format!(" score {}  health {health}  frame {} ", game.score, game.frame);
        panel(frame, arena, title, floor(game, events));
        panel(frame, counts, " events ".to_owned(), event_counts(game, events));
        let sound = self.last_sound.map(|sound| format!("({:?} x{}) ", sound.noise, sound.volume));
        panel(
            frame,
            log,
            format!(" log {}", sound.unwrap_or_default()),
            self.log.iter().map(headline).collect(),
        );
        let keys = if let Some(selected) = controls.menu.selected() {
            pause_menu(frame, arena, selected);
            "arrows and enter choose, p resumes"
        } else if controls.is_replay_paused {
            "paused, ← → step, ↑ ↓ jump, t takes over, p resumes"
        } else if matches!(session, Session::Replaying(_)) {
            "verifying a replay, ← → step, ↑ ↓ jump, t takes over, p pauses"
        } else {
            "arrows or WASD move, space fires, u undoes, p pauses"
        };
        let trouble = match session {
            Session::Playing(_, Some(error)) => format!(" not recorded: {error};"),
            _ => String::new(),
        };
        frame.render_widget(
            Line::from(vec![trouble.red(), format!(" {keys}, q quits").dim()]),
            help,
        );
    }
}

fn pause_menu(frame: &mut Frame<'_>, arena: Rect, selected: Item) {
    let line = |item| format!(" {} {item:?}", if item == selected { '>' } else { ' ' }).into();
    let area = arena.centered(Length(14), Length(4));
    frame.render_widget(Clear, area);
    panel(frame, area, " paused ".to_owned(), [Item::Resume, Item::Quit].map(line).into());
}

fn panel(frame: &mut Frame<'_>, area: Rect, title: String, lines: Vec<Line<'_>>) {
    frame.render_widget(Paragraph::new(lines).block(Block::bordered().title(title)), area);
}

/// Each cell is two columns wide, so that it looks square.
fn floor(game: &Game, events: &ArenaEvents) -> Vec<Line<'static>> {
    let ground = |x, y| if (Cell { x, y }).is_floor() { "  ".into() } else { "██".dark_gray() };
    let mut rows: Vec<Vec<Span<'_>>> =
        (0..HEIGHT).map(|y| (0..WIDTH).map(|x| ground(x, y)).collect()).collect();
    let mut put = |at: Cell, glyph| rows[at.y as usize][at.x as usize] = glyph;

    events.read::<Spark>().iter().for_each(|spark| put(spark.0, "░░".light_red()));
    game.world.query::<&Bullet>().iter().for_each(|bullet| put(bullet.at, "• ".white()));
    game.world.query::<&Body>().iter().for_each(|body| put(body.at, glyph(body)));
    rows.into_iter().map(Line::from).collect()
}

fn glyph(body: &Body) -> Span<'static> {
    match (body.kind, body.facing) {
        (Kind::Player, Direction::Up) => "@^".green().bold(),
        (Kind::Player, Direction::Down) => "@v".green().bold(),
        (Kind::Player, Direction::Left) => "<@".green().bold(),
        (Kind::Player, Direction::Right) => "@>".green().bold(),
        (Kind::Hunter, _) => "}{".red().bold(),
        (Kind::Barrel, _) => "()".yellow(),
    }
}

fn event_counts(game: &Game, events: &ArenaEvents) -> Vec<Line<'static>> {
    let rows = game
        .traffic(events)
        .map(|(queue, total)| format!("{:10} {:5} {total:9}", queue.name, queue.readable).into());
    [format!("{:>16} {:>9}", "now", "total").dim().into()].into_iter().chain(rows).collect()
}

fn headline(news: &News) -> Line<'static> {
    match news {
        News::HunterDown { score } => format!("Hunter down: {score}").into(),
        News::PlayerDown => "You died.".red().into(),
        News::PlayerEnters => "You enter the arena.".green().into(),
    }
}
