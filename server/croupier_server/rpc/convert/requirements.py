"""Catan requirements, players and boards."""

from collections.abc import Sequence

from croupier import v1
from croupier_server.domain import limits
from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.requirements.checking import Board, Check, Player
from croupier_server.domain.requirements.grammar import check_requirement, parse_requirements
from croupier_server.domain.requirements.requirement import Item, Requirement
from croupier_server.rpc.convert.scalars import EnumMap, given

_ITEMS = EnumMap(Item, v1.ItemType)


def read_requirements(text: str, messages: Sequence[v1.Requirement]) -> list[Requirement]:
    limits.check_limit("requirements", len(messages), limits.MAX_REQUIREMENTS)
    if text and messages:
        raise Refusal(Reason.INVALID_REQUEST, "Give either text or requirements, not both.")
    if messages:
        return [_read_requirement(message) for message in messages]
    return parse_requirements(text)


def read_player(message: v1.CatanPlayer) -> Player:
    return Player(
        _read_nodes("settlements", message.settlements),
        _read_nodes("cities", message.cities),
        message.victory_points,
        message.route_length,
    )


def read_board(message: v1.CatanBoard) -> Board:
    limits.check_limit("node lists", len(message.node_lists), limits.MAX_NODE_LISTS)
    node_lists: dict[str, frozenset[int]] = {}
    for name, node_list in message.node_lists.items():
        _check_list_name(name)
        if name.upper() in node_lists:
            raise Refusal(
                Reason.INVALID_REQUEST, f"Node list {quote(name.upper())} is given twice; keep one."
            )
        node_lists[name.upper()] = _read_nodes("nodes in a node list", node_list.nodes)
    return Board(_read_nodes("ports", message.ports), node_lists)


def requirement_message(requirement: Requirement) -> v1.Requirement:
    return v1.Requirement(
        req_type=_ITEMS.numbers[Item(requirement.req_type)],
        count=requirement.count,
        at_port=requirement.at_port,
        at_coord_list=requirement.at_coord_list or "",
        text=str(requirement),
        description=requirement.describe(),
    )


def check_message(check: Check) -> v1.RequirementCheck:
    return v1.RequirementCheck(
        requirement=requirement_message(check.requirement),
        met=check.met,
        have=check.have,
        short_by=check.short_by,
        location_met=check.location_met,
        missing=check.missing,
    )


def _read_nodes(what: str, nodes: Sequence[int]) -> frozenset[int]:
    limits.check_limit(what, len(nodes), limits.MAX_NODES)
    return frozenset(nodes)


def _check_list_name(name: str) -> None:
    limits.check_limit("characters in a node list's name", len(name), limits.MAX_NAME_CHARACTERS)


def _read_requirement(message: v1.Requirement) -> Requirement:
    _check_list_name(message.at_coord_list)
    requirement = Requirement(
        _ITEMS.read(message.req_type, "req_type"),
        given(message, "count", 1),
        message.at_port,
        message.at_coord_list.upper() or None,
    )
    check_requirement(requirement)
    return requirement
