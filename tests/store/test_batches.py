"""Commands that share a batch behave as if each had a transaction of its own."""

import asyncio
import time

import pytest

from croupier_server.domain.cards.card import Card
from croupier_server.domain.cards.hand import Hand
from croupier_server.store.backends.opening import open_database
from croupier_server.store.backends.rows import Owner, Quotas, RequestRow
from croupier_server.store.backends.thing_sql import Selection
from croupier_server.store.kinds import HAND
from croupier_server.store.kinds.kind import new_id
from croupier_server.store.store import Store
from croupier_server.store.writing.command import Command, Creation
from croupier_server.store.writing.idempotency import Request, compressed

ACME = Owner("acme", Quotas(things=2))


def in_batches(database, *batches):
    """The outcomes of the last batch's commands, and the hands that there are after it."""

    async def run():
        store = Store(open_database(database), max_queued=100)
        for commands in batches:
            replies = map(store.scheduler.submit, commands)
            outcomes = await asyncio.gather(*replies, return_exceptions=True)
        rows = store.reader(ACME.name).rows(HAND, Selection(), (0, ""))
        hands = [HAND.stored(row) async for row in rows]
        await store.close()
        return [_plainly(outcome) for outcome in outcomes], hands

    return asyncio.run(run())


def _plainly(outcome):
    if isinstance(outcome, bytes):
        return outcome.decode()
    return outcome.reason.name if hasattr(outcome, "reason") else type(outcome).__name__


def create(hand_id, key=""):
    def decide(tx):
        tx.create(HAND, hand_id, key, Hand())
        return b"made"

    return Command(ACME, [], decide, creates=Creation(HAND, key))


def delete(hand_id):
    return Command(ACME, [hand_id], lambda tx: tx.delete(HAND, hand_id) or b"gone")


def take(hand_id, code, request_id=""):
    def decide(tx):
        hand = tx.load(HAND, hand_id)
        hand.value.take_card(Card.from_code(code))
        if code == "3C":
            raise LookupError("before saving")
        tx.save(hand)
        if code[1] == "H":
            raise ZeroDivisionError("after saving")
        return code.encode()

    request = Request.of(ACME.name, "TakeCard", hand_id, request_id, code.encode())
    return Command(ACME, [hand_id], decide, request if request_id else None)


def test_a_failure_after_a_write_is_undone_and_the_rest_of_its_batch_commits(database):
    one = new_id()
    takes = [take(one, code) for code in ["AS", "2H", "3C", "4S", "5H", "6S"]]
    outcomes, (hand,) = in_batches(database, [create(one)], takes)
    assert outcomes == ["AS", "ZeroDivisionError", "LookupError", "4S", "ZeroDivisionError", "6S"]
    assert ([card.code for card in hand.value.held], hand.version) == (["AS", "4S", "6S"], 4)


def test_a_command_that_the_database_rejects_spoils_no_other(database):
    one, two = new_id(), new_id()
    twin = Command(Owner("other"), [], lambda tx: tx.create(HAND, one, "", Hand()) and b"twin")
    outcomes, hands = in_batches(database, [create(one), create(two)], [twin, take(two, "AS")])
    assert outcomes[0] in ("IntegrityError", "UniqueViolation")
    assert (outcomes[1], [hand.version for hand in hands]) == ("AS", [1, 2])


def test_a_repeat_in_the_same_batch_gets_the_first_reply(database):
    one = new_id()
    takes = [take(one, "AS", "id"), take(one, "AS", "id"), take(one, "KS", "id")]
    outcomes, (hand,) = in_batches(database, [create(one)], takes)
    assert (outcomes, hand.value.num_cards) == (["AS", "AS", "REQUEST_ID_REUSED"], 1)


def test_keys_and_quotas_follow_the_creations_and_deletions_of_their_batch(database):
    old, new, other = new_id(), new_id(), new_id()
    commands = [
        *[create(new_id(), "k"), take(old, "AS"), delete(old), take(old, "AS")],
        *[create(new, "k"), create(new_id(), "k"), create(other), create(new_id())],
    ]
    outcomes, hands = in_batches(database, [create(old, "k")], commands)
    assert outcomes == [
        *["KEY_TAKEN", "AS", "gone", "HAND_NOT_FOUND"],
        *["made", "KEY_TAKEN", "made", "QUOTA_EXCEEDED"],
    ]
    assert {hand.id: hand.key for hand in hands} == {new: "k", other: ""}
    later = [create(new_id()), delete(other), create(new_id())]
    assert in_batches(database, later)[0] == ["QUOTA_EXCEEDED", "gone", "made"]


@pytest.mark.parametrize("reply", [b"", b"\n\x01x", b"\n" + bytes(range(256)) * 40])
def test_a_stored_reply_comes_back_as_it_was(reply):
    request = Request.of("acme", "DrawCards", "", "id", b"")
    assert (
        request.replay(RequestRow(request.scope, request.fingerprint, 0, compressed(reply)))
        == reply
    )


def test_an_owners_slow_commands_go_one_to_a_batch_in_order_and_let_others_through(tmp_path):
    ran = []

    def command(owner, name, seconds):
        return Command(Owner(owner), [], lambda tx: ran.append(name) or time.sleep(seconds) or b"")

    async def run():
        store = Store(open_database(str(tmp_path / "croupier.db")), max_queued=100)
        slow = [store.scheduler.submit(command("slow", n, 0.3), "stream") for n in range(3)]
        await slow[0]
        await asyncio.gather(store.scheduler.submit(command("quick", "quick", 0)), *slow)
        await store.close()

    asyncio.run(run())
    assert ran.index("quick") < ran.index(2)
    assert [name for name in ran if name != "quick"] == [0, 1, 2]
