"""Rewriting a graph to its normal form, beside Maude and MLIR's PDL"""
from measure import Bench, print_table, times
from peers import BASE_RULES, PADS, time_maude, time_pdl, time_rewrite, workload

MAUDE_MAX_PAD = 1_000  # beyond this Maude 3.2 takes minutes to load the rules, or crashes


def rows(bench: Bench, nodes: int, pad: int):
    work, label = workload(bench, nodes), [nodes, BASE_RULES + pad]
    ours = time_rewrite(bench, work, pad)
    yield [*label, "rewrite", ours.load_ms, None, ours.ns_per_node, None, ours.seconds, None, ours.mib, None]
    peers = {"Maude": time_maude(work, pad)} if pad <= MAUDE_MAX_PAD else {}
    peers["PDL"] = time_pdl(bench, work, pad)
    for name, peer in peers.items():
        yield [None, None, name, peer.load_ms, peer.load_ms and times(peer.load_ms, ours.load_ms),
               peer.ns_per_node, times(peer.ns_per_node, ours.ns_per_node),
               peer.seconds, times(peer.seconds, ours.seconds), peer.mib, times(peer.mib, ours.mib)]


def run(bench: Bench) -> None:
    print_table(["nodes", "rules", "engine", "load, ms", "", "ns/node", "", "process, s", "", "peak, MiB", ""],
                (row for nodes in bench.sizes for pad in PADS for row in rows(bench, nodes, pad)))
