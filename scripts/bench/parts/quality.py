"""Code quality: instructions executed on ARM, against llc -O2 from the same IR"""
from pathlib import Path
from statistics import geometric_mean

import measure
from measure import ROOT, Bench, print_table

CLANG = ("clang-19", "--target=arm-linux-gnueabihf")
PROGRAMS = ROOT / "tests/programs"


def count_instructions(assembly: Path, plugin: Path) -> int:
    """A program that computes something wrong exits with a failure."""
    program = assembly.with_suffix("")
    measure.run(*CLANG, "-static", "-fuse-ld=lld", assembly, "-lm", "-o", program)
    return int(measure.run("timeout", 60, "qemu-arm", "-plugin", plugin, program).stderr.split()[-1])


def compare(bench: Bench, source: Path, plugin: Path) -> list[object]:
    ir, ours, theirs = (bench.work / f"{source.stem}{end}" for end in (".bc", "-rewrite.s", "-llc.s"))
    measure.run(*CLANG, "-O2", "-fno-pic", "-c", "-emit-llvm", source, "-o", ir)
    measure.run(bench.rewrite, "--rules", "arm", ir, "-o", ours)
    measure.run("llc-19", "-O2", ir, "-o", theirs)
    counts = [count_instructions(assembly, plugin) for assembly in (ours, theirs)]
    return [source.stem, *counts, counts[0] / counts[1]]


def run(bench: Bench) -> None:
    plugin = bench.work / "icount.so"
    measure.run("cc", "-O2", "-shared", "-fPIC", ROOT / "scripts/icount.c", "-o", plugin)
    for title, folder in ("program", PROGRAMS), ("not tuned to", PROGRAMS / "held_out"):
        rows = [compare(bench, source, plugin) for source in sorted(folder.glob("*.c"))]
        if rows:
            mean = ["geometric mean", None, None, geometric_mean(row[-1] for row in rows)]
            print_table([title, "rewrite", "llc -O2", "ratio"], [*rows, mean])
