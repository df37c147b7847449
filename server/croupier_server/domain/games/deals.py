"""Opening and closing a game, and the life cycle of a deal: committed, seeded, started, ended."""

from collections import Counter
from collections.abc import Sequence

from croupier_server.domain.errors import Reason, Refusal, quote
from croupier_server.domain.fairness import SECRET_BYTES
from croupier_server.domain.games import events
from croupier_server.domain.games.card_set import card_set, distinct_lines, turned
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.game import (
    Deal,
    Game,
    Pile,
    PileSetting,
    check_layout,
    check_required,
)
from croupier_server.domain.journal import Entropy

_USUAL_LAYOUT = (PileSetting("stock"),)


def open_game(
    codes: Sequence[str], piles: Sequence[PileSetting], entropy: Entropy, *, stacked: bool = False
) -> GameChange:
    layout = list(piles or _USUAL_LAYOUT)
    for pile in layout:
        pile.check()
    check_layout(layout)
    name, uses = Counter(pile.name for pile in layout).most_common(1)[0]
    if uses > 1:
        raise Refusal(Reason.INVALID_REQUEST, f"Two piles are called {quote(name)}; rename one.")
    lines = distinct_lines(codes)
    given = card_set(lines).run(codes)
    first_deal = Deal.from_secret(entropy(SECRET_BYTES), 1)
    game = Game(lines, "".join(sorted(given)), given if stacked else "", layout, first_deal, {})
    game.reset_piles()
    change = GameChange(game, entropy)
    change.record(events.GameCreated(layout, stacked, change.publish(game.sorted_cards)))
    _publish_commitment(change)
    return change


def close_game(change: GameChange) -> None:
    """Reveal the current deal, but not the next: its stack could expose a withheld deal."""
    end_deal(change, reveal=True)
    change.record(events.GameDeleted())


def add_seed(change: GameChange, player_id: str, seed: str, commitment: str, version: int) -> None:
    check_required("player_id", player_id)
    deal = change.game.next_deal
    deal.add_seed(player_id, seed, commitment)
    change.record(events.DealSeeded(deal.number, player_id, seed, version))


def start_deal(change: GameChange) -> None:
    game = change.game
    deal = game.deal = game.next_deal
    seeds = deal.seed_texts
    change.record(events.DealStarted(deal.number, deal.commitment, seeds), *seeds)
    game.next_deal = Deal.from_secret(change.entropy(SECRET_BYTES), deal.number + 1)
    _publish_commitment(change)
    pile = game.first_pile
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
    if deal and reveal:
        change.record(events.DealEnded(deal.number, deal.secret.hex(), change.publish(game.stack)))
    elif deal:
        change.record(events.DealEnded(deal.number, "", events.NOTHING))


def _publish_commitment(change: GameChange) -> None:
    deal = change.game.next_deal
    change.record(events.DealCommitted(deal.number, deal.commitment))
