"""Joining messages that are already serialized, which is far cheaper than parsing them again."""

_LENGTH_DELIMITED = 2


def as_field(number: int, *parts: bytes) -> bytes:
    """Wrap a message as a field of another. Its parts are each some of its serialized fields."""
    header = bytearray()
    for varint in (number << 3 | _LENGTH_DELIMITED, sum(map(len, parts))):
        while varint >= 0x80:
            header.append(varint & 0x7F | 0x80)
            varint >>= 7
        header.append(varint)
    return b"".join((header, *parts))
