use std::iter::zip;

use serde::{Deserialize, Serialize};

use super::LinearOracle;
use crate::{Domain, Error, Result, check};

const SIZE_LIMIT: usize = 10_000_000;

/// The paths from the first node of a directed acyclic graph to the last.
///
/// A path is a vector with a coordinate for each edge, 1 if the edge is used and 0 if not. Minimising a
/// linear cost finds a shortest path, in time linear in the size of the graph; costs may be negative.
/// There may be at most ten million nodes and as many edges.
///
/// ```
/// use bco_core::{LinearOracle, set::DagPaths};
///
/// let mut paths = DagPaths::new(3, [(0, 1), (1, 2), (0, 2)])?;
/// let mut path = [0.0; 3];
/// paths.minimise_linear(&[1.0, 1.0, 3.0], &mut path);
/// assert_eq!(path, [1.0, 1.0, 0.0]);
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Graph", into = "Graph")]
pub struct DagPaths {
    graph: Graph,
    /// The edges from which the last node can be reached, each after all that can follow it.
    backwards: Vec<usize>,
    /// For each node, the first edge and the cost of its best way to the last node.
    best: Vec<(Option<usize>, f64)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Graph {
    nodes: usize,
    edges: Vec<(usize, usize)>,
}

impl DagPaths {
    /// The paths from node 0 to node `nodes − 1` along `edges`, each a pair `(from, to)`, in any order.
    pub fn new(nodes: usize, edges: impl Into<Vec<(usize, usize)>>) -> Result<Self> {
        Graph { nodes, edges: edges.into() }.try_into()
    }

    /// The paths across a grid of `rows` by `columns` nodes that only go right or down.
    pub fn grid(rows: usize, columns: usize) -> Result<Self> {
        let nodes = check_nodes(rows.saturating_mul(columns))?;
        let right =
            (0..nodes).filter(|node| (node + 1) % columns != 0).map(|node| (node, node + 1));
        let down = (columns..nodes).map(|node| (node - columns, node));
        Self::new(nodes, right.chain(down).collect::<Vec<_>>())
    }

    /// The dimension of the paths' affine hull: one for each way into a node beyond its first.
    pub fn free_dimension(&self) -> usize {
        let mut is_reached = vec![false; self.graph.nodes];
        is_reached[0] = true;
        let edges = self.backwards.iter().rev().map(|&edge| self.graph.edges[edge]);
        edges
            .filter(|&(from, to)| is_reached[from] && std::mem::replace(&mut is_reached[to], true))
            .count()
    }

    /// The edges, in the order of a path's coordinates.
    pub fn edges(&self) -> &[(usize, usize)] {
        &self.graph.edges
    }
}

fn check_nodes(nodes: usize) -> Result<usize> {
    check::count("the number of nodes", nodes, 2, SIZE_LIMIT)
}

impl TryFrom<Graph> for DagPaths {
    type Error = Error;

    fn try_from(graph: Graph) -> Result<Self> {
        let (nodes, edges) = (check_nodes(graph.nodes)?, &graph.edges);
        check::count("the number of edges", edges.len(), 1, SIZE_LIMIT)?;
        let (mut arriving, mut unplaced_exits) = (vec![Vec::new(); nodes], vec![0_usize; nodes]);
        for (edge, &(from, to)) in edges.iter().enumerate() {
            check::count("each end of an edge", from.max(to), 0, nodes - 1)?;
            arriving[to].push(edge);
            unplaced_exits[from] += 1;
        }

        let mut ready: Vec<usize> = (0..nodes).filter(|&node| unplaced_exits[node] == 0).collect();
        let (mut leads_to_last, mut backwards) = (vec![false; nodes], Vec::new());
        leads_to_last[nodes - 1] = true;
        while let Some(node) = ready.pop() {
            for &edge in &arriving[node] {
                let from = edges[edge].0;
                if leads_to_last[node] {
                    leads_to_last[from] = true;
                    backwards.push(edge);
                }
                unplaced_exits[from] -= 1;
                if unplaced_exits[from] == 0 {
                    ready.push(from);
                }
            }
        }
        if let Some(node) = unplaced_exits.iter().position(|&exits| exits > 0) {
            return Err(Error::refused(format!("the graph has a cycle, reached from node {node}")));
        }
        if !leads_to_last[0] {
            return Err(Error::refused(format!("no path leads from node 0 to node {}", nodes - 1)));
        }
        Ok(Self { graph, backwards, best: vec![(None, 0.0); nodes] })
    }
}

impl From<DagPaths> for Graph {
    fn from(paths: DagPaths) -> Self {
        paths.graph
    }
}

impl LinearOracle for DagPaths {
    fn dimension(&self) -> usize {
        self.graph.edges.len()
    }

    fn minimise_linear(&mut self, cost: &[f64], out: &mut [f64]) {
        self.best.fill((None, 0.0));
        for &edge in &self.backwards {
            let (from, to) = self.graph.edges[edge];
            let total = cost[edge] + self.best[to].1;
            if self.best[from].0.is_none() || total < self.best[from].1 {
                self.best[from] = (Some(edge), total);
            }
        }
        out.fill(0.0);
        let mut node = 0;
        while let Some(edge) = self.best[node].0 {
            out[edge] = 1.0;
            node = self.graph.edges[edge].1;
        }
    }
}

impl Domain for DagPaths {
    type Decision = [f64];

    /// Without cycles, a whole unit of flow from the first node to the last is a path.
    fn contains(&mut self, path: &[f64]) -> bool {
        let mut surplus = vec![0.0; self.graph.nodes];
        (surplus[0], surplus[self.graph.nodes - 1]) = (1.0, -1.0);
        for (&(from, to), flow) in zip(self.edges(), path) {
            surplus[from] -= flow;
            surplus[to] += flow;
        }
        path.len() == self.dimension()
            && path.iter().all(|&flow| flow == 0.0 || flow == 1.0)
            && surplus.iter().all(|&left| left == 0.0)
    }
}
