"""--cover cheapest against the first match, on ARM"""
import json
from statistics import geometric_mean

import measure
from measure import ROOT, Bench, print_table
from parts.quality import CLANG, PROGRAMS, count_instructions


def run(bench: Bench) -> None:
    plugin, ir, stats = (bench.work / name for name in ("icount.so", "cover.bc", "cover.json"))
    measure.run("cc", "-O2", "-shared", "-fPIC", ROOT / "scripts/icount.c", "-o", plugin)
    rows = []
    for source in sorted(PROGRAMS.glob("**/*.c")):
        measure.run(*CLANG, "-O2", "-fno-pic", "-c", "-emit-llvm", source, "-o", ir)
        counts, times = [], []
        for cover in "first", "cheapest":
            assembly = bench.work / f"{cover}.s"
            measure.run(bench.rewrite, "--rules", "arm", "--cover", cover, ir, "-o", assembly,
                        "--stats-json", stats)
            counts.append(count_instructions(assembly, plugin))
            times.append(json.loads(stats.read_text())["ms"]["select"])
        rows.append([source.stem, *counts, counts[1] / counts[0], times[1] / times[0]])
    means = [geometric_mean(row[column] for row in rows) for column in (3, 4)]
    print_table(["program", "first", "cheapest", "executed, ratio", "select time, ratio"],
                [*rows, ["geometric mean", None, None, *means]])
