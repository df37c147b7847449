"""Any card game: cards in piles, who sees them, and plays made of steps.

A game is one record, so a play is atomic. An event is stored once, with its cards and who could see
them then, and each viewer's copy is filtered from that. Nothing that a viewer can measure depends
on an unseen card: names resolve against their own view, the size limit is estimated from counts,
and stored codes, secret places and hidden notes are padded to one width.

To add a step:

1. Describe it in `game_step.proto`, and its event in `game_event.proto`.
2. Add their dataclasses to `steps.py` and `events.py`. Write the step in `handling.py` if it
   touches cards, or else in `layout.py` and `play.py`. `evidence.py` says what a proof keeps of it.
3. Read it in `rpc/convert/game_requests.py`.
4. In each SDK, add its builder to the steps, apply its event to views, and teach the verifier to
   replay it and to judge it against a dealing plan. Until then its deals are `unchecked`.
5. Give the terminal a sentence for it, in `rendering/game_narrator.py`.
6. Add it to the games and fairness pages, and to `model.py` and `random_steps.py` in
   `tests/domain/games/`. The tests of secrecy and of the verifiers then play it at random.
"""
