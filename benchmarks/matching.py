"""How well and how quickly `match` and the string metrics do, beside their peers.

    python benchmarks/matching.py quality DATA      F1 on public sets, whose rows are shuffled
    python benchmarks/matching.py splink DATA       the same for Splink
    python benchmarks/matching.py recall [ROWS]     the true pairs that the search for candidates misses
    python benchmarks/matching.py speed [ROWS]      whole processes, on made-up people
    python benchmarks/matching.py scale [ROWS]      simcli alone, on a million rows

DATA holds abt-buy/, dblp-acm/, febrl/ and walmart-amazon/. If the peers live in another environment, name its
interpreter in PEERS_PYTHON.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from inputs import FOLDER
from run import PEERS_PYTHON, with_peak

import simcli

PEERS = Path(__file__).with_name("matching_peers.py")
SIMCLI = str(Path(sys.executable).with_name("simcli"))


def public_sets(data):
    """Each is a name, one or two tables whose first column holds the ids, and the true pairs."""

    def read(name, **options):
        table = pd.read_csv(
            data / name, dtype=str, skipinitialspace=True, encoding_errors="replace", **options
        )
        return table.sample(frac=1, random_state=0).reset_index(drop=True)

    def pairs(table):
        return set(table.itertuples(index=False, name=None))

    def same_person(*tables):
        ids = [pd.DataFrame({"id": t.rec_id, "person": t.rec_id.str.split("-").str[1]}) for t in tables]
        both = ids[0].merge(ids[-1], on="person")[["id_x", "id_y"]]
        return pairs(both if len(tables) == 2 else both[both.id_x < both.id_y])

    for name, files in {"Abt-Buy": ("abt", "buy"), "Walmart-Amazon": ("walmart", "amazon")}.items():
        *tables, truth = (read(f"{name.lower()}/{file}.csv", sep="|") for file in (*files, "gt"))
        yield name, tables, pairs(truth)
    papers = [read("dblp-acm/DBLP2.csv"), read("dblp-acm/ACM.csv")]
    yield "DBLP-ACM", papers, pairs(read("dblp-acm/DBLP-ACM_perfectMapping.csv", header=None))
    originals, copies, mixed = (read(f"febrl/dataset{number}.csv") for number in ("4a", "4b", "3"))
    yield "FEBRL 4, linking", [originals, copies], same_person(originals, copies)
    yield "FEBRL 3, duplicates", [mixed], same_person(mixed)
    yield "FEBRL 4a, two halves", [originals[::2], originals[1::2]], set()


def with_fewer_partners(tables, truth, share):
    """Rows are taken out of either table in turn, until only this share of the true pairs is left."""
    broken = sorted(truth)
    np.random.default_rng(0).shuffle(broken)
    broken = broken[int(share * len(broken)) :]
    gone = [{pair[side] for pair in broken[side::2]} for side in range(2)]
    left = {pair for pair in truth if pair[0] not in gone[0] and pair[1] not in gone[1]}
    return [table[~table.iloc[:, 0].isin(ids)] for table, ids in zip(tables, gone)], left


def report(name, tables, found, truth, more=""):
    found = {pair if len(tables) == 2 else tuple(sorted(pair)) for pair in zip(found.a, found.b)}
    right = len(found & truth)
    measures = (
        right / max(len(found), 1),
        right / max(len(truth), 1),
        2 * right / max(len(found) + len(truth), 1),
    )
    cells = [f"{measure:.4f}" if truth else "–" for measure in measures]
    sizes = " × ".join(f"{len(table):,}" for table in tables)
    print(f"| {name} | {sizes} | {len(truth):,} | {len(found):,} | {' | '.join(cells)} | {more}", flush=True)


def quality(arguments):
    print("| Set | Rows | True pairs | Found | Precision | Recall | F1 | Cut-off |")
    for name, tables, truth in public_sets(Path(arguments.given)):
        trials = {name: (tables, truth)}
        if truth and len(tables) == 2 and name != "Walmart-Amazon":
            trials |= {
                f"{name}, {share:.0%}": with_fewer_partners(tables, truth, share) for share in (0.5, 0.1, 0)
            }
        for title, (sides, pairs) in trials.items():
            found = simcli.match(*sides)
            report(title, sides, found, pairs, f"{found.attrs['cutoff']} |")


def splink(arguments):
    print("| Set | Rows | True pairs | Found | Precision | Recall | F1 |")
    for name, tables, truth in public_sets(Path(arguments.given)):
        if not (truth and name.startswith(("DBLP", "FEBRL"))):
            continue  # Splink is not meant for free text, and cannot train where nothing matches
        with tempfile.TemporaryDirectory() as folder:
            target, *files = (f"{folder}/{at}.csv" for at in range(len(tables) + 1))
            for table, file in zip(tables, files):
                table.to_csv(file, index=False)
            subprocess.run([PEERS_PYTHON, PEERS, "splink", target, *files], check=True)
            report(name, tables, pd.read_csv(target, dtype=str), truth)


def people(rows, columns=None):
    """Two files in which the first half of the ids are the same people, with a slip in every fifth cell."""
    random, count = np.random.default_rng(7), rows * 3 // 2
    starts = "b br c ch d f g gr h j k l m n p r s sh st t th v w z"
    syllables = list(
        map("".join, itertools.product(starts.split(), "aeiou", ["", "", "n", "r", "l", "s", "tt"]))
    )

    def words(different):
        parts = random.choice(syllables, (different, 3)).tolist()
        made = np.array(["".join(own[: 2 + (at % 4 == 3)]) for at, own in enumerate(parts)], object)
        odds = 1 / np.arange(20, different + 20)
        return random.choice(made, count, p=odds / odds.sum())

    def slipped(cell, kind, place):
        at = int(place * len(cell))
        other = "7" if cell.isdecimal() else "e"
        return (
            "",
            cell[:at] + cell[at + 1 :],
            cell[:at] + other + cell[at:],
            cell[:at] + other + cell[at + 1 :],
        )[kind]

    table = {
        "given_name": words(3000),
        "surname": words(50_000),
        "number": random.integers(1, 300, count),
        "street": words(20_000) + random.choice(np.array([" street", " road", " avenue"], object), count),
        "town": words(2000),
        "postcode": random.integers(1000, 10_000, count),
        "born": np.strings.replace(
            random.integers(-15_000, 12_000, count).astype("M8[D]").astype(str), "-", ""
        ),
    }
    everyone = pd.DataFrame(table).astype(str).rename_axis("id")[columns or list(table)]
    first, second = everyone[:rows], pd.concat([everyone[: rows // 2], everyone[rows:]])
    for name in second:
        cells = second[name].tolist()
        for row in np.flatnonzero(random.random(rows) < 0.2).tolist():
            cells[row] = slipped(cells[row], random.integers(4), random.random())
        second[name] = cells
    return [side.sample(frac=1, random_state=at) for at, side in enumerate((first, second))]


def saved(name, tables):
    """`tables` makes them, unless they are in benchmarks/inputs already."""
    paths = [FOLDER / f"{name}-{side}.csv" for side in "ab"]
    if not paths[-1].exists():
        FOLDER.mkdir(exist_ok=True)
        for table, path in zip(tables(), paths):
            table.to_csv(path)
    return list(map(str, paths))


def recall(arguments):
    """Of the true pairs that an exact search has among a row's five nearest, for 1,000 rows."""
    from scipy.sparse import csr_array

    from simcli.features.records import RecordTerms
    from simcli.io.options import ReadOptions
    from simcli.io.records import load_records
    from simcli.parallel.workers import Workers
    from simcli.search import rare_terms

    rows = int(arguments.given or 100_000)
    rare_terms._SPARE_WORK //= rows // 1000  # so that each query gets the budget that it has in a whole run
    files = saved(f"people-{rows}", lambda: people(rows))
    for on in ([], ["given_name", "surname", "town"], ["given_name", "surname"]):
        sides = load_records(files, ReadOptions(), on, True, lambda note: None)
        terms, place = RecordTerms([side.compounds for side in sides]), dict(zip(sides[1].ids, range(rows)))
        x, y = (terms.vectors(side, np.arange(rows)) for side in range(2))
        known = [(row, place[id_]) for row, id_ in enumerate(sides[0].ids[:2000]) if id_ in place][:1000]
        asked = x[np.array([row for row, _ in known])]
        listed = rare_terms.nearest(asked, y, 7, Workers(jobs=2)).neighbor
        x, y = (csr_array((own.cells, own.columns, own.starts), own.shape) for own in (x, y))
        y, exact, found = y.T.tocsr(), 0, 0
        for (row, partner), own in zip(known, listed):
            scores = (x[[row]] @ y).toarray()[0]
            if np.count_nonzero(scores >= scores[partner]) <= 5:
                exact, found = exact + 1, found + (partner in own[:5])
        print(f"{', '.join(on) or 'all seven columns'}: {found:,} of {exact:,}", flush=True)


def scale(arguments):
    """Beyond the peer's reach."""
    rows = int(arguments.given or 1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        command = [
            SIMCLI,
            "match",
            *saved(f"people-{rows}", lambda: people(rows)),
            "-qo",
            f"{folder}/out.csv",
        ]
        seconds, peak = with_peak(command, None)
        print(f"{rows:,} against {rows:,}: {seconds:.0f} s, {peak:,.0f} MB, {f1(f'{folder}/out.csv', rows)}")


def f1(path, rows):
    found = pd.read_csv(path)
    return f"F1 {2 * (found.a == found.b).sum() / (len(found) + rows // 2):.4f}"


def speed(arguments):
    rows = int(arguments.given or 100_000)
    files = saved(f"people-{rows}", lambda: people(rows))
    names = saved(
        "names-25000",
        lambda: [
            side.agg(" ".join, axis=1).rename("name") for side in people(25_000, ["given_name", "surname"])
        ],
    )[0]
    jobs = {
        f"`match`, {rows:,} against {rows:,}": (["match", *files], ["tf_idf", *files]),
        "Levenshtein top-10, 25,000 names": (["neighbors", names, "-m", "levenshtein"], ["cdist", names]),
    }
    print("| Job | simcli (s) | Peak (MB) | Peer (s) | Peak (MB) | Ratio | Check |")
    with tempfile.TemporaryDirectory() as folder:
        outputs = f"{folder}/ours.csv", f"{folder}/theirs.csv"
        for title, (command, (function, *inputs)) in jobs.items():
            ours = min(with_peak([SIMCLI, *command, "-q", "-o", outputs[0]], None) for _ in range(2))
            theirs = with_peak([PEERS_PYTHON, str(PEERS), function, outputs[1], *inputs], None)
            a, b = map(pd.read_csv, outputs)
            if function == "cdist":
                check = "the same distances" if np.array_equal(a.score, b.score) else "DIFFERS"
            else:
                check = f1(outputs[0], rows)
            print(
                f"| {title} | {ours[0]:.2f} | {ours[1]:,.0f} | {theirs[0]:.2f} | {theirs[1]:,.0f}"
                f" | {theirs[0] / ours[0]:.1f}× | {check} |"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["quality", "splink", "recall", "speed", "scale"])
    parser.add_argument("given", nargs="?", metavar="DATA or ROWS")
    parsed = parser.parse_args()
    globals()[parsed.task](parsed)
