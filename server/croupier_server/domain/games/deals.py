"""Opening and closing a game, and the life cycle of a deal: committed, started and ended."""

from collections import Counter
from collections.abc import Sequence

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.fairness import SECRET_BYTES
from croupier_server.domain.games import events, seeding
from croupier_server.domain.games.card_set import card_set, numbered_run, sorted_lines, turned
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.game import Deal, Game, Pile, PileSetting, check_layout
from croupier_server.domain.games.seal import Seal, cards_of_markers
from croupier_server.domain.journal import Entropy

_USUAL_LAYOUT = (PileSetting("stock"),)
_SEAL_BYTES_PER_CARD = 64
"""A seal's two hashes count towards a play's size, which bounds how many seals one play makes."""


def open_game(
    codes: Sequence[str],
    piles: Sequence[PileSetting],
    entropy: Entropy,
    *,
    stacked: bool = False,
    sealed: bool = False,
) -> GameChange:
    if sealed and stacked:
        raise Refusal(
            Reason.INVALID_REQUEST,
            "A sealed game is always shuffled; leave shuffle or sealed unset.",
        )
    layout = list(piles or _USUAL_LAYOUT)
    for pile in layout:
        pile.check()
    check_layout(layout)
    name, uses = Counter(pile.name for pile in layout).most_common(1)[0]
    if uses > 1:
        raise Refusal(Reason.INVALID_REQUEST, f"Two piles are called {quote(name)}; rename one.")
    lines = sorted_lines(codes if sealed else set(codes))
    given = numbered_run(range(len(codes))) if sealed else card_set(lines).run(codes)
    first_deal = _new_deal(1, lines, entropy, sealed)
    game = Game(lines, "".join(sorted(given)), given if stacked else "", layout, first_deal, {})
    game.reset_piles()
    change = GameChange(game, 0, entropy)
    change.record(events.GameCreated(layout, stacked, change.publish(game.sorted_cards), sealed))
    _publish_commitment(change)
    return change


def close_game(change: GameChange) -> None:
    """Reveal the current deal, but not the next: its stack could expose a withheld deal."""
    end_deal(change, reveal=True)
    change.record(events.GameDeleted())


def start_deal(change: GameChange) -> None:
    game = change.game
    deal = game.deal = game.next_deal
    if deal.pledges:
        seeding.check_closed(deal, "start the deal")
    seeds = deal.seed_texts
    change.record(events.DealStarted(deal.number, deal.commitment, seeds), *seeds)
    game.next_deal = _new_deal(deal.number + 1, game.codes, change.entropy, game.sealed)
    _publish_commitment(change)
    pile = game.first_pile
    if game.sealed:
        # Each card lies where its marker would, so the markers themselves need no tracking.
        change.spend(_SEAL_BYTES_PER_CARD * len(pile.cards))
        pile.cards = numbered_run(cards_of_markers(deal.seal_key, len(pile.cards)))
    if game.stack:
        pile.cards = game.stack
        change.record(events.PileShuffled(pile.name, True, change.show(pile, pile.cards)))
    else:
        shuffle(change, pile)


def shuffle(change: GameChange, pile: Pile) -> None:
    assert change.game.deal
    face_down = list(turned(pile.cards, face_up=False))
    pile.cards = "".join(change.game.deal.next_chance().shuffled(face_down))
    change.record(events.PileShuffled(pile.name, False, change.show(pile, pile.cards)))


def end_deal(change: GameChange, *, reveal: bool) -> None:
    """The game drops the secret even if it is withheld, so that nothing can reveal it later."""
    game = change.game
    deal, game.deal = game.deal, None
    if not deal:
        return
    ended = events.DealEnded(deal.number, "", events.NOTHING)
    if reveal and game.sealed:
        ended.extended_secret, ended.seal_key = deal.secret.hex(), events.Unpublished(deal.seal_key)
    elif reveal:
        ended.secret, ended.stack = deal.secret.hex(), change.publish(game.stack)
    change.record(ended)


def _new_deal(number: int, lines: str, entropy: Entropy, sealed: bool) -> Deal:
    deal = Deal.from_secret(entropy(SECRET_BYTES), number)
    if sealed:
        deal.seal_key, codes = entropy(SECRET_BYTES), card_set(lines).codes
        deal.commitment = Seal(deal.seal_key, len(codes)).commitment(codes, deal.secret)
    return deal


def _publish_commitment(change: GameChange) -> None:
    deal = change.game.next_deal
    change.record(events.DealCommitted(deal.number, deal.commitment))
