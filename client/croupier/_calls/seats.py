"""One player's seat at a table."""

from typing import Any

from croupier import v1
from croupier._calls.call import Call, SeatHandle, whole
from croupier._calls.tables import changed
from croupier._names import ActionLike, SystemLike, action_name, action_number, counting_system
from croupier.errors import NotFoundError


def _of(seat: SeatHandle) -> dict[str, Any]:
    return {"table_id": seat.table_id, "player_id": seat.player_id}


def _seat_in(table: v1.Table, player_id: str) -> v1.Seat:
    for seat in table.seats:
        if seat.player_id == player_id:
            return seat
    raise NotFoundError(
        f"No player {player_id!r} sits at this table; join it first.", "PLAYER_NOT_SEATED"
    )


def get(self: SeatHandle) -> Call[v1.Seat]:
    """The seat as it stands."""
    request = v1.GetTableRequest(table_id=self.table_id)
    return Call(request, lambda reply: _seat_in(reply.table, self.player_id))


def legal_actions(self: SeatHandle) -> Call[list[str]]:
    """The names of the actions that `act` accepts now; none unless it is this seat's turn."""
    seat = get(self)
    return Call(
        seat.request, lambda reply: [action_name(one) for one in seat.result(reply).legal_actions]
    )


def bet(
    self: SeatHandle, amount: int | None = None, *, turn_token: str = "", request_id: str = ""
) -> Call[v1.Table]:
    """Put down a bet, by default the least allowed. The deal comes when every seat has bet."""
    return changed(
        v1.PlaceBetRequest(**_of(self), amount=amount, turn_token=turn_token, request_id=request_id)
    )


def act(
    self: SeatHandle, action: ActionLike, *, turn_token: str = "", request_id: str = ""
) -> Call[v1.Table]:
    """Make a decision, by its name or as an analysis's `best` gives it."""
    number = action_number(action)
    return changed(
        v1.ActRequest(**_of(self), action=number, turn_token=turn_token, request_id=request_id)
    )


def add_chips(self: SeatHandle, amount: int, *, request_id: str = "") -> Call[v1.Table]:
    """Add to the balance."""
    return changed(v1.AddChipsRequest(**_of(self), amount=amount, request_id=request_id))


def add_seed(
    self: SeatHandle, seed: str, *, commitment: str = "", request_id: str = ""
) -> Call[v1.Table]:
    """Mix unguessable text into the next shoe. With its `commitment`, only into that very shoe."""
    return changed(
        v1.AddSeedRequest(**_of(self), seed=seed, commitment=commitment, request_id=request_id)
    )


def sit_out(self: SeatHandle, *, request_id: str = "") -> Call[v1.Table]:
    """Let the table deal without this seat, until it sits in or bets."""
    return changed(v1.SitOutRequest(**_of(self), request_id=request_id))


def sit_in(self: SeatHandle, *, request_id: str = "") -> Call[v1.Table]:
    """Have the table wait for this seat's bet again."""
    return changed(v1.SitInRequest(**_of(self), request_id=request_id))


def leave(self: SeatHandle, *, request_id: str = "") -> Call[v1.LeaveTableResponse]:
    """Give up the seat. The reply has its `chips`, and `chips_final` unless a hand is unsettled."""
    return whole(v1.LeaveTableRequest(**_of(self), request_id=request_id), v1.LeaveTableResponse)


def advice(self: SeatHandle, *, system: SystemLike = "hi_lo") -> Call[v1.GetAdviceResponse]:
    """The value of each of this seat's legal actions, the `best`, and the count."""
    request = v1.GetAdviceRequest(**_of(self), system=counting_system(system))
    return whole(request, v1.GetAdviceResponse, analysis=True)
