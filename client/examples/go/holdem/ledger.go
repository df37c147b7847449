package main

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"croupier.example/croupier"
)

const ledgerNote = "ledger"

// Entry is a change to players' balances.
type Entry struct {
	Why   string
	Chips map[string]int64
}

type line struct {
	Cursor, GameID string
	Entry          json.RawMessage
}

// keepLedger appends each entry to a file exactly once, because a line holds its own cursor.
func keepLedger(ctx context.Context, client *croupier.Client, path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	cursor, err := lastCursor(file)
	if err != nil {
		return err
	}
	request := &croupier.WatchFeedRequest{After: cursor, Games: true, House: true, Kinds: []string{"note_set"}}
	for entry, err := range client.Feed(ctx, request) {
		if err != nil {
			return err
		}
		if note := entry.GameEvent.GetNoteSet(); note.Name == ledgerNote {
			if err := json.NewEncoder(file).Encode(line{entry.Cursor, entry.GameId, []byte(note.Text)}); err != nil {
				return err
			}
			if err := file.Sync(); err != nil {
				return err
			}
		}
	}
	return nil
}

// lastCursor reads the file to its end, and drops a line that a crash cut short.
func lastCursor(file *os.File) (string, error) {
	var last line
	for lines := json.NewDecoder(file); ; {
		switch whole, err := lines.InputOffset(), lines.Decode(&last); err {
		case nil:
		case io.EOF:
			return last.Cursor, nil
		case io.ErrUnexpectedEOF:
			// The offset is just before the newline that ends the last whole line.
			return last.Cursor, file.Truncate(whole + min(whole, 1))
		default:
			return "", err
		}
	}
}
