"""What a player's token may do. This is the one check, and it refuses by default."""

from enum import Enum, auto
from typing import Any

from croupier_server.auth.tokens import Token
from croupier_server.domain.errors import Reason, Refusal

_PLAYER_FIELDS = ("viewer", "player_id")


class Who(Enum):
    """Who may call a method, besides the owner's back end."""

    NOBODY_ELSE = auto()
    ANY_TOKEN = auto()
    """The method names nothing that is stored."""
    VIEWERS = auto()
    """Any token for the method's game or table, a spectator's included."""
    PLAYERS = auto()
    SEATS = auto()
    """A player's token with `can_play`."""


def check_method(token: Token, who: Who, names: tuple[str, ...]) -> None:
    """Refuse a call that this token could not make with any request."""
    if who is Who.NOBODY_ELSE:
        raise not_allowed("make this call")
    if who is not Who.ANY_TOKEN and names != (token.id_field,):
        raise _not_its_own(token)
    if who is Who.PLAYERS and not token.sub:
        raise not_allowed("add seeds, as it is a spectator's")
    if who is Who.SEATS and not token.can_play:
        raise not_allowed("play, as it was minted without can_play")


def narrow_request(token: Token, who: Who, request: Any) -> None:
    """Refuse a request for another thing or player. An unset player becomes the token's own."""
    if who is not Who.ANY_TOKEN and getattr(request, token.id_field) != token.thing_id:
        raise _not_its_own(token)
    for field in _PLAYER_FIELDS:
        if hasattr(request, field):
            if getattr(request, field) not in ("", token.sub):
                raise not_allowed(f"give another player as {field}")
            setattr(request, field, token.sub)
    if getattr(request, "audit", False):
        raise not_allowed("ask for an audit")
    if getattr(request, "house", False):
        raise not_allowed("ask for the house's view")


def not_allowed(what: str) -> Refusal:
    return Refusal(
        Reason.TOKEN_NOT_ALLOWED, f"This player's token may not {what}; ask its back end."
    )


def _not_its_own(token: Token) -> Refusal:
    return not_allowed(f"reach anything but its own {token.id_field.removesuffix('_id')}, by id")
