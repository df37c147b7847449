"""Any card game."""

from collections.abc import AsyncGenerator, Callable, Iterable, Mapping, Sequence

from croupier import v1
from croupier._call import Call, Metadata
from croupier._game_parts import Notes, Piles, note_changes, pile_settings
from croupier._requests import Seconds, build, from_dict, id_of, listed
from croupier.aio._caller import Caller, Handle
from croupier.aio._sealed import SealedDriver
from croupier.fairness import ProofReport
from croupier.sealed import DealCheck, Store
from croupier.sealed._player import SealedPlayer
from croupier.steps import GameCards, card_names


class Game(Handle):
    """Cards in named piles. A call shows what its `viewer`, by default a spectator, may see.

    With `house` instead, it shows every note and each pile that any player sees. A player's token
    can't ask for that.
    """

    async def get(
        self,
        *,
        viewer: str = "",
        house: bool = False,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Game:
        """Get the game's version, note and piles. A card hidden from the viewer has no `code`."""
        request = build(v1.GetGameRequest, game_id=self.id, viewer=viewer, house=house)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetGameResponse)
        return reply.game

    async def play(
        self,
        *steps: v1.Step,
        viewer: str = "",
        house: bool = False,
        note: str | None = None,
        notes: Notes = None,
        timer: Seconds = None,
        expected_version: int | None = None,
        unchanged_piles: str | Iterable[str] = (),
        unchanged_notes: str | Iterable[str] = (),
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Game:
        """Make these `croupier.steps` in order and atomically, and return the game after them.

        A `note` replaces the game's note, which is text for your own public state. `notes` maps
        names to text, to a `croupier.note` that says who sees it, or to None to remove one. Given
        plain text, a note keeps its audience, and a new one is public. `timer` sets the game's
        timer, or clears it with 0.

        With an `expected_version`, the play is refused if the game has changed since you saw it.
        `unchanged_piles` and `unchanged_notes` narrow that to the ones that they name.
        """
        request = build(
            v1.MakePlayRequest,
            game_id=self.id,
            steps=steps,
            viewer=viewer,
            house=house,
            note=note,
            notes=note_changes(notes),
            timer=timer,
            expected_version=expected_version,
            unchanged_piles=unchanged_piles,
            unchanged_notes=[""] if unchanged_notes == "" else unchanged_notes,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.MakePlayResponse)
        return reply.game

    async def add_seed(
        self,
        player_id: str,
        seed: str,
        *,
        commitment: str = "",
        viewer: str = "",
        house: bool = False,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Game:
        """Mix a player's seed into the next deal, which must have this `commitment` if given.

        After `close_seeds`, this takes only the seed that the player pledged. A player should
        reveal that only after seeing the closed list with their pledge in it.
        """
        request = build(
            v1.AddGameSeedRequest,
            game_id=self.id,
            player_id=player_id,
            seed=seed,
            commitment=commitment,
            viewer=viewer,
            house=house,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.AddGameSeedResponse)
        return reply.game

    async def pledge_seed(
        self,
        player_id: str,
        pledge: str,
        *,
        commitment: str,
        viewer: str = "",
        house: bool = False,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.Game:
        """Promise a seed for the next deal. `croupier.pledge` makes the `pledge`."""
        request = build(
            v1.PledgeSeedRequest,
            game_id=self.id,
            player_id=player_id,
            pledge=pledge,
            commitment=commitment,
            viewer=viewer,
            house=house,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.PledgeSeedResponse)
        return reply.game

    async def proof(
        self,
        deal: int,
        *,
        viewer: str = "",
        audit: bool = False,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> v1.SignedProof:
        """Get the signed evidence for one viewer's side of a deal, for `croupier.verify_proof`.

        An `audit` opens every card of a sealed deal that has ended, so keep it from the players.
        """
        request = build(
            v1.GetDealProofRequest, game_id=self.id, deal=deal, viewer=viewer, audit=audit
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetDealProofResponse)
        return reply.signed_proof

    async def delete(
        self,
        *,
        viewer: str = "",
        house: bool = False,
        expected_version: int | None = None,
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> list[v1.GameEvent]:
        """Close the game. If it is sealed, its last events reveal the secret of the last deal."""
        request = build(
            v1.DeleteGameRequest,
            game_id=self.id,
            viewer=viewer,
            house=house,
            expected_version=expected_version,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.DeleteGameResponse)
        return list(reply.events)

    def events(
        self,
        *,
        viewer: str = "",
        house: bool = False,
        after: int = 0,
        deal: int = 0,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> AsyncGenerator[v1.GameEvent, None]:
        """The events so far, after the one with this number, fetched a page at a time.

        With a `deal`, they are only its commitment and seeds, and all from its start to its end.
        """
        request = build(
            v1.ListGameEventsRequest,
            game_id=self.id,
            viewer=viewer,
            house=house,
            after=after,
            deal=deal,
        )
        return self._runner.pages(Call(request, timeout, metadata), lambda page: page.events)

    def watch(
        self,
        *,
        viewer: str = "",
        house: bool = False,
        after: int = 0,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> AsyncGenerator[v1.GameEvent, None]:
        """Each event after this number, once and in order, as it happens.

        It reconnects by itself for as long as it takes, unless you give a `timeout` for the whole
        watch. It ends when the game is deleted, or when it or the client is closed.
        """
        request = build(
            v1.WatchGameEventsRequest, game_id=self.id, viewer=viewer, house=house, after=after
        )
        call = Call(request, timeout, metadata)
        return self._runner.watch(call, lambda reply: reply.events, lambda event: event.number)

    def play_sealed(
        self,
        player_id: str,
        *,
        public_key: bytes | str | Sequence[bytes | str],
        accept_plan: Callable[[ProofReport], bool],
        on_view: Callable[[v1.Game, v1.GameEvent | None], object] | None = None,
        store: Store | None = None,
        metadata: Metadata = None,
    ) -> AsyncGenerator[DealCheck, None]:
        """Do a player's whole part in a sealed game, and yield a check of each deal as it is ready.

        For each deal it pledges a new seed, saves a receipt, and reveals the seed if `accept_plan`
        likes the receipt's `pack`, `plan` and `plan_viewers`. `croupier.is_holdem` is one such
        function. Get the operator's `public_key` from somewhere other than the game's server.

        `on_view` gets the view at first, and then each event with the view after it. Show those,
        since they are what is checked. Neither it nor your loop should wait long, as nothing is
        pledged or revealed meanwhile. An event that contradicts the earlier ones is not shown: the
        open deals are checked as they stand, and then VerificationError is raised.

        A call carries on from any earlier one that had the same `store`, such as a dict or a
        `croupier.FolderStore`. It repeats a check that the earlier loop had not finished with.
        The checks end when the game is deleted or the client is closed.
        """
        player = SealedPlayer(self.id, player_id, public_key, accept_plan, on_view, store)
        return SealedDriver(self._runner, player, metadata).checks()


class GameCalls(Caller):
    def game(self, game_id: str) -> Game:
        """The game with this id."""
        return Game(self._runner, id_of("game_id", game_id))

    async def create_game(
        self,
        *,
        piles: Piles = None,
        packs: int | None = None,
        ranks: str = "",
        cards: GameCards = (),
        jokers: int = 0,
        labels: Mapping[str, int] | str | Iterable[str] = (),
        shuffle: bool = True,
        sealed: bool | None = None,
        seed: int | None = None,
        key: str = "",
        request_id: str = "",
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> Game:
        """A new game.

        `piles` maps each name to who sees it, which is `croupier.EVERYONE` or a list of players, or
        to a `croupier.pile`. The first pile gets one pack, or `packs` of some `ranks`, or the given
        `cards`; then `jokers`; then custom cards, as a list of `labels` or a count for each. A game
        with labels has no pack unless you ask for one.

        A `seed` makes every deal repeatable, and with `shuffle` off each starts in the order given.
        A game with neither of those and no starting cards is `sealed` by default, so that checking
        a deal shows no card that the viewer did not see.
        """
        if isinstance(labels, Mapping):
            custom = from_dict("labels", labels, v1.CustomCard, "label", "count")
        else:
            custom = [build(v1.CustomCard, label=label) for label in listed(labels or ())]
        request = build(
            v1.CreateGameRequest,
            piles=pile_settings(piles),
            packs=packs,
            ranks=ranks,
            cards=card_names(cards or ()),
            jokers=jokers,
            labels=custom,
            shuffle=shuffle,
            sealed=sealed,
            seed=seed,
            key=key,
            request_id=request_id,
        )
        reply = await self._runner.run(Call(request, timeout, metadata), v1.CreateGameResponse)
        return self.game(reply.game.id)

    async def find_game(
        self, key: str, *, timeout: Seconds = None, metadata: Metadata = None
    ) -> Game:
        """The game that was created with this key."""
        request = build(v1.GetGameRequest, key=key)
        reply = await self._runner.run(Call(request, timeout, metadata), v1.GetGameResponse)
        return self.game(reply.game.id)

    def list_games(
        self,
        *,
        key_prefix: str = "",
        viewer: str = "",
        house: bool = False,
        timeout: Seconds = None,
        metadata: Metadata = None,
    ) -> AsyncGenerator[v1.Game, None]:
        """Yield all your games, oldest first, or those with a `key_prefix`, in order of key.

        A damaged game is skipped with a `DamagedWarning`.
        """
        request = build(v1.ListGamesRequest, key_prefix=key_prefix, viewer=viewer, house=house)
        call = Call(request, timeout, metadata)
        return self._runner.pages(call, lambda page: page.games)
