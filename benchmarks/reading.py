"""Time reading: each format at two sizes, and large CSVs against a bare pandas.read_csv.

    python benchmarks/reading.py [CASE ...] [--repeat N]

Each load runs in a fresh process. Its time includes the imports that it causes, NumPy's aside; pandas is
imported before its clock starts. Peak memory is the whole process's, and counts a mapped file's pages.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy import sparse

TIMED = """
import json, sys, time, numpy
{before}
path = sys.argv[1]
start = time.perf_counter()
{load}
seconds = time.perf_counter() - start
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([seconds, peak / 1024]))
"""

random = np.random.default_rng(0)


def numbers(rows: int, columns: int = 20) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, columns)).round(5)).add_prefix("x")


def ratings(rows: int) -> pd.DataFrame:
    users = rows // 125
    return pd.DataFrame(
        {
            "userId": np.repeat(np.arange(1, users + 1), 125),
            "movieId": random.integers(1, 400, (users, 125)).cumsum(axis=1).ravel(),
            "rating": random.integers(1, 11, users * 125) / 2,
            "timestamp": random.integers(9 * 10**8, 15 * 10**8, users * 125),
        }
    )


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    pa.csv.write_csv(pa.Table.from_pandas(frame), path)


def write_nested(rows: int, path: Path) -> None:
    users = ratings(rows).groupby("userId")
    path.write_text(json.dumps({user: dict(zip(each.movieId, each.rating)) for user, each in users}))


def write_arff(rows: int, path: Path) -> None:
    frame = numbers(rows).assign(label=random.choice(["a", "b"], rows))
    header = "".join(f"@attribute {name} numeric\n" for name in frame.columns[:-1])
    body = frame.to_csv(header=False, index=False)
    path.write_text(f"@relation r\n{header}@attribute label {{a,b}}\n@data\n{body}")


def write_libsvm(rows: int, path: Path) -> None:
    indices = random.integers(1, 500, (rows, 20)).cumsum(axis=1).tolist()
    lines = (" ".join(map("{}:{}".format, *row)) for row in zip(indices, numbers(rows).to_numpy().tolist()))
    path.write_text("".join(f"{at % 2} {line}\n" for at, line in enumerate(lines)))


def write_fps(rows: int, path: Path) -> None:
    lines = (f"{random.bytes(256).hex()}\tmol{at}\n" for at in range(rows))
    path.write_text("#FPS1\n#num_bits=2048\n" + "".join(lines))


def write_sparse(rows: int, path: Path) -> None:
    sparse.save_npz(path, sparse.random(rows, 10_000, 0.002, "csr", random_state=random))


# Each format's rows at the smaller size, and how to write them.
FORMATS: dict[str, tuple[int, Callable[[int, Path], object]]] = {
    "wide.csv": (20_000, lambda rows, path: write_csv(numbers(rows), path)),
    "long.csv": (200_000, lambda rows, path: write_csv(ratings(rows), path)),
    "wide.csv.gz": (10_000, lambda rows, path: numbers(rows).to_csv(path, index=False)),
    "nested.json": (100_000, write_nested),
    "records.json": (5_000, lambda rows, path: numbers(rows).to_json(path, orient="records")),
    "records.jsonl": (5_000, lambda rows, path: numbers(rows).to_json(path, orient="records", lines=True)),
    "wide.xlsx": (1_000, lambda rows, path: numbers(rows).to_excel(path, index=False)),
    "wide.parquet": (50_000, lambda rows, path: numbers(rows).to_parquet(path)),
    "dense.npy": (50_000, lambda rows, path: np.save(path, numbers(rows).to_numpy().copy())),
    "sparse.npz": (20_000, write_sparse),
    "wide.arff": (10_000, write_arff),
    "sparse.libsvm": (10_000, write_libsvm),
    "bits.fps": (5_000, write_fps),
    "words.vec": (
        4_000,
        lambda rows, path: numbers(rows, 50).rename("w{}".format).to_csv(path, sep=" ", header=False),
    ),
}

# Each CSV's content, and the options that it is read with.
LARGE: dict[str, tuple[Callable[[], pd.DataFrame], str]] = {
    "100mb": (partial(numbers, 600_000), ""),
    "20000-columns": (partial(numbers, 500, 20_000), ""),
    "1000000x3": (partial(numbers, 1_000_000, 3), ""),
    "100000x65": (partial(numbers, 100_000, 65), ""),
    "20m-ratings": (partial(ratings, 20_000_000), "transpose=True"),
}


def measure(path: Path, repeat: int, load: str, before: str = "") -> list[float]:
    command = [sys.executable, "-c", TIMED.format(before=before, load=load), str(path)]
    # An installed package has its bytecode; the first run writes it.
    cached = os.environ | {
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(path.parent / "bytecode"),
    }
    return min(json.loads(subprocess.check_output(command, env=cached)) for _ in range(repeat))


def simcli_load(options: str = "") -> str:
    return f"from simcli.io import ReadOptions, load; load(path, ReadOptions({options}))"


def report(case: str, reader: str, path: Path, seconds: float, peak: float) -> None:
    print(f"| {case} | {reader} | {path.stat().st_size / 1e6:.1f} | {seconds:.3f} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time reading.")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join([*FORMATS, *LARGE]))
    parser.add_argument("--repeat", type=int, default=3, help="runs of each load; the quickest is shown")
    arguments = parser.parse_args()
    print("| Case | Reader | File, MB | Seconds | Peak, MiB |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for case in arguments.cases or [*FORMATS, *LARGE]:
            path = Path(folder, case if case in FORMATS else f"{case}.csv")
            if case in FORMATS:
                rows, write = FORMATS[case]
                for scale in (1, 10):
                    write(rows * scale, path)
                    report(
                        f"{case} ×{scale}", "simcli", path, *measure(path, arguments.repeat, simcli_load())
                    )
            else:
                content, options = LARGE[case]
                write_csv(content(), path)
                report(case, "simcli", path, *measure(path, arguments.repeat, simcli_load(options)))
                bare = measure(path, arguments.repeat, "pandas.read_csv(path)", before="import pandas")
                report(case, "pandas", path, *bare)
            path.unlink()


if __name__ == "__main__":
    main()
