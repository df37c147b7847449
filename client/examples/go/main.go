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
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "example/gen/croupier/v1"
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
	conn, err := connect(address)
	if err != nil {
		return err
	}
	defer conn.Close()
	client := pb.NewBlackjackServiceClient(conn)

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	created, err := client.CreateTable(ctx, &pb.CreateTableRequest{
		Rules:     &pb.Rules{Preset: "vegas"},
		Players:   []*pb.NewPlayer{{PlayerId: player, Chips: 100}},
		RequestId: rand.Text(),
	})
	if err != nil {
		return err
	}
	tableID := created.Table.Id
	fmt.Println("Opened table", tableID)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return watch(ctx, client, tableID, narrate) })
	group.Go(func() error { return play(ctx, client, tableID) })
	return group.Wait()
}

func play(ctx context.Context, client pb.BlackjackServiceClient, tableID string) error {
	if err := betTooMuch(ctx, client, tableID); err != nil {
		return err
	}
	table, err := betTwice(ctx, client, tableID)
	if err != nil {
		return err
	}
	for seat := table.Seats[0]; len(seat.LegalActions) > 0; {
		acted, err := client.Act(ctx, &pb.ActRequest{
			TableId:   tableID,
			PlayerId:  player,
			Action:    choose(seat),
			TurnToken: seat.TurnToken,
			RequestId: rand.Text(),
		})
		if err != nil {
			return err
		}
		seat = acted.Table.Seats[0]
	}
	_, err = client.DeleteTable(ctx, &pb.DeleteTableRequest{TableId: tableID, RequestId: rand.Text()})
	return err
}

// betTooMuch shows how to tell one refusal from another.
func betTooMuch(ctx context.Context, client pb.BlackjackServiceClient, tableID string) error {
	_, err := client.PlaceBet(ctx, &pb.PlaceBetRequest{
		TableId:   tableID,
		PlayerId:  player,
		Amount:    proto.Int64(500),
		RequestId: rand.Text(),
	})
	if err == nil {
		return errors.New("a bet of more than the balance was accepted")
	}
	if reason(err) != pb.ErrorReason_ERROR_REASON_NOT_ENOUGH_CHIPS {
		return err
	}
	fmt.Println("Refused with NOT_ENOUGH_CHIPS:", status.Convert(err).Message())
	return nil
}

// betTwice sends one bet twice, as a client does when the first reply is lost.
func betTwice(ctx context.Context, client pb.BlackjackServiceClient, tableID string) (*pb.Table, error) {
	bet := &pb.PlaceBetRequest{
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
	now, err := client.GetTable(ctx, &pb.GetTableRequest{TableId: tableID})
	if err != nil {
		return nil, err
	}
	if !proto.Equal(repeat, first) || !proto.Equal(now.Table, first.Table) {
		return nil, errors.New("the repeated bet was taken as a new one")
	}
	fmt.Println("The repeated bet got the first reply and changed nothing")
	return now.Table, nil
}

func choose(seat *pb.Seat) pb.Action {
	switch {
	case slices.Contains(seat.LegalActions, pb.Action_ACTION_DECLINE):
		return pb.Action_ACTION_DECLINE
	case seat.Hands[seat.HandIndex].Total < 17:
		return pb.Action_ACTION_HIT
	default:
		return pb.Action_ACTION_STAND
	}
}
