"""Compiling real programs to ARM assembly, beside llc"""
import re
from pathlib import Path
from statistics import median

import measure
from measure import Bench, print_table, times

CLANG = ["clang-19", "--target=arm-linux-gnueabihf", "-O2", "-fno-pic", "-emit-llvm", "-c", "-x", "c"]
STB_MACROS = ["STB_IMAGE_IMPLEMENTATION", "STBI_ONLY_PNG", "STBI_ONLY_JPEG", "STBI_NO_LINEAR",
              "STBI_NO_HDR", "STBI_NO_THREAD_LOCALS"]
PROGRAMS = {
    "stb_image": ["/usr/include/stb/stb_image.h", *(f"-D{macro}" for macro in STB_MACROS)],
    "Duktape": ["/usr/share/duktape/duktape.c"],
}
# A line of -time-passes ends with user + system time, wall time and the timer's name.
SELECTION_TIMER = re.compile(r"([\d.]+) \([^)]*\) +[\d.]+ \([^)]*\) +Instruction Selection$", re.MULTILINE)


def llc_selection_ms(bitcode: Path, out: Path) -> float:
    report = measure.run("llc-19", "-O2", "-time-passes", bitcode, "-o", out).stderr
    return float(SELECTION_TIMER.findall(report)[0]) * 1e3


def compare(bench: Bench, name: str) -> None:
    bitcode, dag, out = (bench.work / f"{name}.{suffix}" for suffix in ("bc", "dag", "s"))
    measure.run(*CLANG, *PROGRAMS[name], "-o", bitcode)
    measure.run(bench.rewrite, "--stop-after", "read", bitcode, "-o", dag)

    from_dag, stages = bench.time_rewrite("--rules", "arm", dag, "-o", out)
    from_bitcode, _ = bench.time_rewrite("--rules", "arm", bitcode, "-o", out)
    quick, full = (bench.time("llc-19", level, bitcode, "-o", out) for level in ("-O0", "-O2"))
    rows = [[label, done.seconds * 1e3, done.mib, times(quick.seconds, done.seconds),
             times(full.seconds, done.seconds), times(quick.mib, done.mib)]
            for label, done in [("rewrite, from .dag", from_dag), ("rewrite, from .bc", from_bitcode),
                                ("llc -O0, from .bc", quick), ("llc -O2, from .bc", full)]]
    print_table([name, "ms", "peak, MiB", "faster than -O0", "than -O2", "smaller than -O0"], rows)

    selection = median(llc_selection_ms(bitcode, out) for _ in range(bench.runs))
    print_table([f"{name}, ms", *stages, "llc's selection", "faster"],
                [["from .dag", *stages.values(), selection, times(selection, stages["select"])]])


def run(bench: Bench) -> None:
    for name in PROGRAMS:
        compare(bench, name)
