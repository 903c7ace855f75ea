"""The peers of benchmarks/matching.py, each as a careful user would write it: FUNCTION TARGET FILE…"""

import os
import sys

import numpy as np
import pandas as pd

CORES = os.process_cpu_count()


def tf_idf(target, *files):
    """Each row's best by trigrams. It searches one way only, and leaves the cut-off to its user."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    a, b = (pd.read_csv(file, index_col=0, dtype=str).fillna("") for file in files)
    texts = [" ".join(row) for table in (a, b) for row in table.to_numpy().tolist()]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32).fit_transform(texts)
    x, y = vectors[: len(a)], vectors[len(a) :].T.tocsr()
    best = sp_matmul_topn(x, y, top_n=1, threshold=0.3, n_threads=CORES).tocoo()
    pd.DataFrame({"a": a.index[best.row], "b": b.index[best.col], "score": best.data}).to_csv(
        target, index=False
    )


def cdist(target, file, k=10):
    from concurrent.futures import ThreadPoolExecutor

    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    names = pd.read_csv(file)["name"].tolist()
    apart = process.cdist(names, names, scorer=Levenshtein.distance, dtype=np.uint8, workers=CORES)
    np.fill_diagonal(apart, 255)

    def nearest(rows):
        rows = rows.astype(np.int32)  # which NumPy partitions with vector instructions
        best = np.argpartition(rows, k, axis=1)[:, :k]
        best = np.take_along_axis(best, np.take_along_axis(rows, best, 1).argsort(axis=1), 1)
        return best, np.take_along_axis(rows, best, 1)

    with ThreadPoolExecutor(CORES) as pool:
        neighbor, score = map(np.vstack, zip(*pool.map(nearest, np.array_split(apart, len(names) // 64))))
    query = np.arange(len(names)).repeat(k)
    pd.DataFrame({"query": query, "neighbor": neighbor.ravel(), "score": score.ravel()}).to_csv(
        target, index=False
    )


def splink(target, *files):
    """Without labels: u from random pairs, m by EM, and matches from a probability of ½ up."""
    from splink import DuckDBAPI, Linker, SettingsCreator

    tables = [pd.read_csv(file, dtype=object) for file in files]
    tables = [table.rename(columns={table.columns[0]: "unique_id"}) for table in tables]
    comparisons, blocks, certain = _people() if "surname" in tables[0] else _papers()
    settings = SettingsCreator(
        "link_only" if len(tables) == 2 else "dedupe_only",
        comparisons=comparisons,
        blocking_rules_to_generate_predictions=blocks,
    )
    database = DuckDBAPI()
    registered = [database.register(table, dataset_display_name=name) for table, name in zip(tables, "ab")]
    linker = Linker(registered, settings, log_level=None)
    linker.training.estimate_probability_two_random_records_match(certain, recall=0.8)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    for block in blocks[:2]:
        linker.training.estimate_parameters_using_expectation_maximisation(block)
    predicted = linker.inference.predict(threshold_match_probability=0.5)
    if len(tables) == 2:
        found = predicted.as_pandas_dataframe().sort_values("match_weight", ascending=False)
        found = found.drop_duplicates("unique_id_l").drop_duplicates("unique_id_r")  # one partner each
    else:
        groups = linker.clustering.cluster_pairwise_predictions_at_threshold(predicted, 0.5)
        groups = groups.as_pandas_dataframe()
        found = groups.merge(groups, on="cluster_id", suffixes=("_l", "_r")).query(
            "unique_id_l < unique_id_r"
        )
    found[["unique_id_l", "unique_id_r"]].to_csv(target, index=False, header=["a", "b"])


def _people():
    """The comparisons, the rules that pick candidates, and those that make a match nearly certain."""
    import splink.comparison_library as cl
    from splink import block_on

    comparisons = [
        *map(cl.NameComparison, ("given_name", "surname")),
        *map(cl.DamerauLevenshteinAtThresholds, ("date_of_birth", "soc_sec_id", "postcode")),
        *map(cl.JaroWinklerAtThresholds, ("address_1", "address_2", "suburb")),
        *map(cl.ExactMatch, ("street_number", "state")),
    ]
    blocks = list(map(block_on, ("date_of_birth", "soc_sec_id", "postcode", "surname", "given_name")))
    return comparisons, blocks, [block_on("given_name", "surname", "date_of_birth"), block_on("soc_sec_id")]


def _papers():
    import splink.comparison_library as cl
    from splink import ColumnExpression, block_on

    texts = [cl.JaroWinklerAtThresholds(ColumnExpression(name).lower()) for name in ("title", "authors")]
    blocks = [block_on("substr(lower(title), 1, 20)"), block_on("year", "substr(authors, 1, 3)")]
    blocks.append(block_on("year", "substr(lower(title), 1, 2)"))
    return [*texts, cl.ExactMatch("year")], blocks, [block_on("lower(title)", "year")]


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
