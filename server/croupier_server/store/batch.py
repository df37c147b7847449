"""Many commands in one transaction of the database: one read, each command in turn, one write."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from croupier_server.store import records, requests
from croupier_server.store.commands import Command
from croupier_server.store.database import Found, Row, Session, Wanted, Write, Writes, marks
from croupier_server.store.feed.chunks import Change, topic
from croupier_server.store.things import TABLE
from croupier_server.store.transaction import Snapshot, Transaction


class Batch:
    def __init__(self, found: Found) -> None:
        self._answered, self._busy = found.requests, found.busy
        self._snapshot = Snapshot(found.rows)
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        self._writes: Writes = defaultdict(list)
        # Only the last state of a thing is written, however many commands changed it.
        self._saved: dict[str, Row] = {}
        self._holdings: dict[str, set[str]] = {}
        self._seatings: dict[str, list[str]] = {}
        self._feeds: defaultdict[str, list[Change]] = defaultdict(list)
        self._more_things: Counter[str] = Counter()

    @classmethod
    async def read(cls, session: Session, commands: Sequence[Command], wait_for: str) -> "Batch":
        """Lock and read all that the commands need. Ordinary moves take one round trip."""
        wanted = Wanted(wait_for=wait_for)
        for command in commands:
            wanted.things.update((command.owner.name, name) for name in command.names)
            wanted.names.update(command.creation_locks())
            if command.request:
                wanted.requests.add(command.request.scope)
        batch = cls(await session.lock(wanted))
        if creations := [command for command in commands if command.creates]:
            await batch._read_keys(session, creations)
            await batch._read_counts(session, creations)
        if decks := {command.holders_of for command in commands} & batch._snapshot.rows.keys():
            await batch._read_holders(session, decks)
        return batch

    def blocker(self, command: Command) -> str | None:
        """Something that the command needs, and another transaction has locked."""
        if not self._busy or (command.request and command.request.scope in self._answered):
            return None
        needs = (*command.names, *command.creation_locks(), *self._holders[command.holders_of])
        return next((name for name in needs if name in self._busy), None)

    def apply(self, command: Command) -> bytes:
        """The command's reply. If this raises, the batch is as it was."""
        request = command.request
        if request and (first := self._answered.get(request.scope)):
            return request.replay(*first)
        tx = Transaction(self._snapshot, command.owner)
        reply = command.decide(tx)
        for row in tx.changed:
            self._change(row)
        for thing_id, last_number, record, round_after in tx.logged:
            logged = (last_number, tx.now, record, round_after)
            self._writes[Write.LOG].append((thing_id, *logged))
            if self._snapshot.rows[thing_id].kind == TABLE.name:
                change = Change(thing_id, request.id if request else "", *logged)
                self._feeds[command.owner.name].append(change)
        self._holdings |= tx.holdings
        self._seatings |= tx.seatings
        if request:
            kept = requests.shrunk(reply)
            self._answered[request.scope] = request.fingerprint, kept
            self._writes[Write.REMEMBER].append((request.scope, request.fingerprint, tx.now, kept))
        return reply

    def writes(self) -> Writes:
        rows = self._snapshot.rows
        return self._writes | {
            Write.SAVE: [
                (row.id, row.changed, row.version, row.deadline or 0, row.record)
                for row in self._saved.values()
            ],
            Write.FEED: [
                (owner, changes[-1].time, records.encode(changes))
                for owner, changes in self._feeds.items()
            ],
            Write.RELEASE: [(hand,) for hand in self._holdings],
            Write.HOLD: [(deck, hand) for hand, decks in self._holdings.items() for deck in decks],
            Write.UNSEAT: [(table,) for table in self._seatings],
            Write.SEAT: [
                (rows[table].owner, player, rows[table].created, table)
                for table, players in self._seatings.items()
                for player in players
            ],
            Write.COUNT: list(self._more_things.items()),
        }

    def news(self) -> set[str]:
        """The things and feeds whose watchers should be woken."""
        things = {row[0] for write in (Write.LOG, Write.DELETE) for row in self._writes[write]}
        return things.union(map(topic, self._feeds))

    def _change(self, row: Row) -> None:
        snapshot, key = self._snapshot, (row.owner, row.kind, row.key)
        if row.deleted:
            self._writes[Write.DELETE].append((row.id, row.deleted))
            snapshot.keys.discard(key)
            self._count(row.owner, -1)
        elif row.id in snapshot.rows:
            self._saved[row.id] = row
        else:
            times = (row.created, row.changed, row.deadline or 0)
            self._writes[Write.CREATE].append((*row[:3], row.key or "", *times, row.record))
            snapshot.keys.add(key)
            self._count(row.owner, +1)
        snapshot.rows[row.id] = row

    def _count(self, owner: str, change: int) -> None:
        self._snapshot.counts[owner] += change
        self._more_things[owner] += change

    async def _read_keys(self, session: Session, creations: Sequence[Command]) -> None:
        asked: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for command in creations:
            if command.creates and command.creates.key:
                asked[command.owner.name, command.creates.kind.name].append(command.creates.key)
        for (owner, kind), keys in asked.items():
            self._snapshot.keys.update(
                await session.query(
                    "SELECT owner, kind, key FROM things "
                    f"WHERE owner = ? AND kind = ? AND key IN ({marks(keys)})",
                    *(owner, kind, *keys),
                )
            )

    async def _read_counts(self, session: Session, creations: Sequence[Command]) -> None:
        if owners := {command.owner.name for command in creations if command.owner.quotas}:
            sql = f"SELECT owner, things FROM counts WHERE owner IN ({marks(owners)})"
            for owner, things in await session.query(sql, *owners):
                self._snapshot.counts[owner] += things

    async def _read_holders(self, session: Session, decks: set[str]) -> None:
        """A card can pass on while its hand is being locked, so look again until all are."""
        rows = self._snapshot.rows
        sql = f"SELECT deck_id, hand_id FROM holdings WHERE deck_id IN ({marks(decks)})"
        while True:
            unlocked = set()
            for deck, hand in await session.query(sql, *decks):
                if hand not in self._holders[deck] and hand not in rows:
                    unlocked.add((rows[deck].owner, hand))
                self._holders[deck].add(hand)
            if not unlocked:
                return
            found = await session.lock(Wanted(unlocked))
            rows |= found.rows
            self._busy |= found.busy
