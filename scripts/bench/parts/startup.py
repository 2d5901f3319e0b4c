"""Starting, loading the ARM rules and compiling one line"""
import measure
from measure import Bench, median_run, print_table, times

EXPRESSION = "(add $a (shl $b 2))"
IR = """target triple = "armv7-unknown-linux-gnueabihf"
define i32 @f(i32 %a, i32 %b) { %s = shl i32 %b, 2  %r = add i32 %a, %s  ret i32 %r }
"""


def run(bench: Bench) -> None:
    source = bench.work / "line.ll"
    source.write_text(IR)
    commands = [(bench.rewrite, "--rules", "arm", "-e", EXPRESSION), ("llc-19", "-O2", source, "-o", "-")]
    # The two take turns, so that a drift in the machine's speed touches both.
    rounds = [[measure.run(*command, memory=False) for command in commands] for _ in range(10 * bench.runs)]
    ours, llc = (median_run(samples).seconds * 1e3 for samples in zip(*rounds))
    print_table(["rewrite, ms", "llc -O2, ms", "faster"], [[ours, llc, times(llc, ours)]])
