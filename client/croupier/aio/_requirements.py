"""Catan requirements."""

from collections.abc import Iterable, Mapping

from croupier import v1
from croupier._call import Call, Metadata
from croupier._requests import (
    Numbers,
    Seconds,
    build,
    listed,
    pairs,
)
from croupier.aio._caller import Caller

Requirements = v1.Requirement | Iterable[v1.Requirement] | v1.ParseRequirementsResponse


class RequirementCalls(Caller):
    async def parse_requirements(
        self, text: str, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> v1.ParseRequirementsResponse:
        """The `requirements` in a string, its canonical `text`, and its `description`."""
        request = build(v1.ParseRequirementsRequest, text=text)
        call = Call(request, timeout, metadata)
        return await self._runner.run(call, v1.ParseRequirementsResponse)

    async def format_requirements(
        self, requirements: Requirements, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> str:
        """The canonical string, such as "2C@N2,8V"."""
        request = build(v1.FormatRequirementsRequest, requirements=_unwrapped(requirements))
        call = Call(request, timeout, metadata)
        reply = await self._runner.run(call, v1.FormatRequirementsResponse)
        return reply.text

    async def describe_requirements(
        self,
        requirements: str | Requirements,
        *,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> str:
        """The requirements in plain English."""
        request = build(v1.DescribeRequirementsRequest, **_text_or_messages(requirements))
        call = Call(request, timeout, metadata)
        reply = await self._runner.run(call, v1.DescribeRequirementsResponse)
        return reply.description

    async def check_requirements(
        self,
        requirements: str | Requirements,
        *,
        settlements: Numbers = (),
        cities: Numbers = (),
        victory_points: int = 0,
        route_length: int = 0,
        ports: Numbers = (),
        node_lists: Mapping[str, Numbers] | None = None,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.CheckRequirementsResponse:
        """Check whether a player has `met` every requirement. `checks` says what each one lacks.

        Settlements, cities, ports and node lists are given as node coordinates.
        """
        player = build(
            v1.CatanPlayer,
            settlements=settlements,
            cities=cities,
            victory_points=victory_points,
            route_length=route_length,
        )
        lists = {name: {"nodes": listed(nodes)} for name, nodes in pairs("node_lists", node_lists)}
        board = build(v1.CatanBoard, ports=ports, node_lists=lists)
        request = build(
            v1.CheckRequirementsRequest,
            **_text_or_messages(requirements),
            player=player,
            board=board,
        )
        call = Call(request, timeout, metadata)
        return await self._runner.run(call, v1.CheckRequirementsResponse)


def _unwrapped(given: str | Requirements) -> str | Requirements:
    return given.requirements if isinstance(given, v1.ParseRequirementsResponse) else given


def _text_or_messages(requirements: str | Requirements) -> dict[str, str | Requirements]:
    return {"text" if isinstance(requirements, str) else "requirements": _unwrapped(requirements)}
