"""The contract with its comments, which the generated stubs leave out.

`make proto` writes `contract.binpb` from the protos. It is read when it is first asked for.
"""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from textwrap import dedent
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet


@cache
def commented_files() -> dict[str, FileDescriptorProto]:
    """Each proto file by its name. Most of the source's locations have no comment, and are cut."""
    contract = FileDescriptorSet.FromString((files(__package__) / "contract.binpb").read_bytes())
    for file in contract.file:
        commented = [one for one in file.source_code_info.location if one.leading_comments]
        file.source_code_info.CopyFrom(type(file.source_code_info)(location=commented))
    return {file.name: file for file in contract.file}


def comments() -> dict[str, str]:
    """Each comment, by the full name of what it describes. An enum's value is named inside it."""
    return dict(pair for file in commented_files().values() for pair in _comments_in(file))


def _comments_in(file: FileDescriptorProto) -> Iterator[tuple[str, str]]:
    for location in file.source_code_info.location:
        # A path is a field's number and then an index into that field, again and again.
        part: Any = file
        names = [file.package]
        for number, index in zip(location.path[::2], location.path[1::2], strict=False):
            part = getattr(part, part.DESCRIPTOR.fields_by_number[number].name)[index]
            names.append(part.name)
        if len(location.path) % 2 == 0:
            yield ".".join(names), dedent(location.leading_comments).strip()
