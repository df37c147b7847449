"""A command that fails half way leaves nothing behind, and spoils none of those around it."""

import asyncio

from croupier_server.domain.cards.card import Card
from croupier_server.domain.cards.hand import Hand
from croupier_server.store.opening import open_store
from croupier_server.store.owners import Owner
from croupier_server.store.things import HAND, new_id
from croupier_server.store.transaction import Transaction


def test_a_failure_after_a_write_is_undone_and_the_rest_of_its_batch_commits(database):
    hand_id = new_id()

    def take(code):
        def work(session):
            tx = Transaction(session, Owner("acme"))
            hand = tx.load(HAND, hand_id)
            hand.value.take_card(Card.from_code(code))
            if code == "3C":
                raise LookupError("before saving")
            tx.save_hand(hand)
            if code[1] == "H":
                raise ZeroDivisionError("after saving")
            return code

        return work

    async def run():
        store = open_store(database)
        await store.write(lambda s: Transaction(s, Owner("acme")).create(HAND, hand_id, "", Hand()))
        writes = [store.write(take(code)) for code in ["AS", "2H", "3C", "4S", "5H", "6S"]]
        outcomes = await asyncio.gather(*writes, return_exceptions=True)
        hand = await store.read(lambda s: Transaction(s, Owner("acme")).load(HAND, hand_id))
        await store.close()
        return outcomes, hand

    outcomes, hand = asyncio.run(run())
    assert [one if isinstance(one, str) else type(one) for one in outcomes] == [
        *["AS", ZeroDivisionError, LookupError],
        *["4S", ZeroDivisionError, "6S"],
    ]
    assert (sorted(card.code for card in hand.value.held), hand.version) == (["4S", "6S", "AS"], 4)
