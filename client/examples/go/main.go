// Play plays a round of blackjack on a Croupier server, and narrates it from the table's events.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"croupier.example/croupier"
)

const player = "ada"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: play HOST:PORT")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	var lastEvent int64
	client, err := croupier.NewClient(address,
		croupier.WithKey(os.Getenv("CROUPIER_API_KEY")),
		croupier.WithCAFile(os.Getenv("CROUPIER_CA_FILE")),
		croupier.WithOnResume(func(error) { log.Println("Resuming after event", lastEvent) }),
	)
	if err != nil {
		return err
	}
	defer client.Close()
	group, ctx := errgroup.WithContext(context.Background())

	created, err := client.CreateTable(ctx, &croupier.CreateTableRequest{
		Rules:   &croupier.Rules{Preset: "vegas"},
		Players: []*croupier.NewPlayer{{PlayerId: player, Chips: 100}},
	})
	if err != nil {
		return err
	}
	tableID := created.Table.Id
	fmt.Println("Opened table", tableID)

	group.Go(func() error {
		for event, err := range client.WatchTable(ctx, &croupier.WatchEventsRequest{TableId: tableID}) {
			if err != nil {
				return err
			}
			narrate(event)
			lastEvent = event.Number
		}
		return nil
	})
	group.Go(func() error { return play(ctx, client, tableID) })
	return group.Wait()
}

func play(ctx context.Context, client *croupier.Client, tableID string) error {
	if err := betTooMuch(ctx, client, tableID); err != nil {
		return err
	}
	table, err := betTwice(ctx, client, tableID)
	if err != nil {
		return err
	}
	for seat := table.Seats[0]; len(seat.LegalActions) > 0; {
		acted, err := client.Act(ctx, &croupier.ActRequest{
			TableId:   tableID,
			PlayerId:  player,
			Action:    choose(seat),
			TurnToken: seat.TurnToken,
		})
		if err != nil {
			return err
		}
		seat = acted.Table.Seats[0]
	}
	_, err = client.DeleteTable(ctx, &croupier.DeleteTableRequest{TableId: tableID})
	return err
}

// betTooMuch shows how to tell one refusal from another.
func betTooMuch(ctx context.Context, client *croupier.Client, tableID string) error {
	_, err := client.PlaceBet(ctx, &croupier.PlaceBetRequest{
		TableId:  tableID,
		PlayerId: player,
		Amount:   proto.Int64(500),
	})
	if err == nil {
		return errors.New("a bet of more than the balance was accepted")
	}
	if !errors.Is(err, croupier.ErrorReason_ERROR_REASON_NOT_ENOUGH_CHIPS) {
		return err
	}
	refusal, _ := errors.AsType[*croupier.Error](err)
	fmt.Println("Refused with NOT_ENOUGH_CHIPS:", refusal.Message)
	return nil
}

// betTwice sends one bet twice under its own request id, as a program that restarts would.
func betTwice(ctx context.Context, client *croupier.Client, tableID string) (*croupier.Table, error) {
	bet := &croupier.PlaceBetRequest{
		TableId:   tableID,
		PlayerId:  player,
		Amount:    proto.Int64(10),
		RequestId: rand.Text(),
	}
	first, err := client.PlaceBet(ctx, bet)
	if err != nil {
		return nil, err
	}
	repeat, err := client.PlaceBet(ctx, bet)
	if err != nil {
		return nil, err
	}
	now, err := client.GetTable(ctx, &croupier.GetTableRequest{TableId: tableID})
	if err != nil {
		return nil, err
	}
	if !proto.Equal(repeat, first) || !proto.Equal(now.Table, first.Table) {
		return nil, errors.New("the repeated bet was taken as a new one")
	}
	fmt.Println("The repeated bet got the first reply and changed nothing")
	return now.Table, nil
}

func choose(seat *croupier.Seat) croupier.Action {
	switch {
	case slices.Contains(seat.LegalActions, croupier.Action_ACTION_DECLINE):
		return croupier.Action_ACTION_DECLINE
	case seat.Hands[seat.HandIndex].Total < 17:
		return croupier.Action_ACTION_HIT
	default:
		return croupier.Action_ACTION_STAND
	}
}
