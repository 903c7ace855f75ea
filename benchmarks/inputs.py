"""Seeded input files for the benchmarks, made once and kept in benchmarks/inputs."""

from pathlib import Path

import numpy as np
import polars as pl

FOLDER = Path(__file__).with_name("inputs")


def made(name):
    """The path of an input such as `normal-60000-384.npy`: a maker below, then its sizes."""
    path = FOLDER / name
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        maker, *sizes = path.stem.split("-")
        draft = path.with_name(f"draft{path.suffix}")
        _write(globals()[maker](np.random.default_rng(7), *map(int, sizes)), draft)
        draft.replace(path)
    return path


def _write(data, path):
    if isinstance(data, str):
        path.write_text(data)
    elif path.suffix == ".npy":
        np.save(path, data)
    elif path.suffix == ".npz":
        from scipy.sparse import save_npz

        save_npz(path, data, compressed=False)
    else:
        (data if isinstance(data, pl.DataFrame) else _frame(data)).write_csv(path, float_precision=6)


def _frame(rows):
    return pl.DataFrame(rows, [f"x{c}" for c in range(rows.shape[1])], orient="row", nan_to_null=True)


def normal(random, rows, width):
    return random.standard_normal((rows, width), np.float32)


def uniform(random, rows, width):
    return random.random((rows, width))


def clustered(random, rows, width):
    centres = random.normal(size=(50, width)) * 10
    return centres[random.integers(50, size=rows)] + random.normal(size=(rows, width)) * 0.2


def tied(random, rows, width):
    """Small whole numbers, and each row about ten times."""
    return random.integers(4, size=(rows // 10, width)).astype(float)[random.integers(rows // 10, size=rows)]


def gappy(random, rows, width):
    return np.where(random.random((rows, width)) < 0.2, np.nan, random.random((rows, width)))


def labelled(random, rows, width):
    classes = random.integers(5, size=rows)
    hidden = random.normal(size=(5, width))[classes] * 0.5 + random.normal(size=(rows, width))
    return _frame(hidden @ random.normal(size=(width, width))).with_columns(label=classes)


def _long_tailed(random, size, count, offset):
    weights = 1 / (np.arange(size) + offset) ** 1.5
    return random.permutation(size)[random.choice(size, count, p=weights / weights.sum())]


def ratings(random, items, count):
    """Long-tailed on both sides, with 145 ratings for the average rater, much as MovieLens 20M."""
    activity = np.minimum(random.lognormal(0, 1.1, count // 145), 45)
    raters = random.choice(len(activity), count * 5 // 4, p=activity / activity.sum())
    cells = np.unique(raters * items + _long_tailed(random, items, len(raters), items / 90))
    cells = np.sort(random.permutation(cells)[:count])
    stars = np.clip(np.round(random.normal(3.5, 1, len(cells)) * 2) / 2, 0.5, 5)
    table = pl.DataFrame({"userId": cells // items + 1, "movieId": cells % items + 1, "rating": stars})
    return table.write_csv()


def sparse(random, rows, width, per_row):
    from scipy.sparse import csr_matrix

    places = np.arange(rows).repeat(per_row), random.integers(width, size=rows * per_row)
    return csr_matrix((random.random(rows * per_row), places), (rows, width))


def fingerprints(random, rows, bits, draws):
    """Families of related molecules, with a few common features and many rare ones."""
    ones = np.zeros((rows, bits), bool)
    scaffolds = _long_tailed(random, bits, rows // 20 * draws, bits / 100).reshape(-1, draws)
    features = scaffolds[random.integers(len(scaffolds), size=rows)]
    changed = random.random(features.shape) < 0.4
    features[changed] = _long_tailed(random, bits, changed.sum(), bits / 100)
    kept = np.arange(draws) < random.integers(draws // 2, draws + 1, (rows, 1))
    ones[np.nonzero(kept)[0], features[kept]] = True
    packed = np.packbits(ones, axis=1, bitorder="little")
    return f"#FPS1\n#num_bits={bits}\n" + "".join(
        f"{row.tobytes().hex()}\tM{at}\n" for at, row in enumerate(packed)
    )


def scattered(random, rows, width, per_row):
    cells = sparse(random, rows, width, per_row).tocoo()
    return pl.DataFrame({"userId": cells.col, "movieId": cells.row, "rating": cells.data + 1}).write_csv()


def typed(random, rows, with_text):
    """Ten numbers in different units and five categories; perhaps with tags and a sentence."""
    table = _frame(random.lognormal(size=(rows, 10)) * np.geomspace(1, 1e5, 10))
    for at, levels in enumerate((2, 4, 7, 12, 20)):
        table = table.with_columns(
            pl.Series(f"c{at}", [f"k{level}" for level in random.integers(levels, size=rows)])
        )
    if not with_text:
        return table

    def cells(words, least, most, separator):
        lengths, weights = random.integers(least, most + 1, rows), 1 / np.arange(1, words + 1)
        drawn = np.split(
            random.choice(words, lengths.sum(), p=weights / weights.sum()), lengths.cumsum()[:-1]
        )
        return pl.Series([separator.join(map(_word, dict.fromkeys(cell.tolist()))) for cell in drawn])

    return table.with_columns(genres=cells(30, 1, 4, "|"), plot=cells(20_000, 10, 25, " "))


def _word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}") + "o"


# Well-behaved rows with one thing about them that defeats a screen.


def stamped(random, rows, width, dates):
    """The first column holds epoch seconds: so many different ones."""
    table = random.normal(size=(rows, width))
    table[:, 0] = random.integers(1.6e9, 1.7e9, dates)[random.integers(dates, size=rows)]
    return table


def sentinels(random, rows, width):
    return np.where(random.random((rows, width)) < 0.01, -999_999_999, random.normal(size=(rows, width)))


def cauchy(random, rows, width):
    return random.standard_cauchy((rows, width))


def census(random, rows):
    """Six unscaled numbers, two of them mostly 0, and eight lopsided categories."""
    rare = random.lognormal(8, 1, (rows, 2)) * (random.random((rows, 2)) < 0.07)
    spans = [random.integers(low, high, rows) for low, high in ((17, 90), (1, 17), (1, 99))]
    table = _frame(np.column_stack([random.lognormal(12, 0.6, rows), rare, *spans]).round())
    for at, levels in enumerate((2, 5, 6, 7, 9, 15, 16, 42)):
        codes = _long_tailed(random, levels, rows, 1)
        table = table.with_columns(pl.Series(f"c{at}", [f"k{code}" for code in codes]))
    return table


def levelled(random, rows, levels):
    """A category with many levels beside ten numbers and a label."""
    town = [f"k{level}" for level in random.integers(levels, size=rows)]
    return labelled(random, rows, 10).insert_column(0, pl.Series("town", town))


def priced(random, rows, width):
    cells = random.normal(size=(rows, width))
    return _frame(cells).with_columns(price=np.exp(cells[:, :3].sum(axis=1) / 3) + random.random(rows))


def walks(random, rows, length):
    return random.normal(size=(rows, length)).cumsum(axis=1)


def names(random, rows):
    return "\n".join(f"{_word(a)} {_word(b)}" for a, b in random.integers(30_000, size=(rows, 2)))
