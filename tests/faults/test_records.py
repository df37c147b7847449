"""One record that this server cannot read: a newer Croupier wrote it, or it is damaged."""

import pytest

from croupier import v1
from tests.harness.calls import new_table, outcome, start_adding, timed_table, timer_fired
from tests.harness.databases import execute, rewritten
from tests.harness.expect import kinds, refused
from tests.harness.servers import eventually, run

THING = "things WHERE id = ?"
FIRST_EVENTS = "events WHERE table_id = ? AND last_number = 3"


@pytest.fixture
def spoil(each_server):
    """Change a stored record, and get a function that puts it back. The test's end does too."""
    each_server.expects_errors, undoings = True, []

    def change(rows, thing, edit):
        def write(record):
            table, where = rows.split(" ", 1)
            execute(
                each_server.database, f"UPDATE {table} SET record = ? {where}", record, thing.id
            )

        ((sound,),) = execute(each_server.database, f"SELECT record FROM {rows}", thing.id)
        write(edit(sound))
        undoings.append(lambda: write(sound))
        return undoings[-1]

    yield change
    for undo in undoings:
        undo()


def edited(change):
    return lambda record: rewritten(record, change)


def flip_a_bit(record):
    return record[:-9] + bytes([record[-9] ^ 1]) + record[-8:]


NEWER_TABLES = {
    "field": edited(lambda table: table.update(jackpot=5)),
    "inner field": edited(lambda table: table["seats"][0].update(side_bet=5)),
    "rule": edited(lambda table: table["rules"].update(five_aces_pay=True)),
    "enum value": edited(lambda table: table.update(phase="tipping")),
    "version": lambda record: b"\x7f" + record[1:],
}
NEWER_EVENTS = {
    "kind": edited(lambda events: events[-1].__setitem__(0, "DealerTipped")),
    "field": edited(lambda events: events[-1][1].update(tip=5)),
    "enum value": edited(lambda events: events[0][1]["rules"].update(dealer="bluffs")),
}


def once(call, request):
    """One try, as the SDK would go on trying."""
    pending = call.future(request, timeout=30)
    assert pending.code().name == "UNAVAILABLE"
    return outcome(pending)


@pytest.mark.parametrize("newer", NEWER_TABLES)
def test_a_newer_table_is_refused_as_retryable_and_left_untouched(
    each_server, each_client, spoil, newer
):
    table, stub = new_table(each_client), each_client.stubs.blackjack
    table.seat("ada").add_chips(1)
    undo = spoil(THING, table, NEWER_TABLES[newer])
    before = execute(each_server.database, f"SELECT * FROM {THING}", table.id)
    assert outcome(start_adding(each_client, table, 1, "retried")) == "STORAGE_NEWER"
    assert once(stub.GetTable, v1.GetTableRequest(table_id=table.id)) == "STORAGE_NEWER"
    assert once(stub.DeleteTable, v1.DeleteTableRequest(table_id=table.id)) == "STORAGE_NEWER"
    assert once(stub.ListTables, v1.ListTablesRequest()) == "STORAGE_NEWER"
    assert execute(each_server.database, f"SELECT * FROM {THING}", table.id) == before
    undo()
    assert table.seat("ada").add_chips(1, request_id="retried").seats[0].chips == 2


@pytest.mark.parametrize("newer", NEWER_EVENTS)
def test_a_newer_event_is_refused_as_retryable(each_client, spoil, newer):
    table, stub = new_table(each_client), each_client.stubs.blackjack
    spoil(FIRST_EVENTS, table, NEWER_EVENTS[newer])
    assert once(stub.ListEvents, v1.ListEventsRequest(table_id=table.id)) == "STORAGE_NEWER"
    watch = stub.WatchEvents(v1.WatchEventsRequest(table_id=table.id), timeout=10)
    assert outcome(watch) == "STORAGE_NEWER"


def test_a_newer_table_keeps_its_timer_and_holds_up_no_other(each_server, each_client, spoil):
    newer = timed_table(each_client, 3600)
    spoil(THING, newer, NEWER_TABLES["enum value"])
    execute(each_server.database, "UPDATE things SET deadline = 1 WHERE id = ?", newer.id)
    for _ in range(2):
        other = timed_table(each_client, 0.01)
        eventually(lambda other=other: timer_fired(other))
    assert execute(each_server.database, f"SELECT deadline FROM {THING}", newer.id) == [(1,)]
    execute(each_server.database, "UPDATE things SET deadline = NULL WHERE id = ?", newer.id)


def test_a_gather_does_not_pass_over_a_newer_hand(each_client, spoil):
    deck, hand = each_client.create_deck(), each_client.create_hand()
    deck.deal([hand], count=2)
    spoil(THING, hand, edited(lambda stored: stored.update(face_up=True)))
    gather = each_client.stubs.deck.GatherCards
    assert once(gather, v1.GatherCardsRequest(deck_id=deck.id)) == "STORAGE_NEWER"
    assert deck.get().remaining == 50


@pytest.mark.parametrize("kind", ["Deck", "Hand", "Table"])
def test_a_damaged_thing_is_named_left_out_of_its_list_and_can_be_deleted(each_client, spoil, kind):
    create, plural = getattr(each_client, f"create_{kind.lower()}"), f"{kind.lower()}s"
    stub = getattr(each_client.stubs, "blackjack" if kind == "Table" else kind.lower())

    def listed():
        """A page for each thing, so that one holds nothing but the damaged one."""
        sound, damaged, request = set(), [], getattr(v1, f"List{kind}sRequest")(page_size=1)
        while True:
            page = getattr(stub, f"List{kind}s")(request)
            sound |= {thing.id for thing in getattr(page, plural)}
            damaged += page.damaged_ids
            if not page.next_page_token:
                return sound & {before.id, spoilt.id, after.id}, damaged
            request.page_token = page.next_page_token

    before, spoilt, after = create(), create(key="spoilt"), create()
    spoil(THING, spoilt, flip_a_bit)
    with refused("STORAGE_DAMAGED", spoilt.id):
        spoilt.get()
    assert listed() == ({before.id, after.id}, [spoilt.id])
    spoilt.delete()
    assert listed() == ({before.id, after.id}, [])
    with refused(f"{kind.upper()}_NOT_FOUND"):
        spoilt.get()
    assert create(key="spoilt").get().key == "spoilt"


def test_a_gather_leaves_out_a_damaged_hand(each_client, spoil):
    deck, sound, spoilt = each_client.create_deck(), *(each_client.create_hand() for _ in "12")
    deck.deal([sound, spoilt], count=2)
    spoil(THING, spoilt, flip_a_bit)
    with refused("STORAGE_DAMAGED", spoilt.id):
        deck.deal([sound, spoilt])
    assert deck.gather().remaining == 52
    assert not sound.get().cards


def test_a_damaged_table_holds_up_no_other_timer(each_server, each_client, spoil):
    spoilt = timed_table(each_client, 3600)
    spoil(THING, spoilt, flip_a_bit)
    execute(each_server.database, "UPDATE things SET deadline = 1 WHERE id = ?", spoilt.id)
    other = timed_table(each_client, 0.01)
    eventually(lambda: timer_fired(other))
    eventually(lambda: spoilt.id in each_server.log)


def test_the_watchers_of_a_damaged_table_end_when_it_is_deleted(each_client, spoil):
    table = new_table(each_client)
    request = v1.WatchEventsRequest(table_id=table.id)
    watch = each_client.stubs.blackjack.WatchEvents(request, timeout=20)
    next(watch)
    spoil(THING, table, flip_a_bit)
    table.delete()
    assert set(kinds(event for reply in watch for event in reply.events)) <= {"table_deleted"}


def test_damaged_events_name_their_table_and_do_not_stop_play(each_client, spoil):
    table = new_table(each_client)
    spoil(FIRST_EVENTS, table, flip_a_bit)
    with refused("STORAGE_DAMAGED", table.id):
        list(table.events())
    table.seat("ada").add_chips(1)
    assert kinds(table.events(after=3)) == ["chips_added"]


@pytest.mark.long
def test_the_full_check_names_what_is_damaged(each_server, each_client, spoil):
    def check():
        done = run("croupier-server", "check", "--database", each_server.database)
        return done.returncode, done.stdout + done.stderr

    deck, table, sound = each_client.create_deck(), new_table(each_client), new_table(each_client)
    assert check()[0] == 0
    spoil(THING, deck, flip_a_bit)
    spoil(FIRST_EVENTS, table, flip_a_bit)
    status, report = check()
    assert (status, [thing.id in report for thing in (deck, table, sound)]) == (
        1,
        [True, True, False],
    )
