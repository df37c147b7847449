package main

import (
	"context"
	"io"
	"log"
	"time"

	pb "example/gen/croupier/v1"
)

// watch handles each of a table's events once, in order, until the table is deleted.
func watch(ctx context.Context, client pb.BlackjackServiceClient, tableID string, handle func(*pb.Event)) error {
	var last int64
	follow := func() error {
		stream, err := client.WatchEvents(ctx, &pb.WatchEventsRequest{TableId: tableID, After: last})
		if err != nil {
			return err
		}
		for {
			batch, err := stream.Recv()
			if err == io.EOF {
				return nil
			}
			if err != nil {
				return err
			}
			for _, event := range batch.Events {
				handle(event)
				last = event.Number
			}
		}
	}
	for {
		if err := follow(); !unavailable(ctx, err) {
			return err
		}
		log.Println("Resuming after event", last)
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
