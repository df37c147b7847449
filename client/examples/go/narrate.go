package main

import (
	"cmp"
	"fmt"
	"strings"

	"croupier.example/croupier"
)

func narrate(event *croupier.Event) {
	say := func(words ...any) { fmt.Printf("%4d  %s", event.Number, fmt.Sprintln(words...)) }

	switch kind := event.Kind.(type) {
	case *croupier.Event_BetPlaced:
		say(kind.BetPlaced.PlayerId, "bets", kind.BetPlaced.Amount)
	case *croupier.Event_CardDealt:
		dealt := kind.CardDealt
		say(cmp.Or(dealt.PlayerId, "dealer"), "gets", cmp.Or(dealt.Card.GetCode(), "a hole card"))
	case *croupier.Event_ActionTaken:
		taken := kind.ActionTaken
		say(taken.PlayerId, "chooses", strings.TrimPrefix(taken.Action.String(), "ACTION_"))
	case *croupier.Event_HoleCardRevealed:
		say("dealer shows", kind.HoleCardRevealed.Card.Code)
	case *croupier.Event_HandSettled:
		settled := kind.HandSettled
		outcome := strings.TrimPrefix(settled.Outcome.String(), "OUTCOME_")
		say(outcome, "leaves", settled.PlayerId, "with", settled.Chips)
	case *croupier.Event_TableDeleted:
		say("the table closes")
	}
}
