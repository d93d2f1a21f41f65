//! The bytes at some addresses, fetched by range where the host allows it, and kept for reading.
//!
//! A reader announces the ranges that it will need. Nothing is fetched until one of its reads finds
//! no bytes. All that was announced then comes in one round trip.

use std::collections::{BTreeMap, VecDeque};
use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use super::transfer::{Cause, Failure, transfer};
use crate::host::interface::{Http, Request, Response};
use crate::profile::Sorting;

/// The core detects a format from this many bytes. If no more are wanted, the download from a host
/// without ranges is cut off early.
pub const HEAD: u64 = 16 << 10;
/// A file that is read from start to end is fetched in pieces of this size.
pub const WINDOW: u64 = 8 << 20;
/// The most that is downloaded from a host without ranges.
const LARGEST_DOWNLOAD: u64 = 2 << 30;
/// Beyond this many bytes, the oldest pieces are dropped before more are fetched.
const BYTES_KEPT: usize = 128 << 20;
/// A gap up to this size is fetched too, since the headers of another request and its answer would
/// take as much.
const LARGEST_GAP: u64 = 1 << 10;
/// Ranges are joined only up to this size, so that longer ones download in parallel.
const LARGEST_JOINED: u64 = 1 << 20;

pub type ObjectId = usize;

#[derive(Default)]
struct Object {
    url: String,
    size: Option<u64>,
    ignores_ranges: bool,
    /// The host's `ETag` and `Last-Modified`, as they were first seen.
    versions: [Option<String>; 2],
    /// By their starts. They may overlap.
    pieces: BTreeMap<u64, Vec<u8>>,
    /// Why the last fetch failed. The next read that lacks bytes reports that, and forgets it.
    failure: Option<Failure>,
}

pub struct Objects {
    http: Arc<dyn Http>,
    all: Vec<Object>,
    announced: Vec<(ObjectId, Range<u64>)>,
    /// The start and the length of each piece that can be fetched again, the oldest first.
    droppable: VecDeque<(ObjectId, u64, usize)>,
}

impl Objects {
    pub fn new(http: Arc<dyn Http>) -> Self {
        Self { http, all: Vec::new(), announced: Vec::new(), droppable: VecDeque::new() }
    }

    pub fn add(&mut self, url: String, size: Option<u64>) -> ObjectId {
        self.all.push(Object { url, size, ..Object::default() });
        self.all.len() - 1
    }

    pub fn size(&self, id: ObjectId) -> Option<u64> {
        self.all[id].size
    }

    pub fn announce(&mut self, id: ObjectId, range: Range<u64>) {
        self.announced.extend(self.all[id].missing(range).map(|range| (id, range)));
    }

    /// If the byte at `offset` is not at hand, `ahead` bytes are fetched from there on.
    pub fn read(
        &mut self,
        id: ObjectId,
        offset: u64,
        ahead: u64,
        buffer: &mut [u8],
    ) -> Result<usize, Failure> {
        let lacks = |own: &Self| own.all[id].missing(offset..offset.saturating_add(1)).is_some();
        // A host may send only the start of an announced range. The next round asks for the rest.
        while lacks(self) && self.all[id].failure.is_none() {
            let is_announced = |(own, range): &(_, Range<_>)| *own == id && range.contains(&offset);
            if !self.announced.iter().any(is_announced) {
                self.announce(id, offset..offset.saturating_add(ahead.max(1)));
            }
            self.fetch_announced();
        }
        if lacks(self)
            && let Some(failure) = self.all[id].failure.take()
        {
            return Err(failure);
        }
        Ok(self.all[id].at(offset).read(buffer).unwrap_or(0))
    }

    fn fetch_announced(&mut self) {
        let mut kept: usize = self.droppable.iter().map(|piece| piece.2).sum();
        while kept > BYTES_KEPT
            && let Some((id, start, len)) = self.droppable.pop_front()
        {
            if !self.all[id].ignores_ranges {
                self.all[id].pieces.remove(&start);
            }
            kept -= len;
        }
        let mut wanted = std::mem::take(&mut self.announced);
        for (id, range) in &mut wanted {
            self.all[*id].failure = None;
            if self.all[*id].ignores_ranges {
                *range = 0..u64::MAX;
            }
        }
        let wanted = joined(wanted);
        let requests =
            Vec::from_iter(wanted.iter().map(|(id, range)| self.all[*id].request(range)));
        for ((id, range), outcome) in wanted.into_iter().zip(transfer(&*self.http, &requests)) {
            if let Err(failure) = self.keep(id, range, outcome) {
                self.all[id].failure = Some(failure);
            }
        }
    }

    fn keep(
        &mut self,
        id: ObjectId,
        range: Range<u64>,
        outcome: Result<Response, Failure>,
    ) -> Result<(), Failure> {
        let object = &mut self.all[id];
        // A range of a file that is stored compressed can't be unpacked, or comes in another length.
        let may_be_packed = match &outcome {
            Ok(response) => response.status == 206 && stated_range(response).is_none(),
            Err(failure) => failure.cause == Cause::BrokeOff && object.pieces.is_empty(),
        };
        let (range, response) = if may_be_packed && !object.ignores_ranges {
            object.ignores_ranges = true;
            let whole = transfer(&*self.http, &[object.request(&(0..u64::MAX))]).remove(0);
            (0..u64::MAX, whole.inspect_err(|_| object.ignores_ranges = false)?)
        } else {
            (range, outcome?)
        };
        let (start, len) = (object.take_in(&range, &response)?, response.body.len());
        if response.status != 416 && object.at(start).len() < len {
            object.pieces.insert(start, response.body);
            self.droppable.extend((!object.ignores_ranges).then_some((id, start, len)));
        }
        // Without a stated size, a short answer is either the file's end or the host's limit.
        let end = start + len as u64;
        if response.status == 206 && object.size.is_none() && end < range.end {
            let next = end..end + 1;
            let answer = transfer(&*self.http, &[object.request(&next)]).remove(0)?;
            object.take_in(&next, &answer)?;
        }
        Ok(())
    }
}

impl Object {
    /// The bytes from `offset` on that one piece has.
    fn at(&self, offset: u64) -> &[u8] {
        let pieces = self.pieces.range(..=offset).rev().take(2);
        let rests =
            pieces.filter_map(|(start, bytes)| bytes.get((offset - start).try_into().ok()?..));
        rests.max_by_key(|rest| rest.len()).unwrap_or_default()
    }

    /// What is left of `range` without the start that is at hand.
    fn missing(&self, mut range: Range<u64>) -> Option<Range<u64>> {
        range.end = range.end.min(self.size.unwrap_or(u64::MAX));
        while !range.is_empty() {
            match self.at(range.start).len() {
                0 => return Some(range),
                len => range.start += len as u64,
            }
        }
        None
    }

    fn request(&self, range: &Range<u64>) -> Request {
        Request {
            url: self.url.clone(),
            range: (!self.ignores_ranges).then(|| range.clone()),
            most_bytes: if range.end <= HEAD { HEAD } else { LARGEST_DOWNLOAD },
        }
    }

    /// Learns what the response to `range` says of the file. Returns where its body starts.
    fn take_in(&mut self, range: &Range<u64>, response: &Response) -> Result<u64, Failure> {
        let other = |message| Failure::new(Cause::Other, message);
        let len = response.body.len() as u64;
        let (start, size) = match (response.status, stated_range(response)) {
            // The file ends before the range.
            (416, _) => return self.learn_size(range.start).map(|()| 0),
            (206, Some((start, total))) if start == range.start && len > 0 => (start, total),
            (206, _) => return Err(other("the server sent other bytes than were asked for.")),
            _ if len > LARGEST_DOWNLOAD => {
                return Err(other(
                    "it would have to be downloaded whole, and is larger than 2 GiB. Put it on a \
                     host that serves byte ranges, or download it and open the copy.",
                ));
            }
            _ => {
                self.ignores_ranges = true;
                (0, (range.end > HEAD || len <= HEAD).then_some(len))
            }
        };
        size.into_iter().try_for_each(|size| self.learn_size(size))?;
        // A host that compresses on the way gives the whole file another ETag than its ranges.
        let tag = response.header("etag").filter(|_| response.status == 206);
        for (known, seen) in self.versions.iter_mut().zip([tag, response.header("last-modified")]) {
            if seen.is_some_and(|seen| known.get_or_insert_with(|| seen.to_owned()) != seen) {
                return Err(changed());
            }
        }
        Ok(start)
    }

    fn learn_size(&mut self, size: u64) -> Result<(), Failure> {
        if *self.size.get_or_insert(size) == size { Ok(()) } else { Err(changed()) }
    }
}

fn changed() -> Failure {
    let message = "it changed on the server while it was being read, or doesn't match its \
                   manifest. Try again once it is complete.";
    Failure::new(Cause::Other, message)
}

/// The start and the file's size in `Content-Range: bytes 0-9/10`, if the body is that range as it
/// is stored.
fn stated_range(response: &Response) -> Option<(u64, Option<u64>)> {
    let (range, total) = response.header("content-range")?.rsplit(' ').next()?.split_once('/')?;
    let (first, last) = range.split_once('-')?;
    let (first, last) = (first.parse::<u64>().ok()?, last.parse::<u64>().ok()?);
    let is_plain = response.header("content-encoding").is_none_or(|own| own == "identity");
    let has_length = last.checked_sub(first)?.checked_add(1)? == response.body.len() as u64;
    (is_plain && has_length).then_some((first, total.parse().ok()))
}

/// Ranges that cover the same bytes, and the small gaps between them.
fn joined(mut ranges: Vec<(ObjectId, Range<u64>)>) -> Vec<(ObjectId, Range<u64>)> {
    ranges.order_by_key(|(id, range)| (*id, range.start, std::cmp::Reverse(range.end)));
    ranges.dedup_by(|(id, next), (last_id, last)| {
        let is_near = next.start.saturating_sub(last.end) <= LARGEST_GAP
            && next.end.saturating_sub(last.start) <= LARGEST_JOINED;
        let is_joined = id == last_id && (next.end <= last.end || is_near);
        if is_joined {
            last.end = last.end.max(next.end);
        }
        is_joined
    });
    ranges
}
