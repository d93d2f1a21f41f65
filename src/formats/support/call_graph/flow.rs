//! One metric of a call graph as a flow with no cycles: what enters a function is what it spends
//! itself and passes on.
//!
//! Cost that goes round a cycle is counted in each of its calls again. Taking the least of them off
//! all of them changes no function's balance, and ends the cycle. That call stays, and leads to a
//! copy of its callee that has a part of the callee's own cost, and makes no calls.

use crate::profile::{NOISE, ScopeId, without_residue};

/// A function, a line in it, and the function that it calls there, or `None` for its own cost.
pub type CostSite = (usize, Option<ScopeId>, Option<usize>);

#[derive(Clone, Copy)]
pub struct Call {
    pub line: Option<ScopeId>,
    /// A position among the vertices.
    pub callee: usize,
    pub amount: f64,
}

#[derive(Clone, Default)]
pub struct Vertex {
    pub function: usize,
    /// The own cost of each line.
    pub own: Vec<(Option<ScopeId>, f64)>,
    pub calls: Vec<Call>,
    /// What it spends beyond what calls bring it.
    pub uncalled: f64,
}

pub struct Flow {
    /// The functions come first, each at its own position, and then the copies.
    pub vertices: Vec<Vertex>,
    /// The vertices, each after all that it calls.
    pub order: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    /// The vertex is at this depth of the current path.
    Open(usize),
    Done,
}

impl Vertex {
    pub fn own_cost(&self) -> f64 {
        self.own.iter().map(|line| line.1).sum()
    }

    /// Moves `amount` of the own cost to a new vertex.
    fn split_off(&mut self, mut amount: f64) -> Self {
        let mut own = Vec::new();
        while let Some((line, cost)) = self.own.pop_if(|_| amount > 0.0) {
            own.push((line, cost.min(amount)));
            self.own.extend((cost > amount).then_some((line, cost - amount)));
            amount -= cost;
        }
        Self { function: self.function, own, ..Self::default() }
    }
}

impl Flow {
    /// All values must be positive. `components` has each function's strongly connected component.
    pub fn new(values: impl Iterator<Item = (CostSite, f64)>, components: &[usize]) -> Self {
        let vertex = |function| Vertex { function, ..Vertex::default() };
        let mut vertices = Vec::from_iter((0..components.len()).map(vertex));
        // For each component, what it spends and passes on, less what enters it.
        let mut surplus = vec![0.0; components.len()];
        for ((function, line, callee), amount) in values {
            surplus[components[function]] += amount;
            match callee {
                None => vertices[function].own.push((line, amount)),
                Some(callee) => {
                    surplus[components[callee]] -= amount;
                    vertices[function].calls.push(Call { line, callee, amount });
                }
            }
        }
        let mut flow = Self { vertices, order: Vec::new() };
        flow.cancel_cycles();
        flow.balance(components, &surplus);
        flow
    }

    fn cancel_cycles(&mut self) {
        let count = self.vertices.len();
        let (mut visits, mut next_call) = (vec![Visit::New; count], vec![0; count]);
        let mut entering = vec![0.0; count];
        self.vertices
            .iter()
            .flat_map(|own| &own.calls)
            .for_each(|call| entering[call.callee] += call.amount);
        let mut own_costs = Vec::from_iter(self.vertices.iter().map(Vertex::own_cost));
        let own_shares =
            Vec::from_iter(own_costs.iter().zip(entering).map(|(own, all)| (own / all).min(1.0)));
        let (mut starts, mut path) = (Vec::from_iter((0..count).rev()), Vec::new());
        while let Some(vertex) = path.last().copied().or_else(|| starts.pop()) {
            match visits[vertex] {
                Visit::Done => continue,
                Visit::New => {
                    visits[vertex] = Visit::Open(path.len());
                    path.push(vertex);
                }
                Visit::Open(_) => {}
            }
            let Some(&Call { callee, .. }) = self.vertices[vertex].calls.get(next_call[vertex])
            else {
                visits[vertex] = Visit::Done;
                self.order.extend(path.pop());
                continue;
            };
            match visits.get(callee).copied().unwrap_or(Visit::Done) {
                Visit::Done => next_call[vertex] += 1,
                Visit::New => {
                    visits[callee] = Visit::Open(path.len());
                    path.push(callee);
                }
                Visit::Open(depth) => {
                    let call_of = |own: usize| self.vertices[own].calls[next_call[own]];
                    let amount = |&depth: &usize| call_of(path[depth]).amount;
                    let least =
                        (depth..path.len()).rev().min_by(|a, b| amount(a).total_cmp(&amount(b)));
                    let least = least.unwrap_or(depth);
                    let Call { callee, amount, .. } = call_of(path[least]);
                    let kept = (amount * own_shares[callee]).floor().min(own_costs[callee]);
                    for &own in &path[depth..] {
                        self.vertices[own].calls[next_call[own]].amount -= amount - kept;
                    }
                    own_costs[callee] -= kept;
                    let copy = self.vertices[callee].split_off(kept);
                    self.vertices[path[least]].calls[next_call[path[least]]].callee =
                        self.vertices.len();
                    self.order.push(self.vertices.len());
                    self.vertices.push(copy);
                    path.drain(least + 1..).for_each(|own| visits[own] = Visit::New);
                }
            }
        }
    }

    /// Makes the calls of each function bring what it spends. They can claim more, as when it was
    /// running before measuring began, and within a cycle also less.
    fn balance(&mut self, components: &[usize], surplus: &[f64]) {
        let mut callers = vec![Vec::new(); self.vertices.len()];
        for (caller, vertex) in self.vertices.iter().enumerate() {
            (0..)
                .zip(&vertex.calls)
                .for_each(|(call, own)| callers[own.callee].push((caller, call)));
        }
        for &callee in &self.order {
            let vertex = &self.vertices[callee];
            let component = components[vertex.function];
            let spent =
                vertex.own_cost() + vertex.calls.iter().map(|call| call.amount).sum::<f64>();
            let is_inner = |caller: usize| components[caller] == component;
            let [inner, outer] = [true, false].map(|wanted| {
                let own = callers[callee].iter().filter(|own| is_inner(own.0) == wanted);
                own.map(|&(caller, call): &(usize, usize)| self.vertices[caller].calls[call].amount)
                    .sum::<f64>()
            });
            let (inner_factor, outer_factor) = match inner + outer {
                _ if outer > spent => (0.0, spent / outer),
                claimed if inner > 0.0 && (claimed > spent || surplus[component] <= 0.0) => {
                    ((spent - outer) / inner, 1.0)
                }
                _ => (1.0, 1.0),
            };
            for &(caller, call) in &callers[callee] {
                self.vertices[caller].calls[call].amount *=
                    if is_inner(caller) { inner_factor } else { outer_factor };
            }
            let uncalled = spent - inner * inner_factor - outer * outer_factor;
            self.vertices[callee].uncalled = without_residue(uncalled, spent * NOISE);
        }
    }
}
