"""JSON, JSON Lines and GeoJSON."""

import json
import re
from dataclasses import replace
from typing import Any

from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.io.formats.fields import Repeating
from simcli.io.formats.records import read_object
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    repeating = Repeating(plain)
    repeating.pairs = pairs
    return repeating


def _values(source: Source) -> tuple[list[Any], list[int], str]:
    """Each top-level value, where it starts, and the text."""
    text, values, starts = source.text(), [], []
    decode = json.JSONDecoder(object_pairs_hook=_object).raw_decode
    next_value, at = re.compile(r"\S").search, 0
    try:
        while found := next_value(text, at):
            value, at = decode(text, found.start())
            values.append(value)
            starts.append(found.start())
    except json.JSONDecodeError as error:
        raise SimcliError(
            f"{source.name}, line {error.lineno}, column {error.colno}: not valid JSON "
            f"({error.msg.removesuffix(' at')}). Correct it, or name another format with --from."
        ) from None
    except ValueError:
        raise SimcliError(f"{source.name} holds a number too large for a float.") from None
    return values, starts, text


def _feature_record(feature: dict[str, Any]) -> dict[str, Any]:
    """A GeoJSON feature's id and properties, and its position if it is a point."""
    record = ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
    if (geometry := feature.get("geometry")) and geometry["type"] == "Point":
        record["longitude"], record["latitude"] = geometry["coordinates"][:2]
    return record


def read(source: Source, options: ReadOptions, *, lines: bool = False) -> Table | Dataset:
    values, starts, text = _values(source)
    if all(type(value) is dict and len(value) == 1 for value in values) and len(values) > 1:
        pairs = [pair for value in values for pair in value.items()]
        if pairs[0][0] != pairs[1][0] and isinstance(pairs[0][1], (dict, list)):  # {row: {…}} on each line
            return read_object(_object(pairs), source.name, options)
    if len(values) == 1 and isinstance(values[0], dict) and values[0].get("type") == "FeatureCollection":
        with source.parsing("GeoJSON"):
            records = list(map(_feature_record, values[0]["features"]))
        return read_object(records, source.name, options)
    if len(values) == 1 and not (lines and isinstance(values[0], dict)):
        return read_object(values[0], source.name, options)
    content = read_object(values, source.name, options)
    if isinstance(content, Table) and len(content) == len(values):
        return replace(content, place=lambda row: f"line {text.count('\n', 0, starts[row]) + 1}")
    return content


def read_lines(source: Source, options: ReadOptions) -> Table | Dataset:
    return read(source, options, lines=True)
