"""The ARM rules exported as C, beside the same rules loaded from Lua"""
import json
from statistics import median

import measure
from measure import HERE, ROOT, Bench, Failure, median_run, print_table, times
from parts.compiling import CLANG, PROGRAMS
from parts.startup import EXPRESSION


def build_host(bench: Bench):
    source, host = bench.work / "matcher.c", bench.work / "exported"
    export = bench.time(bench.rewrite, "export-c", "--rules", "arm", "-o", source)
    compiled = measure.run("cc", "-O2", "-I", ROOT / "core/include", HERE / "exported_host.c", source,
                           bench.build / "librewrite-core.a", "-lm", "-o", host)
    print_table(["export-c, ms", "C, KiB", "cc -O2, s"],
                [[export.seconds * 1e3, source.stat().st_size // 1024, compiled.seconds]])
    return host


def rows(bench: Bench, host, name: str, dag, runs: int):
    stats = bench.work / "stats.json"
    processes, stages = ([], []), ([], [])
    # The two take turns, so that a drift in the machine's speed touches both.
    for _ in range(runs):
        loaded = measure.run(bench.rewrite, "--rules", "arm", dag, "--stats-json", stats, memory=False)
        exported = measure.run(host, dag, memory=False)
        if loaded.stdout != exported.stdout:
            raise Failure(f"the exported rules compile {name} differently")
        for side, (done, ms) in enumerate([(loaded, json.loads(stats.read_text())["ms"]),
                                           (exported, json.loads(exported.stderr))]):
            processes[side].append(done)
            stages[side].append((ms["load"], ms["combine"] + ms["lower"] + ms["select"]))
    loaded, exported = ([*map(median, zip(*stages[side])), median_run(processes[side]).seconds * 1e3]
                        for side in (0, 1))
    for what, slow, fast in zip(("loading", "the three stages", "whole process"), loaded, exported):
        yield [name, what, slow, fast, times(slow, fast)]


def run(bench: Bench) -> None:
    host = build_host(bench)
    line, bitcode, dag = (bench.work / name for name in ("line.dag", "exported.bc", "exported.dag"))
    line.write_text(EXPRESSION)
    measure.run(*CLANG, *PROGRAMS["stb_image"], "-o", bitcode)
    measure.run(bench.rewrite, "--stop-after", "read", bitcode, "-o", dag)
    print_table(["input", "", "loaded, ms", "exported, ms", "faster"],
                [*rows(bench, host, "one line", line, 10 * bench.runs),
                 *rows(bench, host, "stb_image", dag, bench.runs)])
