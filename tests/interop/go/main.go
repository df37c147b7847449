// This program moves one card at a time until its input ends, while a watch and the feed follow.
// It prints each play's number once the play is answered, and then what the two streams saw.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"

	"croupier.example/croupier"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, client, gameID := context.Background(), must(croupier.NewClient(os.Args[1])), os.Args[2]
	playing, stop := context.WithCancel(ctx)
	go func() {
		must(io.Copy(io.Discard, os.Stdin))
		stop()
	}()

	watched, fed := make(chan []string), make(chan []string)
	go func() {
		var notes []string
		for event, err := range client.WatchGame(ctx, &croupier.WatchGameEventsRequest{GameId: gameID}) {
			if ended := must(event, err).GetPlayEnded(); ended != nil {
				notes = append(notes, ended.GetNote())
			}
		}
		watched <- notes
	}()
	go func() {
		var notes []string
		request := &croupier.WatchFeedRequest{GameId: gameID, Kinds: []string{"play_ended", "game_deleted"}}
		for entry, err := range client.Feed(ctx, request) {
			ended := must(entry, err).GameEvent.GetPlayEnded()
			if ended == nil {
				break
			}
			notes = append(notes, ended.GetNote())
		}
		fed <- notes
	}()

	// One message with no request id and no guard is sent again and again, so only the client's own
	// ids keep a retry from moving a second card.
	cut := &croupier.Step{Kind: &croupier.Step_Move{Move: &croupier.MoveStep{FromPile: "deck", ToPile: "deck", ToBottom: true}}}
	play := &croupier.MakePlayRequest{GameId: gameID, Steps: []*croupier.Step{cut}, Note: new(string)}
	for number := 1; playing.Err() == nil; number++ {
		*play.Note = strconv.Itoa(number)
		must(client.MakePlay(ctx, play))
		fmt.Println(number)
	}
	must(client.DeleteGame(ctx, &croupier.DeleteGameRequest{GameId: gameID}))
	fmt.Println(<-watched)
	fmt.Println(<-fed)
}
