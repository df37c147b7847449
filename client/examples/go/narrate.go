package main

import (
	"cmp"
	"fmt"
	"strings"

	pb "example/gen/croupier/v1"
)

func narrate(event *pb.Event) {
	say := func(words ...any) { fmt.Printf("%4d  %s", event.Number, fmt.Sprintln(words...)) }

	switch kind := event.Kind.(type) {
	case *pb.Event_BetPlaced:
		say(kind.BetPlaced.PlayerId, "bets", kind.BetPlaced.Amount)
	case *pb.Event_CardDealt:
		dealt := kind.CardDealt
		say(cmp.Or(dealt.PlayerId, "dealer"), "gets", cmp.Or(dealt.Card.GetCode(), "a hole card"))
	case *pb.Event_ActionTaken:
		taken := kind.ActionTaken
		say(taken.PlayerId, "chooses", strings.TrimPrefix(taken.Action.String(), "ACTION_"))
	case *pb.Event_HoleCardRevealed:
		say("dealer shows", kind.HoleCardRevealed.Card.Code)
	case *pb.Event_HandSettled:
		settled := kind.HandSettled
		outcome := strings.TrimPrefix(settled.Outcome.String(), "OUTCOME_")
		say(outcome, "leaves", settled.PlayerId, "with", settled.Chips)
	case *pb.Event_TableDeleted:
		say("the table closes")
	}
}
