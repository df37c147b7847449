"""Making a play, one step after another.

A refusal may leave the game half changed; the store then keeps none of it. Whether a step is
refused depends only on sizes, the play's own places and what the viewer could already see.
"""

from croupier_server.domain.errors import Reason, Refusal
from croupier_server.domain.games import deals, events, guards, layout, notes, seeding, steps
from croupier_server.domain.games.change import GameChange
from croupier_server.domain.games.handling import CardHandler
from croupier_server.domain.games.names import NamedCards

MAX_STEPS = 100


def make_play(change: GameChange, play: steps.Play) -> None:
    game, sets_something = change.game, bool(play.notes) or (play.note, play.timer) != (None, None)
    if not (play.steps or sets_something):
        raise Refusal(Reason.INVALID_REQUEST, "Give at least one step, a note or a timer.")
    if play.note is not None:
        notes.check_text(play.note)
        game.note, game.guards.note_touched = play.note, change.version
    names = _names_in(change, play)
    handler = CardHandler(change, names, play.viewer)
    for index, step in enumerate(play.steps):
        try:
            _make(change, step, handler, names)
        except Refusal as refusal:
            raise Refusal(refusal.reason, f"In steps[{index}]: {refusal}") from None
    if play.notes:
        notes.change_notes(change, play.notes)
    if play.timer is not None:
        guards.set_timer(change, play.timer)
    if change.events or sets_something:  # Closing a closed list of pledges changes nothing.
        game.timer_fired = False
        change.record(events.PlayEnded(change.version, play.note), play.note or "")


def _names_in(change: GameChange, play: steps.Play) -> NamedCards:
    names = NamedCards(change.card_set, play.viewer)
    for step in play.steps:
        if isinstance(step, steps.MoveCards | steps.Turn) and isinstance(step.choice, steps.Named):
            name = step.from_pile if isinstance(step, steps.MoveCards) else step.pile
            if name in change.game.piles:
                names.track(change.game.piles[name])
    return names


def _make(change: GameChange, step: steps.Step, handler: CardHandler, names: NamedCards) -> None:
    match step:
        case steps.SetPile():
            layout.set_pile(change, step.setting, lasting=step.lasting)
        case steps.RemovePile():
            layout.remove_pile(change, step.pile)
        case steps.NewDeal():
            deals.end_deal(change, reveal=step.reveal)
            layout.reset_piles(change)
            names.forget_all()
        case steps.CloseSeeds():
            seeding.close_seeds(change, step.plan)
        case _ if change.game.deal:
            handler.make(step)
        case _:
            # This step starts a deal, which shuffles some piles. If the viewer sees one of those,
            # this step may still name its cards. Later steps may not, as after any other shuffle.
            shuffled = deals.start_deal(change)
            for pile in shuffled:
                names.refresh(pile)
            handler.make(step)
            for pile in shuffled:
                names.forget(pile)
