"""What a whole file is taken for, and so which metric is the default."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from simcli.api.auto import choose
from simcli.io import ReadOptions, load
from tests.support import DATA, public

RANDOM = np.random.default_rng(0)
DISTANCES = squareform(pdist(RANDOM.random((25, 2)) * 1000)).round()
NAMES = [f"p {at}" for at in range(25)]


def frame(cells, names):
    return pd.DataFrame(cells, columns=names.split())


def with_gaps(cells, share):
    return np.where(RANDOM.random(cells.shape) < share, np.nan, cells)


@pytest.mark.parametrize(
    ("source", "metric"),
    [
        ({"ann": {"Up": 4, "Heat": 2}, "bob": {"Up": 5}}, "cosine"),
        (with_gaps(RANDOM.integers(1, 6, (30, 8)), 0.4), "cosine"),
        (RANDOM.normal(size=(100, 64)), "cosine"),
        (RANDOM.poisson(RANDOM.gamma(0.3, 10, (50, 40))), "cosine"),
        (RANDOM.normal(size=(100, 64)).cumsum(axis=1), "euclidean"),
        (RANDOM.integers(0, 256, (50, 64)) * (RANDOM.random((50, 64)) < 0.4), "euclidean"),
        (frame(RANDOM.random((30, 3)), "x y z"), "euclidean"),
        (frame(RANDOM.random((30, 2)), "length_cm width_cm"), "euclidean"),
        (frame(RANDOM.random((30, 2)), "age income"), "mixed"),
        (frame(RANDOM.random((30, 2)) * [1, 1000], "x y"), "mixed"),
        (RANDOM.random((30, 6)) * [1, 1, 1, 1, 1, 1000], "mixed"),
        (RANDOM.poisson(0.5, (50, 4)) * [1, 1, 1, 10_000], "mixed"),
        (RANDOM.integers(0, 2, (30, 10)), "jaccard"),
        (RANDOM.integers(0, 2, (30, 166)), "tanimoto"),
        ({"ann": ["tea", "jam"], "bob": ["tea"]}, "jaccard"),
        (frame(RANDOM.random((30, 2)), "lon lat"), "haversine"),
        (frame(RANDOM.random((30, 3)), "lon lat height"), "mixed"),
        (DISTANCES, "precomputed"),
        (frame(["Ann Lee", "Anne Lee", "Bo Chan"], "customer"), "trigram"),
        (frame(["Ann Lee", "Anne Lee"] * 9, "name"), "trigram"),
        ([{"id": 1, "name": "Ann Lee"}, {"id": 2, "name": "Anne Lee"}], "trigram"),
        ({f"p{n}": {"height": 1.5 + n / 9, "income": 900 * n} for n in range(5)}, "mixed"),
        (DATA / "wine.csv", "mixed"),
    ],
)
def test_the_default_metric(source, metric):
    assert choose(load(source))[0] == metric


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        ("ecology/eurodist.csv", "precomputed"),
        ("ecology/dune.csv", "cosine"),
        ("ecology/varechem.csv", "mixed"),
        ("tables/optdigits.tes", "euclidean"),
        ("tables/spambase.arff", "mixed"),
        ("tables/wine.data", "mixed"),
        ("ratings/movielens-small/movies.csv", "mixed"),
        ("other-formats/heart_scale", "cosine"),
    ],
)
def test_the_default_metric_of_public_files(name, metric):
    assert choose(load(public(name)))[0] == metric


def test_one_column_never_decides_alone():
    """Whatever the table, a column in a far smaller unit makes the choice one that ignores units."""
    for width in (2, 5, 40):
        for cells in (RANDOM.normal(size=(60, width)), RANDOM.poisson(0.7, (60, width)).astype(float)):
            cells[:, -1] *= 1e4
            assert choose(load(cells))[0] == "mixed"


MATRIX = pd.DataFrame(DISTANCES, NAMES, NAMES)
PAIRS = [(NAMES[a], NAMES[b], DISTANCES[a, b]) for a in range(25) for b in range(a + 1, 25)]
STACKED = pd.concat({"euclidean": MATRIX, "cosine": MATRIX / 2}, names=["metric", "id"])


@pytest.mark.parametrize(
    "text",
    [
        MATRIX.to_csv(),
        MATRIX.to_csv(index=False),
        MATRIX.to_csv(index=False, header=False),
        MATRIX.to_csv(header=False),
        MATRIX[NAMES[::-1]].to_csv(),
        MATRIX.rename(columns=lambda name: name.replace(" ", ".")).to_csv(),
        MATRIX.where(np.tri(25, dtype=bool)).to_csv(),
        MATRIX.assign(site=["north", "south", "east", "west", "mid"] * 5).to_csv(index_label="id"),
        STACKED.to_csv(),
        frame(PAIRS, "a b euclidean").to_csv(index=False),
        frame(PAIRS, "from to distance_km").to_csv(index=False),
    ],
    ids=range(11),
)
def test_a_matrix_of_distances(read, text):
    data = read(text)
    assert data.kind == "matrix" and data.values.tolist() == DISTANCES.tolist()
    assert list(data.ids) == (NAMES if "p" in text else [str(n) for n in range(1, 26)])
    assert (data.label and data.label.name) == ("site" if "site" in text else None)


def test_the_links_of_a_network_are_no_distances():
    links = np.triu(RANDOM.random((25, 25)) < 0.2, 1)
    assert load(pd.DataFrame((links + links.T) * 1, NAMES, NAMES)).kind == "sets"
    assert load(pd.DataFrame((links + links.T) * DISTANCES, NAMES, NAMES)).kind != "matrix"


@pytest.mark.parametrize(
    "lines",
    [
        "r,1,,\ns,,1,1\nt,1,,1",  # ticks, of which the first row has one
        "r,1,1,\ns,1,1,\nt,,,1",  # ticks that happen to be symmetric
        "r,5,,\ns,3,5,2\nt,4,2,5",  # ratings, which are no triangle
    ],
)
def test_a_square_table_with_gaps_is_no_matrix(read, lines):
    data = read(f"id,tea,jam,milk\n{lines}\n")
    assert data.kind != "matrix" and list(data.columns) == ["tea", "jam", "milk"]


PURCHASES = """Member_number,Date,itemDescription
101,03-02-2021,tea
101,03-02-2021,jam
102,14-02-2021,tea
102,20-03-2021,jam
102,21-03-2021,tea
"""


@pytest.mark.usefixtures("either_parser")
def test_a_log_of_purchases(read, cells):
    data = read(PURCHASES)
    assert (data.kind, cells(data)) == ("counts", {"101": {"tea": 1, "jam": 1}, "102": {"tea": 2, "jam": 1}})
    dates = ["2021-02-03", "2021-02-03", "2021-03-21", "2021-03-20"]
    assert data.values.times.tolist() == np.array(dates, "datetime64[D]").astype(int).tolist()


@pytest.mark.parametrize("options", [{}, {"transpose": True}, {"columns": ["x", "y"], "transpose": True}])
def test_each_cell_keeps_its_time(read, options):
    text = "user,item,rating,timestamp\nu,y,1,10\nv,x,2,20\nu,x,3,30\nv,z,,40\nw,y,5,50\n"
    values = read(text, **options).values[np.array([1, 0])]
    assert values.times.tolist() == (10 * values.cells).tolist()


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("user,item,rating", (4, 100, 1), "ratings"),
        ("user,item,plays", (4, 2, 1), "counts"),
        ("user,game,hours_played", (4.5, 2, 1), "counts"),
        ("userID,artistID,weight", (13883, 11690, 8983), "counts"),
        ("user,item,value", (2, 3, 900), "counts"),
        ("user,item,price", (4, 2, 1), "sets"),
        ("order_id,product_id,quantity", (4, 2, 1), "counts"),
    ],
)
def test_counts_are_no_ratings(read, header, values, kind):
    assert read("{}\n1,7,{}\n1,8,{}\n2,9,{}\n".format(header, *values)).kind == kind


def test_counts_add_up_unless_told_otherwise(read, cells):
    text = "user,item,plays\nu,x,2\nu,x,2\nu,x,5\n"
    assert cells(read(text)) == {"u": {"x": 9}}
    assert cells(read(text, duplicates="last")) == {"u": {"x": 5}}


@pytest.mark.parametrize(
    "text",
    [
        "InvoiceNo,StockCode,Quantity,UnitPrice,CustomerID\n1,7,1,2.5,\n1,8,1,3.5,\n2,7,1,2.5,55\n",
        "order_id,product_id,add_to_cart_order,reordered\n1,7,1,0\n1,8,2,1\n2,7,1,0\n",
        "Source,Target\n1,7\n1,8\n2,7\n",
        "1,7,1700000000\n1,8,1700000060\n2,7,1700000120\n",
    ],
)
def test_baskets_and_links(read, cells, text):
    assert cells(read(text)) == {"1": {"7": 1, "8": 1}, "2": {"7": 1}}


def test_isbns_are_items_though_few_repeat(read):
    lines = (f'"{501 + at // 20}";"0{34332764 + at}{"X" if at == 13 else 5}";"{at % 11}"' for at in range(60))
    data = read("\n".join(lines))
    assert (data.ids, data.columns[13], data.kind) == (["501", "502", "503"], "034332777X", "ratings")


def test_counts_beside_what_describes_them(read, rows):
    shared = read("label\tGroup\tnumOtus\tOtu1\tOtu2\n0.03\tpond\t2\t3\t0\n0.03\tlake\t2\t0\t2\n")
    assert (shared.ids, rows(shared), shared.label, shared.kind) == (
        ["pond", "lake"],
        [[3, 0], [0, 2]],
        None,
        "counts",
    )
    genes = "Geneid,Chr,Start,End,Strand,Length,s1,s2\ng1,chr1,10,19,+,10,7,0\ng2,chr2,50,58,-,9,1,4\n"
    assert (read(genes).columns, read(genes).kind) == (["s1", "s2"], "counts")
    assert rows(read(genes, transpose=True)) == [[7, 1], [0, 4]]
    assert read("OTU ID,a,b,taxonomy\no1,1,2,k__A; p__B\no2,3,4,k__A; p__C\n").kind == "counts"
    assert read("shop,tea,jam,Total\np,1,2,3\nq,4,5,9\n").columns == ["tea", "jam"]
    assert read("shop,tea,jam,Total\np,1,2,3\nq,4,5,7\n").columns == ["tea", "jam", "Total"]
    assert read("chrom,start,end,score\nchr1,1,5,3\nchr1,7,9,4\n").columns == [
        "chrom",
        "start",
        "end",
        "score",
    ]


def test_one_column_of_names_is_a_list_of_strings(write):
    data = load(write("id,name\n1,Ann Lee\n2,Anne Lee\n"), ReadOptions(columns=["name"]))
    assert (data.ids, data.kind, data.compounds[0].cells) == (["1", "2"], "strings", ["Ann Lee", "Anne Lee"])
