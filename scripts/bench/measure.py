"""What every part of the benchmark needs: running and timing programs, and printing tables."""
import json
import resource
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


class Failure(Exception):
    """A program failed, or gave a wrong answer."""


@dataclass
class Run:
    seconds: float  # user + system
    mib: float | None
    stdout: str
    stderr: str


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*command: object, memory: bool = True) -> Run:
    """Runs a program that must succeed. Measuring its memory adds about 1 ms to its time."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would count our memory in its peak; one of `time` does not.
        wrapper = ["/usr/bin/time", "-f%M", "-o", peak.name] if memory else []
        before = child_seconds()
        done = subprocess.run([*wrapper, *map(str, command)], stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace")
        seconds = child_seconds() - before
        if done.returncode:
            raise Failure(f"{command[0]} exited with status {done.returncode}: {done.stderr[:1000]}")
        return Run(seconds, int(peak.read()) / 1024 if memory else None, done.stdout, done.stderr)


def median_run(samples: Iterable[Run]) -> Run:
    ordered = sorted(samples, key=lambda sample: sample.seconds)
    return ordered[len(ordered) // 2]


@dataclass(frozen=True)
class Bench:
    build: Path
    work: Path  # a scratch folder, shared by the parts
    runs: int
    sizes: tuple[int, ...]

    @property
    def rewrite(self) -> Path:
        return self.build / "rewrite"

    def time(self, *command: object) -> Run:
        return median_run(run(*command) for _ in range(self.runs))

    def time_rewrite(self, *arguments: object) -> tuple[Run, dict[str, float]]:
        """The median run, and the median milliseconds of each stage."""
        stats, samples, stages = self.work / "stats.json", [], []
        for _ in range(self.runs):
            samples.append(run(self.rewrite, *arguments, "--stats-json", stats))
            stages.append(json.loads(stats.read_text())["ms"])
        return median_run(samples), {name: median(ms[name] for ms in stages) for name in stages[0]}


def times(peer: float, ours: float) -> str:
    """How many times better than the peer's our figure is, where less is better."""
    return f"{peer / ours:.1f}x"


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, whose numbers keep at least three digits."""
    def show(cell: object) -> str:
        if isinstance(cell, float) and cell < 100:
            return f"{cell:#.3g}"
        return f"{cell:,.0f}" if isinstance(cell, int | float) else "" if cell is None else str(cell)

    lines = [list(heading), *([show(cell) for cell in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * (width - 1) + ":" for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.rjust, line, widths)), "|")
    print(flush=True)
