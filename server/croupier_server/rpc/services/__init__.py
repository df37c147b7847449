"""One module for each service of the contract. They hold no game rule."""

from croupier_server.rpc.services import (
    blackjack,
    cards,
    decks,
    feed,
    games,
    hands,
    requirements,
    strategy,
)

SERVICES = tuple(
    module.service
    for module in (blackjack, cards, decks, feed, games, hands, requirements, strategy)
)
SERVICE_NAMES = [service.descriptor.full_name for service in SERVICES]
