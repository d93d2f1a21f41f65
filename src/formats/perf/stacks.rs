//! Turns the frames of a sample into a node of the tree.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::{FrameText, Module, SourceLine};
use crate::formats::handover::{graft, write_nodes};
use crate::formats::index::{Decoded, Decoder, Encoder, read_scopes};
use crate::formats::support::samples::{Position, Samples};
use crate::profile::{Kind, NameId, NodeId, ScopeId};

/// The cache of lines starts anew at this many. Code that is compiled as it runs has no end of them.
const MOST_CACHED: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct Frame {
    address: u64,
    name: NameId,
    /// An inlined frame has no module of its own.
    module: Option<NameId>,
    /// Whether the line has neither a module nor `(inlined)` in its place.
    pub is_bare: bool,
    place: Option<(NameId, u32)>,
}

struct Function {
    /// The file of its first known line.
    file: NameId,
    /// As a real function, and as an inlined one.
    scopes: [Option<ScopeId>; 2],
}

/// Where the outer frames of a stack lead, and what the next frame needs to know of the last of them.
#[derive(Clone, Copy)]
pub struct Callers {
    position: Position,
    module: NameId,
    address: u64,
}

impl Callers {
    const NONE: Self = Self { position: Position::TOP, module: NameId::NONE, address: 0 };
}

#[derive(Default)]
pub struct StackBuilder {
    /// The callers of `frames`, if those are placed already.
    pub callers: Option<Callers>,
    /// The frames of the current sample, the leaf first.
    pub frames: Vec<Frame>,
    /// Most lines of a file repeat an earlier one, and are only looked up.
    by_line: FxHashMap<Box<[u8]>, Frame>,
    /// By name and module.
    functions: FxHashMap<(NameId, NameId), Function>,
    /// The outermost frames of the samples so far.
    outermost: FxHashSet<NameId>,
}

impl Frame {
    pub fn new(
        FrameText { address, symbol, module }: FrameText<'_>,
        samples: &mut Samples,
    ) -> Self {
        let name = match symbol {
            [] => samples.name(format!("{address:#x}").as_bytes()),
            _ => samples.name(symbol),
        };
        let path = match module {
            Module::Path(path) => Some(samples.name(path)),
            Module::Absent => Some(NameId::NONE),
            Module::Inlined => None,
        };
        Self { address, name, module: path, is_bare: module == Module::Absent, place: None }
    }

    pub fn locate(&mut self, line: &SourceLine<'_>, samples: &mut Samples) {
        self.place = line.place.map(|(file, number)| (samples.name(file), number));
        if line.is_inlined {
            (self.module, self.is_bare) = (None, false);
        }
    }
}

impl StackBuilder {
    /// The frame on `line`. `parse` is only asked about a new line.
    pub fn frame_on(
        &mut self,
        line: &[u8],
        parse: impl FnOnce() -> Option<Frame>,
    ) -> Option<Frame> {
        if let Some(&frame) = self.by_line.get(line) {
            return Some(frame);
        }
        let frame = parse()?;
        if self.by_line.len() == MOST_CACHED {
            self.by_line.clear();
        }
        self.by_line.insert(line.into(), frame);
        Some(frame)
    }

    pub fn write(&self, samples: &Samples, out: &mut Encoder) {
        write_nodes(&samples.tree, out);
        out.count(self.outermost.len());
        out.ids(self.outermost.iter().map(|name| name.index() as u32));
    }

    /// Adds the stacks that a helper has written, and returns the id that each of their nodes gets.
    pub fn absorb(
        &mut self,
        part: &mut Decoder<'_>,
        samples: &mut Samples,
    ) -> Decoded<Vec<NodeId>> {
        let (names, scopes) = read_scopes(part, &mut samples.tree.scopes)?;
        let scopes = Vec::from_iter(scopes.into_iter().map(|mut scope| {
            // A function keeps the file of its first line in the whole text, not in the slice.
            if scope.kind.is_function() {
                let new = Function { file: scope.file, scopes: [None; 2] };
                scope.file = self.functions.entry((scope.name, scope.module)).or_insert(new).file;
            }
            samples.tree.scopes.intern(scope)
        }));
        let nodes = graft(part, &scopes, &mut |parent, scope, site| {
            samples.call(Position(parent, site), scope)
        })?;
        let count = part.count()?;
        let outermost = part.ids_below(count, names.len())?;
        self.outermost.extend(outermost.into_iter().map(|name| names[name as usize]));
        Ok(nodes)
    }

    /// Whether the current stack ends where an earlier one did.
    pub fn looks_whole(&self) -> bool {
        self.frames.last().is_some_and(|frame| self.outermost.contains(&frame.name))
    }

    /// The node of the current stack, which is then empty.
    pub fn finish(&mut self, samples: &mut Samples) -> NodeId {
        let leaf = self.place_from(0, samples);
        self.callers = None;
        samples.statement(leaf.position)
    }

    /// Places the frames from `first` on, which then are the callers.
    pub fn place_from(&mut self, first: usize, samples: &mut Samples) -> Callers {
        self.outermost
            .extend(self.frames.last().filter(|_| self.callers.is_none()).map(|frame| frame.name));
        let Callers { mut position, mut module, mut address } =
            self.callers.unwrap_or(Callers::NONE);
        for frame in self.frames.drain(first..).rev() {
            // perf may leave out the function that code is inlined into. The caller is that
            // function only if it has the same address.
            let host = if frame.address == address { module } else { NameId::NONE };
            (module, address) = (frame.module.unwrap_or(host), frame.address);
            let is_inlined = frame.module.is_none() && position.0 != Position::TOP.0;
            let file = frame.place.map_or(NameId::NONE, |place| place.0);
            let Function { file, scopes } = self
                .functions
                .entry((frame.name, module))
                .or_insert(Function { file, scopes: [None; 2] });
            let function = *scopes[usize::from(is_inlined)].get_or_insert_with(|| {
                let kind = if is_inlined { Kind::Inlined } else { Kind::Function };
                samples.scope(kind, [frame.name, *file, module], 0)
            });
            let line = frame
                .place
                .map(|(file, line)| samples.scope(Kind::Line, [NameId::NONE, file, module], line));
            position = Position(samples.call(position, function), line);
        }
        *self.callers.insert(Callers { position, module, address })
    }
}
