"""Times rewrite, Maude and MLIR's PDL on the workload of gen_workload.py."""
import json
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

from measure import HERE, Bench, Failure, run

MAUDE = ["maude", "-no-prelude", "-no-banner", "-no-advise", "-batch", "-no-wrap"]
BASE_RULES = 30
PADS = [0, 1_000, 10_000]  # counts of further rules, which never fire
NODE_LINE = re.compile(r"\s*(t\d+): (\S+) = (\w+)(?:<(-?\d+)>)? ?(.*)")


@dataclass
class Workload:
    folder: Path
    nodes: int


@dataclass
class Result:
    ns_per_node: float  # rewriting alone
    seconds: float  # the whole process
    mib: float
    load_ms: float | None = None


@cache
def workload(bench: Bench, nodes: int) -> Workload:
    folder = bench.work / f"nodes{nodes}"
    made = run(sys.executable, HERE / "gen_workload.py", folder, "--nodes", nodes, "--pad", *PADS)
    return Workload(folder, json.loads(made.stdout)["input_nodes"])


def results_of(text: str, table: dict[tuple[object, ...], int]) -> list[int]:
    """The operands of `ret` as ids in `table`: equal ids are equal terms."""
    ids: dict[str, int] = {}

    def value(operand: str) -> int:
        constant = re.fullmatch(r"Constant:i32<(-?\d+)>", operand)
        return table.setdefault(("Constant", constant[1]), len(table)) if constant else ids[operand]

    chains: set[str] = set()
    for line in filter(None, map(NODE_LINE.match, text.splitlines())):
        name, types, op, payload, rest = line.groups()
        operands = [value(o) for o in rest.split(", ") if o and o not in chains]
        if op == "ret":
            return operands
        if types.startswith("ch"):
            chains.add(name)
        ids[name] = table.setdefault((op, payload, *operands), len(table))
    return []


def time_rewrite(bench: Bench, work: Workload, pad: int) -> Result:
    out = work.folder / "out.dag"
    done, ms = bench.time_rewrite("--rules", work.folder / f"rules{pad}.lua",
                                  work.folder / "input.dag", "-o", out)
    table: dict[tuple[object, ...], int] = {}
    expected = results_of((work.folder / "expected.dag").read_text(), table)
    if not expected or results_of(out.read_text(), table) != expected:
        raise Failure("rewrite did not reach the normal form")
    return Result(ms["combine"] * 1e6 / work.nodes, done.seconds, done.mib, ms["load"])


def time_maude(work: Workload, pad: int) -> Result:
    head = (f"{(work.folder / f'rules{pad}.maude').read_text()}load {work.folder}/input.maude\n"
            "set print conceal on .\nprint conceal hold .\n")

    def script(text: str):
        (work.folder / "run.maude").write_text(f"{head}{text}\nq\n")
        return run(*MAUDE, work.folder / "run.maude")

    whole = script("print conceal cons .\nred fire(dag) .")
    passes = max(1, 1_000_000 // work.nodes)  # Maude's clock ticks every 4 ms
    timed = script("mod B is including DAG . op drop : V -> V . eq drop(X:V) = nil .\n"
                   "op s : V V -> V [frozen] . rl s(X:V, Y:V) => s(X:V, drop(fire(X:V))) . endm\n"
                   "rew [1] s(dag, nil) .\n" + f"cont {passes} .\n" * 7)
    ms = [int(t) for t in re.findall(r"in (\d+)ms cpu", timed.stdout)[1:]]
    return Result(median(ms) * 1e6 / passes / work.nodes, whole.seconds, whole.mib)


@cache
def pdl_driver(bench: Bench) -> Path:
    """Builds the driver, unless an earlier run has."""
    source, driver = HERE / "pdl_driver.cpp", bench.build / "pdl_driver"
    if not driver.exists() or driver.stat().st_mtime < source.stat().st_mtime:
        llvm = Path(run("llvm-config-19", "--prefix").stdout.strip())
        run("clang++-19", "-std=c++17", "-O2", "-DNDEBUG", f"-I{llvm}/include", source, "-o", driver,
            "-fuse-ld=lld", f"-L{llvm}/lib", *sorted(llvm.glob("lib/libMLIR*.a")),
            "-lLLVMSupport", "-lLLVMDemangle", "-lz", "-ltinfo")
    return driver


def time_pdl(bench: Bench, work: Workload, pad: int) -> Result:
    done = run(pdl_driver(bench), work.folder / f"rules{pad}.mlir", work.folder / "input.mlir")
    stages = json.loads(done.stdout)
    return Result(stages["rewrite"] * 1e9 / work.nodes, done.seconds, done.mib, stages["load"] * 1e3)
