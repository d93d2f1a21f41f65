//! Pairs sends with receives, and keeps what an event says beyond its time.

use rustc_hash::FxHashMap;

use crate::formats::support::events::Arguments;
use crate::profile::{Labels, Message, Pending, clipped};

const MOST_SHOWN: usize = 50;

/// A send or a receive.
#[derive(Clone, Copy)]
pub struct MessageEnd {
    /// The sender's and the receiver's process, the communicator and the tag.
    pub channel: [u32; 4],
    /// When it was posted. MPI matches the messages of a channel in that order.
    pub posted: i64,
    pub time: i64,
    pub line: u32,
}

/// The messages, and how many sends and receives have no partner.
pub fn matched([mut sends, mut receives]: [Vec<MessageEnd>; 2]) -> (Vec<Message>, usize) {
    sends.sort_by_key(|own| (own.channel, own.posted));
    receives.sort_by_key(|own| (own.channel, own.posted));
    let (count, mut receives) = (sends.len() + receives.len(), receives.into_iter().peekable());
    let messages = sends.into_iter().filter_map(|send| {
        while receives.next_if(|own| own.channel < send.channel).is_some() {}
        let receive = receives.next_if(|own| own.channel == send.channel)?;
        Some(Message { lines: [send.line, receive.line], times: [send.time, receive.time] })
    });
    let messages = Vec::from_iter(messages);
    let unmatched = count - 2 * messages.len();
    (messages, unmatched)
}

/// What happened directly within an event. A peer is a location group, and a name a string's id.
#[derive(Clone, Copy)]
pub enum Note {
    Transfer { is_sent: bool, peer: Option<u32>, tag: u32, bytes: u64 },
    Bytes { is_sent: bool, bytes: u64 },
    Text { name: u32, text: u64 },
    Signed { name: u32, value: i64 },
    Unsigned { name: u32, value: u64 },
}

pub struct Notes {
    /// For each line, its notes with their events' numbers.
    pub lines: Vec<Vec<(u32, Note)>>,
    pub strings: FxHashMap<u64, String>,
    pub ranks: FxHashMap<u64, u64>,
}

impl Notes {
    fn argument(&self, note: Note) -> (String, String) {
        let string = |id: u64| clipped(self.strings.get(&id).cloned().unwrap_or_default());
        let verb = |is_sent| if is_sent { "sent" } else { "received" }.to_owned();
        match note {
            Note::Transfer { is_sent, peer, tag, bytes } => {
                let rank = peer.and_then(|peer| self.ranks.get(&peer.into()));
                let peer = rank.map_or("an unknown rank".to_owned(), |rank| format!("rank {rank}"));
                (
                    verb(is_sent),
                    format!(
                        "{bytes} bytes {} {peer}, tag {tag}",
                        if is_sent { "to" } else { "from" }
                    ),
                )
            }
            Note::Bytes { is_sent, bytes } => (verb(is_sent), format!("{bytes} bytes")),
            Note::Text { name, text } => (string(name.into()), string(text)),
            Note::Signed { name, value } => (string(name.into()), value.to_string()),
            Note::Unsigned { name, value } => (string(name.into()), value.to_string()),
        }
    }
}

impl Arguments for Notes {
    fn of(&self, line: usize, number: u32) -> Pending<'_, Labels> {
        let mut own = self.lines[line].iter().filter(|own| own.0 == number);
        let mut arguments =
            Vec::from_iter(own.by_ref().take(MOST_SHOWN).map(|own| self.argument(own.1)));
        arguments.extend(
            Some(own.count())
                .filter(|&rest| rest > 0)
                .map(|rest| ("and".into(), format!("{rest} more"))),
        );
        Box::pin(std::future::ready(Ok(arguments)))
    }
}
