"""What a header says about its column."""

import re
from collections.abc import Sequence
from functools import lru_cache


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# In order of preference.
LABELS = _words("label class target species classlabel labels diagnosis outcome variety cultivar")
VALUES = _words(
    "rating ratings score stars value weight count plays playcount quantity qty vote grade hours clicks"
)

_RATERS = _words("user uid username rater critic reviewer customer member person viewer reader listener row")
_ITEMS = _words(
    "item iid movie film product book isbn asin song track artist game anime joke business stock sku title"
    " column col"
)
_IDS = _words("id ids uuid guid name names rowname rownames identifier unnamed0")
_KEYS = _words("index idx key no nr number code sample subject patient word")
_OBSERVED = _words(
    "plot site station quadrat transect specimen participant respondent student employee store"
)
_TIMES = _words("timestamp time date datetime ts year unixtime ratedat createdat")
_ENDINGS = _words("id idx name title number no code description")
_BASKETS = _words("order transaction invoice basket receipt session visitor playlist")
_COUNTS = _words(
    "count counts plays playcount listens quantity qty hours minutes playtime clicks views visits purchases"
    " frequency freq reads abundance n"
)
_SERIALS = _words("phone telephone isbn isbn13 ssn ean upc barcode sku mrn")
_CODES = _words("zip zipcode postcode postalcode plz pincode fips")
_PROSE = _words(
    "text description desc review comment comments plot summary synopsis overview abstract message body"
    " content sentence question answer tweet note notes feedback bio lyrics address"
)
_LISTS = _words(
    "tags tag genres genre keywords categories topics labels skills ingredients authors cast actors amenities"
    " interests languages hobbies items"
)
_AXES = ({"x", "y", "z"}, {"r", "g", "b"}, {"red", "green", "blue"}, {"easting", "northing"})
_UNITS = "[mck]?m|[mk]?g|m?s|in|ft|lbs?|usd|eur|gbp|pct|percent|ppm|kwh"
_ORDINARY_ENDING = r"(?:ac|pa|val|gr|hum|lip|sol|liqu|flu|m|b|rap|hybr|cov|o|orch|a|k|v)id$"


@lru_cache(1 << 16)
def key_of(name: str) -> str:
    """Only its letters and digits, in lower case."""
    return "".join(filter(str.isalnum, name.casefold()))


def words_of(name: str) -> list[str]:
    """pickup and lat for pickup_lat, pickupLat and "Pickup lat"."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _last_word(name: str) -> str:
    return "".join(words_of(name)[-1:])


def subject_of(name: str) -> str:
    """`user` for userId, User-ID, user_name and user_number."""
    key = key_of(name)
    ending = next((ending for ending in _ENDINGS if key.endswith(ending)), "")
    return key if key in _RATERS + _ITEMS else key.removesuffix(ending)


def label_rank(name: str) -> int | None:
    key = key_of(name)
    return LABELS.index(key) if key in LABELS else None


def value_rank(name: str) -> int | None:
    key = key_of(name)
    if key.endswith(("discount", "account")):
        return None
    return next((rank for rank, word in enumerate(VALUES) if key.endswith(word)), None)


def names_rater(name: str) -> bool:
    return subject_of(name) in _RATERS


def names_item(name: str) -> bool:
    return subject_of(name) in _ITEMS


def names_basket(name: str) -> bool:
    """order_id, InvoiceNo: it may stand for a rater, in a list of what was bought together."""
    return subject_of(name) in _BASKETS


def names_link(first: str, second: str) -> bool:
    """The two ends of a network's link."""
    ends = key_of(first), key_of(second)
    return ends in (("source", "target"), ("from", "to"), ("node1", "node2"), ("origin", "destination"))


def names_count(name: str) -> bool:
    return _last_word(name) in _COUNTS or words_of(name)[:1] in (["hours"], ["playtime"])


def names_rating(name: str) -> bool:
    return key_of(name).endswith(("rating", "ratings", "stars", "vote", "grade"))


def names_price(name: str) -> bool:
    return _last_word(name) in ("price", "cost")


def names_counted_thing(name: str) -> bool:
    """gene_id, OTU ID: the rows of a table of counts."""
    return subject_of(name) in ("gene", "otu", "asv", "transcript", "taxon", "term")


def names_time(name: str) -> bool:
    """timestamp, order_date, rated_at; but not play_time, which is an amount."""
    return (
        key_of(name) in _TIMES
        or _last_word(name) in ("date", "timestamp", "at")
        or key_of(name) == "eventtime"
    )


def mentions_time(name: str) -> bool:
    """Whether large numbers under it may be dates."""
    return bool(re.search(r"(?i)date|time|epoch|^ts$|^dob$|[_ ]at$|(?-i:[a-z]At)$", name))


def names_code(name: str) -> bool:
    """postcode, area_code: digits under it are no amounts."""
    key = key_of(name)
    if key.startswith(("lines", "years")):  # of code
        return False
    return key in _CODES or (key.endswith(("code", "zip")) and _last_word(name) in ("code", *_CODES))


def names_serial(name: str) -> bool:
    """phone, account_number: if the values are all different, they identify the rows."""
    key = key_of(name)
    return key in _SERIALS or (
        key.endswith(("number", "no", "key")) and _last_word(name) in ("number", "no", "key")
    )


def names_counter(name: str) -> bool:
    """What spreadsheets, pandas and R call a column of row numbers."""
    if name in ("", "#") or re.fullmatch(r"X(\.\d)?|\.\.\.1|Unnamed: 0(\.\d)*", name):
        return True
    return key_of(name) in ("index", "level0", "no", "nr", "sno", "srno", "slno", "rownumber", "rownum")


def names_prose(name: str) -> bool:
    return _last_word(name) in _PROSE


def names_list(name: str) -> bool:
    return _last_word(name) in _LISTS


def names_id(name: str) -> bool:
    """id, PassengerId, sample_id, name."""
    key = key_of(name)
    return key in _IDS or (
        "id" in key and bool(re.search(r"[\W_](?i:id)$|[a-z](?:Id|ID)$|^(?i:id)[\W_]", name))
    )


def names_key(name: str) -> bool:
    """An id that is no name."""
    return names_id(name) and not names_name(name)


def names_observed(name: str) -> bool:
    """In the singular: a count of them would be `plots`."""
    return key_of(name) in _OBSERVED


def may_name_id(name: str) -> bool:
    """PASSENGERID, user, index: an id if the values are all different, too."""
    key = key_of(name)
    runs_into_id = key.endswith("id") and not re.search(_ORDINARY_ENDING, key)
    is_key = name == "#" or key in _KEYS or names_serial(name) or names_code(name)
    return runs_into_id or is_key or names_rater(name) or names_item(name)


def names_name(name: str) -> bool:
    return key_of(name).endswith(("name", "title"))


def names_name_part(name: str) -> bool:
    """first_name, Surname: many rows may share one."""
    return bool(re.fullmatch("(first|last|middle|given|family|sur|fore)name", key_of(name)))


def name_axes(names: Sequence[str]) -> bool:
    """x, y and z, or pos_x and pos_y."""
    if len(names) > 3:
        return False
    words = [set(words_of(name)) for name in names]
    differing = set.union(*words) - set.intersection(*words)
    return len(differing) == len(names) and any(differing <= axes for axes in _AXES)


def name_one_unit(names: Sequence[str]) -> bool:
    """length_cm and `width (cm)`."""
    unit = _last_word(names[0])
    return bool(re.fullmatch(_UNITS, unit)) and all(_last_word(name) == unit for name in names)


def is_heading(cell: str) -> bool:
    """A word far likelier to be a header than data."""
    return key_of(cell) in _IDS + LABELS + _KEYS[:3] or subject_of(cell) in _RATERS + _ITEMS


def names_total(cell: str) -> bool:
    return key_of(cell) in _words("total totals grandtotal sum average avg mean gesamt summe")


def opens_note(cell: str) -> bool:
    """Source: census, Notes, * estimated."""
    words = "(data )?sources?|(foot)?notes?|n\\.?b\\.?|key|legend|quelle|exported|generated|(last )?updated"
    return bool(re.match(rf"[*#©†]|copyright\b|({words})\s*(:|$)", cell, re.IGNORECASE))
