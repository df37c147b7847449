package main

import (
	"context"
	"errors"
	"log"
	"slices"
	"sync"
	"time"

	"croupier.example/croupier"
)

const lobby = "holdem/room/"

// A room runs every table of the lobby. Any number of rooms may do so at once.
type room struct {
	client  *croupier.Client
	clock   time.Duration
	running sync.Map // It has the keys of the games that this instance is watching.
}

// run finds the tables, after a restart and as other instances open them.
func (r *room) run(ctx context.Context) {
	request := &croupier.ListGamesRequest{KeyPrefix: lobby}
	for {
		page, err := r.client.ListGames(ctx, request)
		if err != nil {
			log.Println(err)
		}
		for _, game := range page.GetGames() {
			if _, isRunning := r.running.LoadOrStore(game.Key, true); !isRunning {
				go func() {
					defer r.running.Delete(game.Key) // The next look at the lobby starts it again.
					if err := r.runTable(ctx, game); err != nil {
						log.Println(game.Key, err)
					}
				}()
			}
		}
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			time.Sleep(time.Second)
		}
	}
}

// runTable makes the house's plays. An event only wakes it, and the view says what is due.
func (r *room) runTable(ctx context.Context, game *croupier.Game) error {
	if err := r.change(ctx, game.Key, nil); err != nil {
		return err
	}
	for event, err := range r.client.WatchGame(ctx, &croupier.WatchGameEventsRequest{GameId: game.Id, After: game.LastEvent}) {
		switch event.GetKind().(type) {
		case *croupier.GameEvent_PlayEnded, *croupier.GameEvent_TimerFired, *croupier.GameEvent_SeedPledged, *croupier.GameEvent_DealSeeded:
			err = r.change(ctx, game.Key, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// change makes the plays that are due, and then any that command plans. Due plays go first, since
// any play clears timer_fired. If another instance gets in first, it reads the game and decides again.
func (r *room) change(ctx context.Context, key string, command func(*dealer) error) error {
	for {
		got, err := r.client.GetGame(ctx, &croupier.GetGameRequest{Key: key, House: true})
		if err != nil {
			return err
		}
		d, err := newDealer(r.client, got.Game, r.clock)
		if err != nil {
			return err
		}
		isDue, err := d.planDue(ctx)
		if err == nil && !isDue {
			if command == nil {
				return nil
			}
			err = command(d)
		}
		if err == nil {
			err = d.send(ctx)
		}
		if isStale := errors.Is(err, croupier.ErrorReason_ERROR_REASON_STALE_VERSION); !isStale && (err != nil || !isDue) {
			return err
		}
	}
}

// open creates a table. Its key makes that safe to repeat.
func (r *room) open(ctx context.Context, key string, players []string) error {
	if count := len(players); count < 2 || count > 9 || len(slices.Compact(slices.Sorted(slices.Values(players)))) < count {
		return Refusal("Name two to nine different players.")
	}
	piles := []*croupier.PileSetting{{Name: "deck"}, {Name: "muck"}, {Name: "board", SeenBy: &croupier.Audience{Everyone: true}}}
	for i, player := range players {
		piles = append(piles, &croupier.PileSetting{Name: seatPile(i), SeenBy: &croupier.Audience{Players: []string{player}}})
	}
	_, err := r.client.CreateGame(ctx, &croupier.CreateGameRequest{Key: key, Piles: piles})
	if errors.Is(err, croupier.ErrorReason_ERROR_REASON_KEY_TAKEN) {
		return nil
	}
	return err
}

// buy adds chips once for each payment, however often and to whichever instance it is sent.
func (r *room) buy(ctx context.Context, key, player, payment string, chips int64) error {
	err := r.change(ctx, key, func(d *dealer) error {
		seat := d.after(0, func(s *Seat) bool { return s.Player == player })
		if seat < 0 || payment == "" || chips < 1 || chips > 1e9 {
			return Refusal("Name a seated player, a payment and up to a billion chips.")
		}
		d.Seats[seat].Bought += chips
		d.record(Entry{"payment " + payment, map[string]int64{player: chips}})
		d.play.RequestId = "payment " + payment
		return nil
	})
	// A repeat reads a later version, so its request differs from the one that was applied.
	if errors.Is(err, croupier.ErrorReason_ERROR_REASON_REQUEST_ID_REUSED) {
		return nil
	}
	return err
}

// move makes a player's move, if the turn that they were shown is still the present one.
func (r *room) move(ctx context.Context, key, player string, turn int, action string, raiseTo int64) error {
	return r.change(ctx, key, func(d *dealer) error {
		if d.ToAct < 0 || d.Seats[d.ToAct].Player != player || d.Turn != turn {
			return Refusal("That turn is past, or is not yours.")
		}
		return d.move(action, raiseTo)
	})
}
