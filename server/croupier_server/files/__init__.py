"""Users' files: reading and writing charts and tables of index plays, as text or workbooks."""

from croupier_server.files.chart_csv import write_chart
from croupier_server.files.chart_labels import card_label, hand_rows, row_label
from croupier_server.files.index_csv import write_indices
from croupier_server.files.play_codes import MAX_PRIVATE_CODES, play_code
from croupier_server.files.saved_files import read_chart, read_indices
from croupier_server.files.sheet import check_file

__all__ = [
    "MAX_PRIVATE_CODES",
    "card_label",
    "check_file",
    "hand_rows",
    "play_code",
    "read_chart",
    "read_indices",
    "row_label",
    "write_chart",
    "write_indices",
]
