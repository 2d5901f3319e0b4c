#!/usr/bin/env python3
"""Times rewrite beside its peers. docs/benchmarks.md gives the method."""
import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from measure import HERE, ROOT, Bench, Failure

# A part is a module with a docstring, which is its title, and a function run(bench).
PARTS = sorted(path.stem for path in HERE.glob("parts/*.py"))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"among {', '.join(PARTS)} (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build to time")
    parser.add_argument("--runs", type=int, default=5, help="runs to take the median of")
    parser.add_argument("--nodes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000],
                        help="sizes of the generated graphs")
    options = parser.parse_args()
    for name in set(options.parts) - set(PARTS):
        parser.error(f"no part is called {name}; there are {', '.join(PARTS)}")
    return options


def main() -> int:
    options, status = parse_options(), 0
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options.build.resolve(), Path(work), options.runs, tuple(options.nodes))
        for name in options.parts or PARTS:
            part = import_module(f"parts.{name}")
            print(f"## {part.__doc__}\n", flush=True)
            try:
                part.run(bench)
            except Failure as failure:
                print(f"{name}: {failure}\n", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
