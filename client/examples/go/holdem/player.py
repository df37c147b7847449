"""A player's side of the hold'em room. It shows their cards and the turn, and checks each deal."""

import argparse
import json

import croupier
from croupier import v1


def show(view: v1.Game, event: v1.GameEvent | None) -> None:
    if not view.note or (event and not event.HasField("play_ended")):
        return
    table = json.loads(view.note)
    if table["ToAct"] >= 0:
        seen = {pile.name: " ".join(card.code for card in pile.cards) for pile in view.piles}
        cards = ", ".join(f"{name}: {codes}" for name, codes in seen.items() if codes.strip())
        player = table["Seats"][table["ToAct"]]["Player"]
        print(f"Turn {table['Turn']} is {player}'s. {cards}", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("player")
parser.add_argument("--address", default=croupier.DEFAULT_ADDRESS)
given = parser.parse_args()

# A real player has a token, and gets the public key from somewhere other than this server.
with croupier.Client(given.address) as client:
    game, key = client.find_game("holdem/room/main"), client.public_key()
    for check in game.play_sealed(
        given.player, public_key=key, accept_plan=croupier.is_holdem, on_view=show
    ):
        print(f"Deal {check.number} is {check.verdict}.", flush=True)
