"""Handles on stored things. A handle holds only an id, so making one costs no call."""

from croupier._calls import decks, hands, seats, tables
from croupier._calls.call import Handle, SeatHandle
from croupier._sync.methods import handle, paged, unary, watched


class Hand(Handle):
    """A stored hand. Each change also takes `expected_version` and `request_id`."""

    get = unary(hands.get)
    delete = unary(hands.delete)
    take_card = unary(hands.take_card)
    play_card = unary(hands.play_card)
    inspect_card = unary(hands.inspect_card)
    reset_hand = unary(hands.reset_hand)
    sort = unary(hands.sort)
    shuffle = unary(hands.shuffle)
    pass_cards = unary(hands.pass_cards)


class Deck(Handle):
    """A stored deck. Each change also takes `expected_version` and `request_id`."""

    get = unary(decks.get)
    delete = unary(decks.delete)
    shuffle = unary(decks.shuffle)
    cut = unary(decks.cut)
    draw = unary(decks.draw)
    deal = unary(decks.deal)
    return_cards = unary(decks.return_cards)
    gather = unary(decks.gather)


class Seat(SeatHandle):
    """One player's place at a table."""

    get = unary(seats.get)
    legal_actions = unary(seats.legal_actions)
    bet = unary(seats.bet)
    act = unary(seats.act)
    add_chips = unary(seats.add_chips)
    add_seed = unary(seats.add_seed)
    sit_out = unary(seats.sit_out)
    sit_in = unary(seats.sit_in)
    leave = unary(seats.leave)
    advice = unary(seats.advice)


class Table(Handle):
    """A blackjack table."""

    def seat(self, player_id: str) -> Seat:
        """The seat of a player who has joined."""
        return Seat(self._runner, self.id, player_id)

    join = handle(tables.join, seat)
    get = unary(tables.get)
    delete = unary(tables.delete)
    deal = unary(tables.deal)
    retire_shoe = unary(tables.retire_shoe)
    advice = unary(tables.advice)
    events = paged(tables.events)
    watch = watched(tables.watch)
