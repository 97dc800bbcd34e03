"""Times every job through every interface, beside its fastest peer and its limit, and prints docs/performance.md's
tables in milliseconds. `benchmarks/run` builds what it needs, and runs it.
"""

import os

# The peers have threads of their own, beside which those of NumPy's BLAS would only slow them.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import importlib.util
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

import memory
import package
from cases import TABLES
from interfaces import Trial, start_of
from timing import header, ms, row


def times_as_long(theirs: float, own: float) -> str:
    return f"{theirs / own:.{1 + (theirs < own / 10)}f}×"


def against(own: float, rivals: dict[str, float], limit: float | None) -> list[str]:
    """The fastest peer, how many times as long it takes, and the limit."""
    name = min(rivals, key=rivals.__getitem__, default=None)
    fastest = [f"{name} {ms(rivals[name])}", times_as_long(rivals[name], own)] if name else ["", ""]
    return [*fastest, ms(limit) if limit else ""]


def cells(trial: Trial, columns: list[str]) -> list[str]:
    interfaces = trial.case.interfaces
    own = {name: getattr(trial, name)() for name in interfaces}
    if trial.case.stored:
        peer, ratio, limit = against(own["rust"], trial.file_peers({}), trial.file_limit())
        return [ms(own["rust"]), peer, ratio, limit, ms(own["command"])]
    rivals, python = trial.array_peers(), own.get("python", own.get("resident"))
    times = {"Rust": own.get("rust"), "Python": python}
    found = [ms(time) if (time := times[name]) else "" for name in times if name in columns]
    if found:
        found += against(max(filter(None, times.values())), rivals, None if "resident" in own else trial.memory_limit())
    if "command" in own:
        rivals = trial.file_peers(rivals)
        found += [ms(own["command"]), *against(own["command"], rivals, trial.file_limit())]
        started = [time + start_of(name) for name, time in rivals.items()]
        found += [times_as_long(min(started), own["command"]) if started else ""]
        found += [ms(rivals["GDAL"])] if "GDAL" in rivals and "GDAL" in columns else []
    return found + [""] * (len(columns) - len(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables",
        nargs="*",
        metavar="TABLE",
        help=f"of {', '.join(TABLES)}, memory, package; by default all that can run",
    )
    parser.add_argument("--rows", default="", help="only those that match this pattern")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parent.parent / "target/release")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "Dataset has no geotransform")

    subprocess.run([args.programs / "acutance", "devices"], check=True)
    on_files, in_memory = ["Command", "Peer", "Ratio", "Limit", "With start"], ["Peer", "Ratio", "Limit"]
    for table in args.tables or [
        name for name in [*TABLES, "memory", "package"] if name != "gpu" or importlib.util.find_spec("cupy")
    ]:
        if table == "memory":
            memory.table(args.programs)
            continue
        if table == "package":
            package.table(args.runs)
            continue
        columns = {"files": ["Copying", *in_memory, "Restoring"], "threads": ["Rust", *in_memory]}.get(
            table, ["Rust", "Python", *in_memory, *on_files]
        )
        columns = [*columns, "GDAL"] if table == "pansharpen" else columns
        header(table.capitalize(), *columns)
        with tempfile.TemporaryDirectory() as folder:
            for case in TABLES[table](Path(folder)):
                if re.search(args.rows, case.name):
                    row(case.name, *cells(Trial(case, args.programs, Path(folder), args.runs), columns))


if __name__ == "__main__":
    main()
