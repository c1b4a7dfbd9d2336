//! Lays out the blocks of a widened step.
//!
//! Where all lanes are together, branches stay as they are. Elsewhere each block has a mask of the
//! lanes that wait for it, and the wave goes through the blocks in order, skipping those with none.

use super::Widener;
use super::values::{has_vector, widened};
use crate::llvm::Opcode::*;
use crate::llvm::Predicate::*;
use crate::llvm::{Block, Value};
use std::collections::HashMap;

/// What the new function has for an old block.
struct Station {
    /// Goes to `body` if any lanes wait for it. Where all lanes are together, it is the body.
    gate: Block,
    body: Block,
    /// The local variable with the lanes that wait, unless all lanes are together.
    waiting: Option<Value>,
    /// The old block whose gate comes next if lanes are apart.
    next: usize,
}

struct Route {
    /// The last stands for the end.
    stations: Vec<Station>,
    /// The local variable in which each phi's next value is gathered.
    arrivals: HashMap<Value, Value>,
}

impl Widener<'_> {
    /// `None` if some value cannot be a vector.
    pub(super) fn write(mut self) -> Option<()> {
        let (route, context) = (self.route()?, self.module.context);
        self.builder().jump(route.stations[0].gate);
        // For each block: the end of its own code, and the way round it.
        let mut ends = Vec::new();
        for (number, block) in self.cfg.blocks.iter().enumerate() {
            let station = &route.stations[number];
            (self.number, self.source) = (number, block.first_after_phis());
            let bypass = self.enter(&route, station);
            let (phis, mut rest): (Vec<_>, Vec<_>) =
                (block.instructions().into_iter()).partition(|it| it.is(LLVMPHI));
            for phi in phis {
                let (arrival, builder) = (route.arrivals[&phi], self.builder());
                self.values
                    .insert(phi, builder.load(arrival.allocated_type(), arrival));
                builder.store(arrival.allocated_type().poison(), arrival);
            }
            let terminator = rest.pop()?;
            self.write_runs(&rest)?;
            self.source = terminator;
            let end = self.at;
            self.leave(&route)?;
            ends.push((end, bypass));
        }
        let end = route.stations.last()?.gate;
        context.builder().at_end(end).leave(self.function);

        for (value, home) in &self.homes {
            let (end, bypass) = ends[self.cfg.number(value.block())?];
            let before_end = |block: Block| context.builder().before(block.terminator());
            before_end(end).store(self.values[value], *home);
            // Otherwise an earlier trip's value would be kept all round the loop.
            bypass.map(|block| before_end(block).store(home.allocated_type().poison(), *home));
        }
        Some(())
    }

    fn route(&self) -> Option<Route> {
        let (count, word) = (self.cfg.blocks.len(), self.module.context.int(32));
        let exits = (0..=count).map(|block| self.variation.divergence.whole_again_at(block));
        let exits = Vec::from_iter(exits);
        let variable = |value: Value| {
            let variable = self.local(value.ty());
            self.builder().store(value, variable);
            variable
        };
        let station = |(number, exit): (usize, &Option<usize>)| {
            let gate = self.block();
            let later = (number + 1..count).find(|block| exits[*block] == *exit);
            Station {
                gate,
                body: exit.map_or(gate, |_| self.block()),
                waiting: exit.map(|_| variable(word.zero())),
                next: later.or(*exit).unwrap_or(count),
            }
        };
        let stations = exits.iter().enumerate().map(station).collect();
        let instructions = self.cfg.blocks.iter().flat_map(|it| it.instructions());
        let arrival = |phi: Value| {
            let ty = match self.variation.pattern(phi) {
                Some(_) => phi.ty(),
                None => has_vector(phi.ty()).then(|| widened(phi.ty()))?,
            };
            Some((phi, variable(ty.poison())))
        };
        let arrivals = instructions.filter(|it| it.is(LLVMPHI)).map(arrival);
        Some(Route {
            stations,
            arrivals: arrivals.collect::<Option<_>>()?,
        })
    }

    /// Returns the way round the block, if it has one.
    fn enter(&mut self, route: &Route, station: &Station) -> Option<Block> {
        let word = self.module.context.int(32);
        (self.at, self.mask) = (station.gate, word.all_ones());
        let (waiting, bypass) = (station.waiting?, self.block());
        let lanes = self.builder().load(word, waiting);
        self.builder().branch(self.any(lanes), station.body, bypass);
        self.at = bypass;
        self.builder().jump(route.stations[station.next].gate);
        self.at = station.body;
        self.mask = self.builder().load(word, waiting);
        self.builder().store(word.zero(), waiting);
        Some(bypass)
    }

    fn any(&self, lanes: Value) -> Value {
        self.builder().compare(LLVMIntNE, lanes, self.word(0))
    }

    fn leave(&mut self, route: &Route) -> Option<()> {
        let (here, station) = (self.number, &route.stations[self.number]);
        let condition = self.cfg.blocks[here].condition();
        let successors = self.cfg.blocks[here].successors().into_iter();
        let targets: Vec<usize> = successors
            .map(|it| self.cfg.number(it))
            .collect::<Option<_>>()?;
        if station.waiting.is_none() && !self.variation.divergence.parts[here] {
            return self.leave_together(route, condition, &targets);
        }
        let masks = match condition {
            Some(condition) => {
                let (lanes, builder) = (self.lanes_where(condition)?, self.builder());
                let taken = builder.binary(LLVMAnd, self.mask, lanes);
                vec![taken, builder.binary(LLVMXor, self.mask, taken)]
            }
            None => vec![self.mask],
        };
        let mut edges = Vec::from_iter(targets.iter().copied().zip(masks));
        // The way back to a loop's head comes last, since it is taken at once.
        edges.sort_by_key(|(target, _)| *target <= here);
        for (target, lanes) in edges {
            let [edge, rest] = [self.block(), self.block()];
            match condition {
                Some(_) => self.builder().branch(self.any(lanes), edge, rest),
                None => self.builder().jump(edge),
            }
            self.at = edge;
            self.send(route, target, lanes)?;
            let head = (target <= here).then(|| route.stations[target].body);
            self.builder().jump(head.unwrap_or(rest));
            self.at = rest;
        }
        let first = targets
            .into_iter()
            .min()
            .filter(|_| station.waiting.is_none());
        let next = &route.stations[first.unwrap_or(station.next)];
        self.builder().jump(next.gate);
        Some(())
    }

    fn leave_together(
        &mut self,
        route: &Route,
        condition: Option<Value>,
        targets: &[usize],
    ) -> Option<()> {
        let edges = Vec::from_iter(targets.iter().map(|_| self.block()));
        match (condition, &edges[..]) {
            (Some(condition), &[yes, no]) => {
                let condition = self.get(condition);
                self.builder().branch(condition, yes, no);
            }
            (_, &[edge]) => self.builder().jump(edge),
            _ => self.builder().leave(self.function),
        }
        for (edge, target) in edges.into_iter().zip(targets) {
            self.at = edge;
            self.send(route, *target, self.mask)?;
            self.builder().jump(route.stations[*target].gate);
        }
        Some(())
    }

    /// Makes some lanes, which are not none, wait for a block with the values that its phis take.
    fn send(&mut self, route: &Route, target: usize, lanes: Value) -> Option<()> {
        let (from, instructions) = (
            self.cfg.blocks[self.number],
            self.cfg.blocks[target].instructions(),
        );
        for phi in instructions.into_iter().filter(|it| it.is(LLVMPHI)) {
            let (input, _) = phi.incoming().into_iter().find(|edge| edge.1 == from)?;
            let arrival = route.arrivals[&phi];
            let mut value = match self.variation.pattern(phi) {
                Some(_) => self.get(input),
                None => self.vector(input)?,
            };
            if self.variation.divergence.joins[target] {
                let earlier = self.builder().load(value.ty(), arrival);
                value = self.blend(lanes, value, earlier);
            }
            self.builder().store(value, arrival);
        }
        if let Some(waiting) = route.stations[target].waiting {
            let builder = self.builder();
            let earlier = builder.load(lanes.ty(), waiting);
            builder.store(builder.binary(LLVMOr, earlier, lanes), waiting);
        }
        Some(())
    }
}
