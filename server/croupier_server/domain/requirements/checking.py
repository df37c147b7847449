"""Whether a player meets a requirement, and what is missing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.requirements.requirement import Item, Requirement


@dataclass(frozen=True, slots=True)
class Player:
    settlements: frozenset[int] = frozenset()
    cities: frozenset[int] = frozenset()
    victory_points: int = 0
    route_length: int = 0

    def __post_init__(self) -> None:
        if both := self.settlements & self.cities:
            raise Refusal(
                Reason.INVALID_REQUEST,
                f"Node {min(both)} is given as both a settlement and a city; list it once.",
            )
        if min(self.victory_points, self.route_length) < 0:
            raise Refusal(
                Reason.INVALID_REQUEST, "Set victory_points and route_length to 0 or more."
            )


@dataclass(frozen=True, slots=True)
class Board:
    ports: frozenset[int] = frozenset()
    node_lists: Mapping[str, frozenset[int]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Check:
    requirement: Requirement
    have: int
    location_met: bool

    @property
    def short_by(self) -> int:
        return max(0, self.requirement.count - self.have)

    @property
    def met(self) -> bool:
        return self.location_met and not self.short_by

    @property
    def missing(self) -> str:
        """What the player lacks, in words; empty when met."""
        wanted = self.requirement
        lacks = []
        if self.short_by:
            lacks.append(f"{self.short_by} more {wanted.noun(self.short_by)}")
        if not self.location_met:
            lacks.append(f"{'one' if lacks else 'a ' + wanted.noun(1)} {wanted.place}")
        return ", with ".join(lacks)


def check(requirement: Requirement, player: Player, board: Board) -> Check:
    if requirement.req_type == Item.VICTORY_POINTS:
        return Check(requirement, player.victory_points, location_met=True)
    if requirement.req_type == Item.ROUTE_LENGTH:
        return Check(requirement, player.route_length, location_met=True)
    pieces = player.cities if requirement.req_type == Item.CITY else player.settlements
    nodes = _required_nodes(requirement, board)
    location_met = nodes is None or not pieces.isdisjoint(nodes)
    return Check(requirement, len(pieces), location_met)


def _required_nodes(requirement: Requirement, board: Board) -> frozenset[int] | None:
    name = requirement.at_coord_list
    if not name:
        return board.ports if requirement.at_port else None
    if name not in board.node_lists:
        raise Refusal(
            Reason.UNDEFINED_NODE_LIST,
            f"{requirement} needs node list {name}, which the board lacks; add it to node_lists.",
        )
    return board.node_lists[name]
