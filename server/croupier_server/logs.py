"""The log of the server and its workers: one JSON object to a line, on standard error."""

import json
import logging
import traceback
from datetime import UTC, datetime

_STANDARD = {*vars(logging.makeLogRecord({})), "message"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage().partition("\n")[0],
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's text can quote a card, a seed or a key, so only its place is kept.
            entry["error"] = type(error).__name__
            entry["stack"] = [
                f"{frame.filename}:{frame.lineno} {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return json.dumps(entry, default=str)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """gRPC logs an error if a caller hangs up just as it is answered, which is no fault."""
    # The class is matched by name, so that a worker need not import gRPC.
    classes = type(record.exc_info and record.exc_info[1]).__mro__
    hung_up = any(kind.__name__ == "InternalError" for kind in classes)
    return not (hung_up and record.name.startswith("grpc"))


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    handler.addFilter(_is_worth_logging)
    logging.basicConfig(level=logging.ERROR, handlers=[handler])
    logging.captureWarnings(True)  # Python would print a warning as plain text.
    for name in ("croupier_server", "py.warnings"):
        logging.getLogger(name).setLevel(level.upper())
