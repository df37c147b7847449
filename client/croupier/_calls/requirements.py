"""Catan requirements."""

from collections.abc import Iterable, Mapping
from typing import Any

from croupier import v1
from croupier._calls.call import Call, whole

Requirements = str | Iterable[v1.Requirement]


def _either(requirements: Requirements) -> dict[str, Any]:
    return {"text" if isinstance(requirements, str) else "requirements": requirements}


def parse(self: object, text: str) -> Call[v1.ParseRequirementsResponse]:
    """The `requirements` in a string, its canonical `text`, and its `description`."""
    return whole(v1.ParseRequirementsRequest(text=text), v1.ParseRequirementsResponse)


def format_text(self: object, requirements: Iterable[v1.Requirement]) -> Call[str]:
    """The canonical string, such as "2C@N2,8V"."""
    return Call(v1.FormatRequirementsRequest(requirements=requirements), lambda reply: reply.text)


def describe(self: object, requirements: Requirements) -> Call[str]:
    """The requirements in plain English."""
    request = v1.DescribeRequirementsRequest(**_either(requirements))
    return Call(request, lambda reply: reply.description)


def check(
    self: object,
    requirements: Requirements,
    *,
    settlements: Iterable[int] = (),
    cities: Iterable[int] = (),
    victory_points: int = 0,
    route_length: int = 0,
    ports: Iterable[int] = (),
    node_lists: Mapping[str, Iterable[int]] | None = None,
) -> Call[v1.CheckRequirementsResponse]:
    """Whether all are `met`, and `checks` that say what each lacks. Places are node coordinates."""
    player = v1.CatanPlayer(
        settlements=settlements,
        cities=cities,
        victory_points=victory_points,
        route_length=route_length,
    )
    lists = {name: v1.NodeList(nodes=nodes) for name, nodes in (node_lists or {}).items()}
    board = v1.CatanBoard(ports=ports, node_lists=lists)
    request = v1.CheckRequirementsRequest(**_either(requirements), player=player, board=board)
    return whole(request, v1.CheckRequirementsResponse)
