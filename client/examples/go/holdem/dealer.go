package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"croupier.example/croupier"
)

// A dealer builds one play from the house's view of a game. It keeps nothing between plays.
type dealer struct {
	Table
	client *croupier.Client
	view   *croupier.Game
	clock  time.Duration
	play   *croupier.MakePlayRequest
}

func newDealer(client *croupier.Client, view *croupier.Game, clock time.Duration) (*dealer, error) {
	play := &croupier.MakePlayRequest{GameId: view.Id, ExpectedVersion: &view.Version}
	d := &dealer{Table{ToAct: -1}, client, view, clock, play}
	if view.Note != "" {
		return d, json.Unmarshal([]byte(view.Note), &d.Table)
	}
	for _, pile := range view.Piles {
		for _, player := range pile.GetSeenBy().GetPlayers() {
			d.Seats = append(d.Seats, Seat{Player: player})
		}
	}
	return d, nil
}

// send commits the steps, the table's state, the timer and any ledger entry together.
func (d *dealer) send(ctx context.Context) error {
	d.play.Note = asJSON(d.Table)
	_, err := d.client.MakePlay(ctx, d.play)
	return err
}

// planDue plans the play that the house owes without being asked, and says whether there is one.
func (d *dealer) planDue(ctx context.Context) (bool, error) {
	switch next := d.view.NextDeal; {
	case d.view.Deal == nil && !next.SeedsClosed:
		return d.closeSeeds(), nil
	case d.view.Deal == nil:
		isAwaited := func(pledge *croupier.Pledge) bool { return !pledge.Revealed }
		if slices.ContainsFunc(next.Pledges, isAwaited) && !d.view.TimerFired {
			return false, nil
		}
		d.deal()
	case d.ToAct >= 0 && !d.view.TimerFired:
		return false, nil
	case d.ToAct >= 0 && d.Seats[d.ToAct].Bet == d.highestBet():
		return true, d.move("call", 0)
	case d.ToAct >= 0:
		return true, d.move("fold", 0)
	case d.count(func(s *Seat) bool { return s.In }) > 1 && len(d.cards("board")) < 5:
		d.dealStreet()
	default:
		return true, d.endHand(ctx)
	}
	return true, nil
}

// closeSeeds publishes the plan once all who have chips have pledged, or have had time to.
func (d *dealer) closeSeeds() bool {
	var ready []string
	for i, seat := range d.Seats {
		isOwn := func(pledge *croupier.Pledge) bool { return pledge.PlayerId == seat.Player }
		if seat.Chips+seat.Bought > 0 && slices.ContainsFunc(d.view.NextDeal.Pledges, isOwn) {
			ready = append(ready, seatPile(i))
		}
	}
	if len(ready) < 2 {
		return false
	}
	isWaiting := len(ready) < d.count(func(s *Seat) bool { return s.Chips+s.Bought > 0 }) && !d.view.TimerFired
	if isWaiting && d.view.Deadline != nil {
		return false
	}
	d.play.Timer = durationpb.New(d.clock)
	if isWaiting {
		return true
	}
	streets := []string{"muck", "board", "board", "board", "muck", "board", "muck", "board"}
	closing := &croupier.CloseSeedsStep{Plan: slices.Concat(ready, ready, streets)}
	d.add(&croupier.Step{Kind: &croupier.Step_CloseSeeds{CloseSeeds: closing}})
	return true
}

func (d *dealer) deal() {
	deal := &croupier.DealStep{FromPile: "deck", Count: proto.Int32(2)}
	for i, seat := range d.Seats {
		isIn := slices.Contains(d.view.NextDeal.Plan, seatPile(i))
		d.Seats[i] = Seat{Player: seat.Player, Chips: seat.Chips + seat.Bought, In: isIn}
		if isIn {
			deal.ToPiles = append(deal.ToPiles, seatPile(i))
		}
	}
	d.add(&croupier.Step{Kind: &croupier.Step_Deal{Deal: deal}})
	d.start()
	d.play.Timer = durationpb.New(d.clock)
}

func (d *dealer) move(action string, raiseTo int64) error {
	if action == "fold" {
		d.moveCards(seatPile(d.ToAct), "muck", 2)
	}
	d.play.Timer = durationpb.New(d.clock)
	return d.act(action, raiseTo)
}

func (d *dealer) dealStreet() {
	d.moveCards("deck", "muck", 1)
	d.moveCards("deck", "board", max(1, 3-int32(len(d.cards("board")))))
	d.nextStreet()
	d.play.Timer = durationpb.New(d.clock)
}

// endHand shows and ranks the hands if more than one is left, pays the pots and gathers the cards.
func (d *dealer) endHand(ctx context.Context) error {
	var left []int
	showdown := &croupier.RankHandsRequest{Board: fmt.Sprint(d.cards("board"))}
	for i, seat := range d.Seats {
		if seat.In {
			left, showdown.Hands = append(left, i), append(showdown.Hands, fmt.Sprint(d.cards(seatPile(i))))
		}
	}
	places := map[int]int32{}
	if len(left) > 1 {
		ranked, err := d.client.RankHands(ctx, showdown)
		if err != nil {
			return err
		}
		for n, i := range left {
			places[i] = ranked.Hands[n].Place
			shown := &croupier.PileSetting{Name: seatPile(i), SeenBy: &croupier.Audience{Everyone: true}}
			d.add(&croupier.Step{Kind: &croupier.Step_SetPile{SetPile: shown}})
		}
	}
	d.record(Entry{fmt.Sprint("hand ", d.view.Deal.Number), d.settle(places)})
	d.add(&croupier.Step{Kind: &croupier.Step_NewDeal{NewDeal: &croupier.NewDealStep{}}})
	d.play.Timer = durationpb.New(0)
	return nil
}

// record puts an entry in a note that no player sees, from which it reaches the house's feed.
func (d *dealer) record(entry Entry) {
	d.play.Notes = []*croupier.NoteChange{{Name: ledgerNote, Text: asJSON(entry), SeenBy: &croupier.Audience{}}}
}

func (d *dealer) moveCards(from, to string, count int32) {
	top := &croupier.CardChoice{Kind: &croupier.CardChoice_Top{Top: count}}
	move := &croupier.MoveStep{FromPile: from, ToPile: to, Choice: top, ToBottom: true}
	d.add(&croupier.Step{Kind: &croupier.Step_Move{Move: move}})
}

func (d *dealer) add(step *croupier.Step) { d.play.Steps = append(d.play.Steps, step) }

func (d *dealer) cards(name string) (codes []string) {
	at := slices.IndexFunc(d.view.Piles, func(pile *croupier.Pile) bool { return pile.Name == name })
	for _, card := range d.view.Piles[at].Cards {
		codes = append(codes, card.Code)
	}
	return codes
}

func seatPile(seat int) string { return fmt.Sprint("seat ", seat) }

func asJSON(value any) *string {
	text, _ := json.Marshal(value) // Structs of numbers and text always encode.
	return proto.String(string(text))
}
