"""A table's events, told from one seat."""

from rich.text import Text

import croupier
from croupier import v1
from croupier_cli.output import card_text, cards_text, console

_RESULTS = {
    v1.OUTCOME_WIN: ("", "win", "green"),
    v1.OUTCOME_NATURAL: ("Blackjack! ", "win", "bold green"),
    v1.OUTCOME_LOSE: ("", "lose", "red"),
    v1.OUTCOME_BUST: ("Bust! ", "lose", "red"),
    v1.OUTCOME_SURRENDER: ("Surrendered. ", "lose", "red"),
    v1.OUTCOME_PUSH: ("It's a tie. ", "push", "yellow"),
    v1.OUTCOME_VOID: ("The cards ran out. ", "push", "yellow"),
}
_QUIET_WHEN_MINE = (v1.ACTION_HIT, v1.ACTION_STAND, v1.ACTION_DECLINE)


class Narrator:
    """It keeps just the cards on the table, so as to show whole hands."""

    def __init__(self, view: v1.Table, me: str) -> None:
        self.told = view.last_event
        self._me = me
        self._names = {seat.player_id: seat.name for seat in view.seats}
        self._hands = {
            seat.player_id: [list(hand.cards) for hand in seat.hands] for seat in view.seats
        }
        self._totals = {seat.player_id: _total(seat.hands[0]) for seat in view.seats if seat.hands}
        self._dealer = list(view.dealer.cards)
        self._hole_card_down = view.dealer.hole_card_down
        self._dealing = False
        if others := [self._name(who) for who in self._names if who != me]:
            console.print(f"At the table: {', '.join(others)}.")
        if view.phase != v1.PHASE_BETTING:
            console.print("A round is being played.")
            self._show_dealer(view.dealer)
            for seat in view.seats:
                for index, hand in enumerate(seat.hands):
                    self._show_hand(seat.player_id, index, _total(hand))

    def tell(self, event: v1.Event) -> None:
        self.told = event.number
        kind = str(event.WhichOneof("kind"))
        if step := getattr(self, f"_on_{kind}", None):
            step(getattr(event, kind))

    def _on_player_joined(self, joined: v1.PlayerJoined) -> None:
        self._names[joined.player_id] = joined.name
        self._about_another(joined.player_id, f"joins with {joined.chips:,} chips.")

    def _on_player_left(self, left: v1.PlayerLeft) -> None:
        self._about_another(left.player_id, f"leaves with {left.chips:,} chips.")

    def _on_sitting_out_changed(self, change: v1.SittingOutChanged) -> None:
        self._about_another(change.player_id, "sits out." if change.sitting_out else "sits in.")

    def _on_bet_placed(self, bet: v1.BetPlaced) -> None:
        self._about_another(bet.player_id, f"bets {bet.amount:,}." if bet.amount else "is ready.")

    def _on_shoe_started(self, started: v1.ShoeStarted) -> None:
        if started.shoe_number > 1:
            console.print("The dealer brings in a new shoe.", style="dim")

    def _on_round_started(self, started: v1.RoundStarted) -> None:
        self._hands, self._dealer, self._dealing = {}, [], True
        console.print(f"\nRound {started.round}", style="bold")

    def _on_card_dealt(self, dealt: v1.CardDealt) -> None:
        who = dealt.player_id
        if dealt.face_down:
            self._hole_card_down = True
        elif who:
            self._hands.setdefault(who, [[]])[dealt.hand_index].append(dealt.card)
            self._totals[who] = _total(dealt)
            if not self._dealing:
                self._show_draw(f"{self._does(who, 'draw')} ", dealt.card)
                self._show_hand(who, dealt.hand_index, _total(dealt))
        elif self._dealing:  # the up card ends the deal
            self._dealer, self._dealing = [dealt.card], False
            self._show_dealer(dealt)
            for player_id in self._hands:
                self._show_hand(player_id, 0, self._totals[player_id])
        else:
            self._dealer.append(dealt.card)
            self._show_draw("Dealer draws ", dealt.card)
            self._show_dealer(dealt)

    def _on_action_taken(self, taken: v1.ActionTaken) -> None:
        who, index = taken.player_id, taken.hand_index
        if taken.action == v1.ACTION_SPLIT:
            self._hands[who].insert(index + 1, [self._hands[who][index].pop()])
        if who == self._me and taken.cause == v1.CAUSE_PLAYER and taken.action in _QUIET_WHEN_MINE:
            return
        late = "Time is up. " if taken.cause == v1.CAUSE_TIMEOUT else ""
        detail = " insurance" if taken.action == v1.ACTION_DECLINE else ""
        detail += f" for {taken.stake:,}" if taken.stake else ""
        console.print(f"{late}{self._does(who, croupier.action_name(taken.action))}{detail}.")

    def _on_dealer_peeked(self, peeked: v1.DealerPeeked) -> None:
        console.print(f"Dealer peeks, and has {'' if peeked.natural else 'no '}blackjack.")

    def _on_hole_card_revealed(self, revealed: v1.HoleCardRevealed) -> None:
        self._dealer.insert(0, revealed.card)
        self._hole_card_down = False
        self._show_draw("Dealer turns over ", revealed.card)
        self._show_dealer(revealed)

    def _on_insurance_settled(self, settled: v1.InsuranceSettled) -> None:
        net = settled.payout - settled.stake
        verb = "lose" if net < 0 else "win"
        console.print(f"{self._does(settled.player_id, verb)} {abs(net):,} on insurance.")

    def _on_hand_settled(self, settled: v1.HandSettled) -> None:
        lead, verb, style = _RESULTS[settled.outcome]
        split = len(self._hands.get(settled.player_id, ())) > 1
        net = abs(settled.payout - settled.stake)
        amount = f" {net:,}" if net else ""
        hand = f" on hand {settled.hand_index + 1}" if split else ""
        console.print(f"{lead}{self._does(settled.player_id, verb)}{amount}{hand}.", style=style)

    def _show_dealer(self, scored: v1.DealerHand | v1.CardDealt | v1.HoleCardRevealed) -> None:
        hole = "?, " if self._hole_card_down else ""
        total = _total(scored) if len(self._dealer) > 1 else ""
        console.print(Text.assemble(f"Dealer: {hole}", cards_text(self._dealer), total))

    def _show_hand(self, who: str, index: int, total: str) -> None:
        hands = self._hands[who]
        label = self._name(who) + (f", hand {index + 1}" if len(hands) > 1 else "")
        console.print(Text.assemble(f"{label}: ", cards_text(hands[index]), total))

    def _show_draw(self, lead: str, card: v1.Card) -> None:
        console.print(Text.assemble(lead, card_text(card), "."))

    def _about_another(self, who: str, news: str) -> None:
        if who != self._me:
            console.print(f"{self._name(who)} {news}")

    def _name(self, who: str) -> str:
        return "You" if who == self._me else self._names.get(who) or who

    def _does(self, who: str, verb: str) -> str:
        ending = "" if who == self._me else "es" if verb.endswith("sh") else "s"
        return f"{self._name(who)} {verb}{ending}"


def _total(scored: v1.SeatHand | v1.DealerHand | v1.CardDealt | v1.HoleCardRevealed) -> str:
    soft = "soft " if scored.soft and scored.total < 21 else ""
    return f" ({soft}{scored.total}{', bust' if scored.total > 21 else ''})"
