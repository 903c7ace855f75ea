"""What a header says about its column."""

import re


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# In order of preference.
LABELS = _words("label class target species classlabel labels diagnosis outcome variety cultivar")
VALUES = _words("rating ratings score stars value weight count plays playcount quantity vote grade")

_RATERS = _words("user uid username rater critic reviewer customer member person viewer reader listener row")
_ITEMS = _words(
    "item iid movie film product book isbn asin song track artist game anime joke business title column col"
)
_IDS = _words("id ids uuid guid name names rowname rownames identifier unnamed0")
_KEYS = _words("index idx key no nr number code sample subject patient word")
_TIMES = _words("timestamp time date datetime ts year unixtime ratedat createdat")
_ORDINARY_ENDING = r"(?:ac|pa|val|gr|hum|lip|sol|liqu|flu|m|b|rap|hybr|cov|o|orch|a|k|v)id$"


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _subject(name: str) -> str:
    """`user` for userId, User-ID and user_name."""
    key = _key(name)
    ending = next((ending for ending in ("id", "idx", "name", "title") if key.endswith(ending)), "")
    return key if key in _RATERS + _ITEMS else key.removesuffix(ending)


def label_rank(name: str) -> int | None:
    key = _key(name)
    return LABELS.index(key) if key in LABELS else None


def value_rank(name: str) -> int | None:
    key = _key(name)
    return next((rank for rank, word in enumerate(VALUES) if key.endswith(word)), None)


def names_rater(name: str) -> bool:
    return _subject(name) in _RATERS


def names_item(name: str) -> bool:
    return _subject(name) in _ITEMS


def names_time(name: str) -> bool:
    return _key(name) in _TIMES


def names_id(name: str) -> bool:
    """id, PassengerId, sample_id, name."""
    key = _key(name)
    return key in _IDS or (
        "id" in key and bool(re.search(r"[\W_](?i:id)$|[a-z](?:Id|ID)$|^(?i:id)[\W_]", name))
    )


def may_name_id(name: str) -> bool:
    """PASSENGERID, user, index: an id if the values are all different, too."""
    key = _key(name)
    runs_into_id = key.endswith("id") and not re.search(_ORDINARY_ENDING, key)
    return runs_into_id or name == "#" or key in _KEYS or names_rater(name) or names_item(name)


def names_name(name: str) -> bool:
    return _key(name).endswith(("name", "title"))


def is_heading(cell: str) -> bool:
    """A word far likelier to be a header than data."""
    return _key(cell) in _IDS + LABELS + _KEYS[:3] or _subject(cell) in _RATERS + _ITEMS


def names_total(cell: str) -> bool:
    return _key(cell) in _words("total totals grandtotal sum average avg mean gesamt summe")


def opens_note(cell: str) -> bool:
    """Source: census, Notes, * estimated."""
    words = "(data )?sources?|(foot)?notes?|n\\.?b\\.?|key|legend|quelle|exported|generated|(last )?updated"
    return bool(re.match(rf"[*#©†]|copyright\b|({words})\s*(:|$)", cell, re.IGNORECASE))
