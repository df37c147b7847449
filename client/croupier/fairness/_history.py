"""A table's events as a JSON file."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from google.protobuf import json_format

from croupier import v1
from croupier._requests import wrong_type
from croupier.errors import InvalidArgumentError

_VERSION = 1


class History(NamedTuple):
    events: list[v1.Event]
    last_event: int
    """How far the file says that it goes; 0 if it doesn't say."""


def dump_history(events: Iterable[v1.Event]) -> str:
    """JSON text, with one event to a line in the standard JSON form of protobuf."""
    listed = list(events)
    lines = ",\n".join(json.dumps(json_format.MessageToDict(event)) for event in listed)
    last = listed[-1].number if listed else 0
    return f'{{"version": {_VERSION}, "lastEvent": {last}, "events": [\n{lines}\n]}}\n'


def load_history(data: str | bytes) -> History:
    """Read what `dump_history` wrote, or what grpcurl printed from ListEvents or WatchEvents."""
    if not isinstance(data, str | bytes | bytearray):
        raise wrong_type("data", "a file's text or bytes", data)
    events: list[v1.Event] = []
    last_event = 0
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data))
        for document in _documents(text.lstrip("\ufeff")):
            if isinstance(document, list):
                entries = document
            elif not isinstance(document, dict):
                raise ValueError("it holds no list of events")
            elif "number" in document:
                entries = [document]
            elif int(document.get("version", _VERSION)) != _VERSION:
                raise ValueError("its version is not one that this Croupier knows, so upgrade")
            else:
                entries = document.get("events", [])
                last_event = int(document.get("lastEvent", last_event))
            events += [_event(entry) for entry in entries]
        if not events:
            raise ValueError("it holds no events")
    except (ValueError, TypeError, OverflowError, RecursionError, json_format.ParseError) as error:
        why = str(error).partition("\n")[0][:200].rstrip(".")
        why = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in why)
        raise InvalidArgumentError(
            f"That is not a table's history in JSON: {why}.", "INVALID_REQUEST"
        ) from None
    return History(events, last_event)


def _documents(text: str) -> Iterator[Any]:
    """grpcurl prints one JSON document after another."""
    decoder, position = json.JSONDecoder(), 0
    while True:
        while text[position : position + 1].isspace():
            position += 1
        if position == len(text):
            return
        document, position = decoder.raw_decode(text, position)
        yield document


def _event(entry: object) -> v1.Event:
    if not isinstance(entry, dict):
        raise ValueError("an event is not an object")
    try:
        json.dumps(entry, ensure_ascii=False).encode()
    except UnicodeEncodeError:  # which, in a field's name, protobuf makes a SystemError of
        raise ValueError("an event holds text that is not valid Unicode") from None
    return json_format.ParseDict(entry, v1.Event(), ignore_unknown_fields=True)
