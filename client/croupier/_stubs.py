"""The generated stubs of every service, on one channel."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar

from croupier.v1 import blackjack_service_pb2_grpc as blackjack
from croupier.v1 import card_service_pb2_grpc as card
from croupier.v1 import deck_service_pb2_grpc as deck
from croupier.v1 import feed_service_pb2_grpc as feed
from croupier.v1 import game_service_pb2_grpc as game
from croupier.v1 import hand_service_pb2_grpc as hand
from croupier.v1 import proof_service_pb2_grpc as proof
from croupier.v1 import requirement_service_pb2_grpc as requirement
from croupier.v1 import strategy_service_pb2_grpc as strategy
from croupier.v1 import token_service_pb2_grpc as token

Card_ = TypeVar("Card_")
Hand_ = TypeVar("Hand_")
Deck_ = TypeVar("Deck_")
Blackjack_ = TypeVar("Blackjack_")
Feed_ = TypeVar("Feed_")
Strategy_ = TypeVar("Strategy_")
Requirement_ = TypeVar("Requirement_")
Game_ = TypeVar("Game_")
Proof_ = TypeVar("Proof_")
Token_ = TypeVar("Token_")


class Stubs(
    Generic[Card_, Hand_, Deck_, Blackjack_, Feed_, Strategy_, Requirement_, Game_, Proof_, Token_]
):
    """The generated stubs. Pass them `metadata=client.metadata` if the server needs a key."""

    card: Card_
    hand: Hand_
    deck: Deck_
    blackjack: Blackjack_
    feed: Feed_
    strategy: Strategy_
    requirement: Requirement_
    game: Game_
    proof: Proof_
    token: Token_

    def __init__(self, channel: Any) -> None:
        # Plain assignments would not type-check, as the attributes' types are generic.
        vars(self).update(
            card=card.CardServiceStub(channel),
            hand=hand.HandServiceStub(channel),
            deck=deck.DeckServiceStub(channel),
            blackjack=blackjack.BlackjackServiceStub(channel),
            feed=feed.FeedServiceStub(channel),
            strategy=strategy.StrategyServiceStub(channel),
            requirement=requirement.RequirementServiceStub(channel),
            game=game.GameServiceStub(channel),
            proof=proof.ProofServiceStub(channel),
            token=token.TokenServiceStub(channel),
        )


if TYPE_CHECKING:
    SyncStubs = Stubs[
        card.CardServiceStub,
        hand.HandServiceStub,
        deck.DeckServiceStub,
        blackjack.BlackjackServiceStub,
        feed.FeedServiceStub,
        strategy.StrategyServiceStub,
        requirement.RequirementServiceStub,
        game.GameServiceStub,
        proof.ProofServiceStub,
        token.TokenServiceStub,
    ]
    AsyncStubs = Stubs[
        card.CardServiceAsyncStub,
        hand.HandServiceAsyncStub,
        deck.DeckServiceAsyncStub,
        blackjack.BlackjackServiceAsyncStub,
        feed.FeedServiceAsyncStub,
        strategy.StrategyServiceAsyncStub,
        requirement.RequirementServiceAsyncStub,
        game.GameServiceAsyncStub,
        proof.ProofServiceAsyncStub,
        token.TokenServiceAsyncStub,
    ]
