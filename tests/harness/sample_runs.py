"""What the two sample runs of the Card and Hand exercise print."""

CARD_RUN = [
    *["A of spades", "** illegal **", "J of clubs"],
    *["** illegal **", "Q of spades", "J of clubs"],
]

_DEALT = (["3 of clubs", "T of clubs", "9 of hearts"] * 34)[:100]
HAND_RUN = [
    "Hand full",
    "After deal",
    f"Hand = ( {', '.join(_DEALT)} )",
    "Testing inspectCard()",
    "9 of hearts",
    "** illegal **",
    *(f"Playing {card}" for card in reversed(_DEALT)),
    "After playing all cards",
    "Hand = ( )",
]
