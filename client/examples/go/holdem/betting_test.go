package main

import (
	"maps"
	"testing"
)

// dealt starts a hand with Ada on the button.
func dealt(stacks ...int64) *Table {
	table := &Table{Button: len(stacks) - 1}
	for i, chips := range stacks {
		table.Seats = append(table.Seats, Seat{Player: []string{"ada", "bob", "cy"}[i], Chips: chips, In: true})
	}
	table.start()
	return table
}

func move(t *testing.T, table *Table, seat int, action string, raiseTo int64) {
	t.Helper()
	if table.ToAct != seat {
		t.Fatalf("seat %d is to act, not %d", table.ToAct, seat)
	}
	if err := table.act(action, raiseTo); err != nil {
		t.Fatal(err)
	}
}

func TestSidePots(t *testing.T) {
	for name, test := range map[string]struct {
		places map[int]int32
		net    map[string]int64
	}{
		"the short stack wins the main pot alone": {map[int]int32{0: 3, 1: 1, 2: 2}, map[string]int64{"ada": -100, "bob": 42, "cy": 58}},
		"an uncalled bet goes back":               {map[int]int32{0: 1, 1: 2, 2: 2}, map[string]int64{"ada": 121, "bob": -21, "cy": -100}},
		"the odd chip goes left of the button":    {map[int]int32{0: 1, 1: 1, 2: 3}, map[string]int64{"ada": 89, "bob": 11, "cy": -100}},
	} {
		table := dealt(500, 21, 100)
		move(t, table, 0, "raise", 500)
		move(t, table, 1, "call", 0)
		move(t, table, 2, "call", 0)
		if net := table.settle(test.places); !maps.Equal(net, test.net) {
			t.Errorf("%s: got %v", name, net)
		}
	}
}

func TestHeadsUpTheButtonActsFirstAndThenLast(t *testing.T) {
	table := dealt(100, 100)
	move(t, table, 0, "call", 0)
	move(t, table, 1, "call", 0)
	table.nextStreet()
	move(t, table, 1, "call", 0)
	move(t, table, 0, "call", 0)
	if table.ToAct != -1 {
		t.Error("the street is not over")
	}
}

func TestAShortAllInDoesNotReopenTheBetting(t *testing.T) {
	table := dealt(500, 35, 500)
	if table.act("raise", 19) == nil {
		t.Error("a raise of less than the big blind was allowed")
	}
	move(t, table, 0, "raise", 30)
	move(t, table, 1, "raise", 35)
	move(t, table, 2, "call", 0)
	if table.act("raise", 100) == nil {
		t.Error("Ada could raise again")
	}
	move(t, table, 0, "call", 0)
}
