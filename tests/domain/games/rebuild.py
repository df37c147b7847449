"""A viewer's view from their events alone, as the contract says that a client may do it."""

from croupier import v1
from tests.domain.games.model import sees


def views_by_version(events, viewer):
    """Each view less its id, key and time."""
    views, game, piles = {}, v1.Game(version=1), {}
    for event in events:
        kind = event.WhichOneof("kind")
        it, game.last_event = getattr(event, kind), event.number
        if kind in ("game_created", "piles_reset"):
            created = events[0].game_created
            audiences = {pile.name: pile.seen_by for pile in created.piles}
            piles, first = {name: [] for name in audiences}, created.piles[0]
            piles[first.name] = _or_unseen(
                created.cards if sees(first.seen_by, viewer) else [], len(created.cards)
            )
            game.stacked = created.stacked
        elif kind == "pile_set":
            audiences[it.pile] = it.seen_by
            piles[it.pile] = list(it.cards) or [
                card if card.face_up else v1.GameCard() for card in piles.get(it.pile, [])
            ]
        elif kind.startswith(("pile_", "cards_")):
            _follow_cards(piles, kind, it)
        else:
            _follow_deals(game, kind, it)
        if kind in ("play_ended", "deal_seeded") or event.number == 2:
            views[game.version] = view = v1.Game()
            view.CopyFrom(game)
            for name, cards in piles.items():
                pile = view.piles.add(name=name, size=len(cards), cards=cards)
                if audiences[name].ByteSize():
                    pile.seen_by.CopyFrom(audiences[name])
    return views


def _follow_cards(piles, kind, it):
    if kind == "pile_shuffled":
        piles[it.pile] = _or_unseen(it.cards, len(piles[it.pile]))
    elif kind == "cards_moved":
        for place in reversed(it.places):
            del piles[it.from_pile][place]
        at = len(piles[it.to_pile]) if it.to_bottom else 0
        piles[it.to_pile][at:at] = _or_unseen(it.cards, len(it.places))
    elif kind == "cards_dealt":
        for share in it.shares:
            del piles[it.from_pile][: it.count]
            piles[share.pile][:0] = _or_unseen(share.cards, it.count)
    else:
        for place, card in zip(it.places, _or_unseen(it.cards, len(it.places)), strict=True):
            piles[it.pile][place] = card


def _follow_deals(game, kind, it):
    if kind == "deal_committed":
        game.next_deal.CopyFrom(v1.Deal(number=it.deal_number, commitment=it.commitment))
    elif kind == "deal_seeded":
        game.next_deal.seeds.append(it.seed)
        game.version = it.version
    elif kind == "deal_started":
        game.deal.CopyFrom(game.next_deal)
    elif kind == "deal_ended":
        game.ClearField("deal")
    elif kind == "play_ended":
        game.version, game.note = it.version, it.note if it.HasField("note") else game.note


def _or_unseen(cards, count):
    return list(cards) or [v1.GameCard()] * count
