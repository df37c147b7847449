"""Plays a round on the client that a generator has made. Its arguments are a URL and a key."""

import sys

from generated import AuthenticatedClient, models
from generated.api.blackjack_service import act, create_table, place_bet

url, key = sys.argv[1:]
client = AuthenticatedClient(url, token=key, httpx_args={"trust_env": False})
opening = models.CreateTableRequest(
    rules=models.Rules(preset="vegas"),
    players=[models.NewPlayer(player_id="ada", chips="100")],
    stack=[models.Card(code="T 7 9 T")],
)
seat = {"table_id": create_table.sync(client=client, body=opening).table.id, "player_id": "ada"}

refusal = place_bet.sync(client=client, body=models.PlaceBetRequest(**seat, amount="500"))
print(refusal.details[0].debug.reason)

table = place_bet.sync(client=client, body=models.PlaceBetRequest(**seat, amount="10")).table
print(table.seats[0].hands[0].total, *table.seats[0].legal_actions[:2])

table = act.sync(
    client=client, body=models.ActRequest(**seat, action=models.Action.ACTION_STAND)
).table
print(table.seats[0].chips, table.create_time.year > 2000)
