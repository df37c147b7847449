"""The steps that change which piles there are and who sees them. None of them starts a deal."""

from dataclasses import replace

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.games import events
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.piles import Pile, PileSetting, check_layout


def set_pile(change: GameChange, setting: PileSetting, *, lasting: bool) -> None:
    game, name, seen_by = change.game, setting.name, setting.seen_by
    seen_by.check("pile", name)
    if setting.cards:
        raise Refusal(
            Reason.INVALID_REQUEST, "Give a pile its starting cards as the game is created."
        )
    game.piles.setdefault(name, Pile(name, seen_by, secret_places=setting.secret_places))
    pile = change.touch(name)
    if setting.secret_places and not pile.secret_places:
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"{quote(name)} was made without secret places, which can't change; add another pile.",
        )
    pile.seen_by = seen_by
    check_layout(game.piles.values())
    if lasting:
        layout = {one.name: one for one in game.layout}
        kept = layout.get(name) or PileSetting(name, secret_places=pile.secret_places)
        layout[name] = replace(kept, seen_by=seen_by)
        game.layout, game.layout_changed = list(layout.values()), True
        check_layout(game.layout)
    # A verifier that knows nothing of starting cards would call it false to show any between deals.
    is_known = not game.deal and game.has_starting_cards(name)
    shown = events.NOTHING if is_known else change.show(pile, pile.cards)
    event = events.PileSet(name, seen_by, shown, pile.secret_places, lasting)
    change.record(event, *seen_by.players)


def remove_pile(change: GameChange, name: str) -> None:
    game, pile = change.game, change.game.pile(name)
    if pile is game.first_pile or game.has_starting_cards(name):
        raise Refusal(
            Reason.INVALID_REQUEST,
            f"Cards go back to {quote(name)} at each new deal, so it can't be removed.",
        )
    if pile.cards:
        raise Refusal(
            Reason.PILE_NOT_EMPTY,
            f"{quote(name)} is not empty; move its cards first, or remove it after a new deal.",
        )
    del game.piles[name]
    game.layout = [kept for kept in game.layout if kept.name != name]
    game.layout_changed, game.guards.pile_removed = True, change.version
    change.record(events.PileRemoved(name), name)


def reset_piles(change: GameChange) -> None:
    game = change.game
    game.reset_piles(change.version)
    piles = [replace(pile, cards=()) for pile in game.layout] if game.layout_changed else []
    for pile in piles:
        change.spend_on_texts(pile.name, *pile.seen_by.players)
    change.record(events.PilesReset(piles))
