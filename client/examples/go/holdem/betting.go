package main

import (
	"cmp"
	"slices"
)

const smallBlind, bigBlind = 5, 10

// A Refusal is a request that the rules don't allow. Its text is for the player.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Seat is one player's chips, and their part in the hand.
type Seat struct {
	Player string
	Chips  int64
	Bought int64 // These chips wait for the next hand.
	Bet    int64 // This is what the player has put in on this street,
	Paid   int64 // and this is what they have put in during the hand.
	In     bool
	Acted  bool // A full raise clears this, so that the others may raise again.
}

// Table is all the state of no-limit hold'em but the cards. It is kept in the game's note.
type Table struct {
	Seats    []Seat
	Button   int
	ToAct    int // It is -1 when nobody is to act.
	Turn     int // It counts the moves, so that a move that comes late or twice can be refused.
	MinRaise int64
}

// start posts the blinds of a hand among the seats that are in.
func (t *Table) start() {
	isIn := func(s *Seat) bool { return s.In }
	t.Button = t.after(t.Button, isIn)
	small := t.after(t.Button, isIn)
	if t.count(isIn) == 2 {
		small = t.Button
	}
	big := t.after(small, isIn)
	t.Seats[small].pay(smallBlind)
	t.Seats[big].pay(bigBlind)
	t.MinRaise = bigBlind
	t.passTurn(big)
}

// nextStreet opens a new round of betting.
func (t *Table) nextStreet() {
	for i := range t.Seats {
		t.Seats[i].Bet, t.Seats[i].Acted = 0, false
	}
	t.MinRaise = bigBlind
	t.passTurn(t.Button)
}

// act makes a move for the seat whose turn it is. A call of nothing is a check.
func (t *Table) act(action string, raiseTo int64) error {
	seat, highest := &t.Seats[t.ToAct], t.highestBet()
	switch action {
	case "fold":
		seat.In = false
	case "call":
		seat.pay(highest - seat.Bet)
	case "raise":
		allIn, isFull := seat.Bet+seat.Chips, raiseTo >= highest+t.MinRaise
		if seat.Acted || raiseTo <= highest || raiseTo > allIn || !isFull && raiseTo < allIn {
			return Refusal("You can't raise to that.")
		}
		if isFull {
			t.MinRaise = raiseTo - highest
			for i := range t.Seats {
				t.Seats[i].Acted = false
			}
		}
		seat.pay(raiseTo - seat.Bet)
	default:
		return Refusal("Choose fold, call or raise.")
	}
	seat.Acted = true
	t.Turn++
	t.passTurn(t.ToAct)
	return nil
}

// settle pays the main pot and each side pot, given the place of each seat that is still in. It
// returns what each player won or lost.
func (t *Table) settle(places map[int]int32) map[string]int64 {
	net := map[string]int64{}
	for _, seat := range t.Seats {
		net[seat.Player] = -seat.Paid
	}
	for {
		// The list starts left of the button, since odd chips go to the earliest winners.
		var rivals []int
		for step := range t.Seats {
			if i := (t.Button + 1 + step) % len(t.Seats); t.Seats[i].In && t.Seats[i].Paid > 0 {
				rivals = append(rivals, i)
			}
		}
		if len(rivals) == 0 {
			break
		}
		shortest := slices.MinFunc(rivals, func(a, b int) int { return cmp.Compare(t.Seats[a].Paid, t.Seats[b].Paid) })
		best := slices.MinFunc(rivals, func(a, b int) int { return cmp.Compare(places[a], places[b]) })
		pot := t.collect(t.Seats[shortest].Paid)
		winners := slices.DeleteFunc(rivals, func(i int) bool { return places[i] > places[best] })
		for n, i := range winners {
			left := int64(len(winners) - n)
			share := (pot + left - 1) / left
			t.Seats[i].Chips += share
			net[t.Seats[i].Player] += share
			pot -= share
		}
	}
	for i, seat := range t.Seats { // Chips that no hand could win go back.
		net[seat.Player] += seat.Paid
		t.Seats[i] = Seat{Player: seat.Player, Chips: seat.Chips + seat.Paid, Bought: seat.Bought}
	}
	return net
}

// collect makes a pot from up to this much of what each seat has paid.
func (t *Table) collect(level int64) (pot int64) {
	for i := range t.Seats {
		taken := min(t.Seats[i].Paid, level)
		t.Seats[i].Paid -= taken
		pot += taken
	}
	return pot
}

func (t *Table) passTurn(from int) {
	canBet := func(s *Seat) bool { return s.In && s.Chips > 0 }
	highest, hasRival := t.highestBet(), t.count(canBet) > 1
	t.ToAct = t.after(from, func(s *Seat) bool { return canBet(s) && (s.Bet < highest || !s.Acted && hasRival) })
	if t.count(func(s *Seat) bool { return s.In }) < 2 {
		t.ToAct = -1
	}
}

func (t *Table) highestBet() int64 {
	return slices.MaxFunc(t.Seats, func(a, b Seat) int { return cmp.Compare(a.Bet, b.Bet) }).Bet
}

// after finds the next such seat to the left, or returns -1.
func (t *Table) after(from int, matches func(*Seat) bool) int {
	for step := range t.Seats {
		if i := (from + 1 + step) % len(t.Seats); matches(&t.Seats[i]) {
			return i
		}
	}
	return -1
}

func (t *Table) count(matches func(*Seat) bool) (count int) {
	for i := range t.Seats {
		if matches(&t.Seats[i]) {
			count++
		}
	}
	return count
}

func (s *Seat) pay(amount int64) {
	amount = min(amount, s.Chips)
	s.Chips, s.Bet, s.Paid = s.Chips-amount, s.Bet+amount, s.Paid+amount
}
