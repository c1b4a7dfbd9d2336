//! A snapshot of a function's control-flow graph, with its loops and dominators.

use super::{Block, Opcode, Value};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Blocks are numbered so that every edge goes forward but those that close a loop, and each
/// loop's blocks are consecutive. Unreachable blocks are left out.
pub(crate) struct Cfg {
    pub blocks: Vec<Block>,
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// Each starts at its head. Outer loops come before those inside them.
    pub loops: Vec<Range<usize>>,
    numbers: HashMap<Block, usize>,
}

impl Cfg {
    pub fn new(function: Value) -> Self {
        Self::putting_off(function, &HashSet::new())
    }

    /// Where either arm of a branch could come first, one that starts in `late` comes second.
    pub fn putting_off(function: Value, late: &HashSet<Block>) -> Self {
        let listed = function.blocks();
        let mut edges = edges_of(&listed, &numbered(&listed));
        if !late.is_empty() {
            (edges.iter_mut()).for_each(|it| it.sort_by_key(|to| late.contains(&listed[*to])));
        }
        let (order, loops) = loop_order(&edges);
        let blocks: Vec<_> = order.into_iter().map(|index| listed[index]).collect();
        let numbers = numbered(&blocks);
        let successors = edges_of(&blocks, &numbers);
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|to| predecessors[*to].push(from));
        }
        Self {
            blocks,
            successors,
            predecessors,
            loops,
            numbers,
        }
    }

    /// `None` for an unreachable block.
    pub fn number(&self, block: Block) -> Option<usize> {
        self.numbers.get(&block).copied()
    }

    /// The instructions of a loop that depend on the phis at its head, and so may change on each trip.
    pub fn changing_in(&self, body: &Range<usize>) -> HashSet<Value> {
        let is_inside = |it: Value| self.number(it.block()).is_some_and(|at| body.contains(&at));
        let mut pending = self.blocks[body.start].instructions();
        pending.retain(|it| it.is(Opcode::LLVMPHI));
        let mut changing = HashSet::new();
        while let Some(value) = pending.pop() {
            if is_inside(value) && changing.insert(value) {
                pending.extend(value.users());
            }
        }
        changing
    }

    /// Whether no way leads from a block to a return.
    pub fn only_fails(&self, block: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; self.blocks.len()], vec![block]);
        while let Some(block) = pending.pop() {
            if self.blocks[block].terminator().is(super::Opcode::LLVMRet) {
                return false;
            } else if !std::mem::replace(&mut seen[block], true) {
                pending.extend(&self.successors[block]);
            }
        }
        true
    }

    /// Each block's immediate dominator. The entry is its own.
    pub fn dominators(&self) -> Vec<usize> {
        immediate_dominators(&self.predecessors)
    }

    /// For each block, the first one that every way from it to a return goes through.
    pub fn post_dominators(&self) -> Vec<Option<usize>> {
        // These are the dominators of the reversed graph, in which node 0 follows every return.
        let shifted = |blocks: &Vec<usize>| blocks.iter().map(|block| block + 1).collect();
        let returns = (0..self.blocks.len())
            .filter(|block| self.successors[*block].is_empty())
            .collect();
        let reversed: Vec<Vec<usize>> = [&returns]
            .into_iter()
            .chain(&self.predecessors)
            .map(shifted)
            .collect();
        let (order, _) = loop_order(&reversed);
        let position: HashMap<usize, usize> = order.iter().copied().zip(0..).collect();
        let mut predecessors = vec![Vec::new(); order.len()];
        for (from, node) in order.iter().enumerate() {
            reversed[*node]
                .iter()
                .for_each(|to| predecessors[position[to]].push(from));
        }
        let dominators = immediate_dominators(&predecessors);
        let of_block =
            |block: usize| order[dominators[*position.get(&(block + 1))?]].checked_sub(1);
        (0..self.blocks.len()).map(of_block).collect()
    }
}

fn numbered(blocks: &[Block]) -> HashMap<Block, usize> {
    blocks.iter().copied().zip(0..).collect()
}

fn edges_of(blocks: &[Block], numbers: &HashMap<Block, usize>) -> Vec<Vec<usize>> {
    let targets = |block: &Block| block.successors().iter().map(|to| numbers[to]).collect();
    blocks.iter().map(targets).collect()
}

/// Orders the nodes that node 0 reaches. A strongly connected component is a loop: its head comes
/// first, then the components of what remains without the edges to that head.
fn loop_order(edges: &[Vec<usize>]) -> (Vec<usize>, Vec<Range<usize>>) {
    fn place(
        edges: &[Vec<usize>],
        nodes: &[usize],
        order: &mut Vec<usize>,
        loops: &mut Vec<Range<usize>>,
    ) {
        for component in components(edges, nodes) {
            let (head, start, index) = (component[0], order.len(), loops.len());
            if component.len() == 1 && !edges[head].contains(&head) {
                order.push(head);
                continue;
            }
            loops.push(start..start);
            order.push(head);
            if component.len() > 1 {
                place(edges, &component, order, loops);
            }
            loops[index].end = order.len();
        }
    }
    let (mut order, mut loops) = (vec![0], Vec::new());
    place(
        edges,
        &(0..edges.len()).collect::<Vec<_>>(),
        &mut order,
        &mut loops,
    );
    (order, loops)
}

/// The strongly connected components that `nodes[0]` leads to within the other `nodes`, in
/// topological order. Each starts with the node by which it was entered. This is Tarjan's method.
fn components(edges: &[Vec<usize>], nodes: &[usize]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX - 1;
    const FINISHED: usize = usize::MAX;
    // While a node is on `open`: the lowest position there that it is known to reach.
    let mut low: HashMap<usize, usize> = nodes[1..].iter().map(|node| (*node, UNSEEN)).collect();
    let (mut open, mut found) = (Vec::new(), Vec::new());
    // A node, its position on `open`, and how many of its edges are left.
    let mut path = vec![(nodes[0], FINISHED, edges[nodes[0]].len())];
    while let Some((node, position, left)) = path.pop() {
        let reached = if left > 0 {
            path.push((node, position, left - 1));
            let next = edges[node][left - 1];
            if low.get(&next) == Some(&UNSEEN) {
                low.insert(next, open.len());
                path.push((next, open.len(), edges[next].len()));
                open.push(next);
                continue;
            }
            next
        } else {
            if low.get(&node) == Some(&position) {
                let component = open.split_off(position);
                low.extend(component.iter().map(|member| (*member, FINISHED)));
                found.push(component);
            }
            node
        };
        let reached = low.get(&reached).copied().unwrap_or(FINISHED);
        if let Some(own) = path.last().and_then(|(parent, ..)| low.get_mut(parent)) {
            *own = reached.min(*own);
        }
    }
    found.reverse();
    found
}

/// The iterative method of Cooper, Harvey and Kennedy. Dominators precede what they dominate.
fn immediate_dominators(predecessors: &[Vec<usize>]) -> Vec<usize> {
    let mut dominators: Vec<Option<usize>> = vec![None; predecessors.len()];
    dominators[0] = Some(0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for node in 1..predecessors.len() {
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    (a, b) = (dominators[a.max(b)].unwrap_or(0), a.min(b));
                }
                a
            };
            let known = predecessors[node]
                .iter()
                .copied()
                .filter(|p| dominators[*p].is_some());
            let dominator = known.reduce(common);
            changed |= std::mem::replace(&mut dominators[node], dominator) != dominator;
        }
    }
    dominators
        .into_iter()
        .map(|dominator| dominator.unwrap_or(0))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    /// Graphs whose node 0 has no predecessor, as in LLVM. Many are irreducible.
    fn graphs() -> impl Strategy<Value = Vec<Vec<usize>>> {
        (2usize..12).prop_flat_map(|n| prop::collection::vec(prop::collection::vec(1..n, 0..3), n))
    }

    fn reached(edges: &[Vec<usize>], without: Option<usize>) -> Vec<bool> {
        let (mut seen, mut pending) = (vec![false; edges.len()], vec![0]);
        while let Some(node) = pending.pop() {
            if Some(node) != without && !std::mem::replace(&mut seen[node], true) {
                pending.extend(&edges[node]);
            }
        }
        seen
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn only_edges_to_a_loop_head_from_inside_go_back(edges in graphs()) {
            let (order, loops) = loop_order(&edges);
            let position = |node| order.iter().position(|n| *n == node);
            prop_assert_eq!(order.len(), reached(&edges, None).iter().filter(|r| **r).count());
            for (from, node) in order.iter().enumerate() {
                for to in edges[*node].iter().map(|to| position(*to).unwrap()) {
                    prop_assert!(to > from || loops.iter().any(|l| l.start == to && l.contains(&from)));
                }
            }
        }

        #[test]
        fn dominators_are_the_nodes_that_cut_a_node_off(edges in graphs()) {
            let (order, _) = loop_order(&edges);
            let leads_to = |to| (0..order.len()).filter(|from| edges[order[*from]].contains(to)).collect();
            let dominators = immediate_dominators(&order.iter().map(leads_to).collect::<Vec<_>>());
            for node in 1..order.len() {
                let cuts = |other: &usize| *other != node && !reached(&edges, Some(order[*other]))[order[node]];
                prop_assert_eq!(Some(dominators[node]), (0..order.len()).rfind(cuts));
            }
        }
    }
}
