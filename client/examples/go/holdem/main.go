// Holdem is a no-limit hold'em room that keeps all its state in Croupier.
// docs/guides/backends.md explains it.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"

	"croupier.example/croupier"
)

func main() {
	address := flag.String("croupier", "127.0.0.1:50051", "the address of Croupier")
	listen := flag.String("listen", "127.0.0.1:8002", "the address at which to take players' requests")
	clock := flag.Duration("clock", 30*time.Second, "how long a player has to act, or to send a seed")
	ledger := flag.String("ledger", "", "keep the ledger in this file, instead of running the tables")
	flag.Parse()

	client, err := croupier.NewClient(*address,
		croupier.WithKey(os.Getenv("CROUPIER_API_KEY")), croupier.WithCAFile(os.Getenv("CROUPIER_CA_FILE")))
	if err != nil {
		log.Fatal(err)
	}
	if *ledger != "" {
		log.Fatal(keepLedger(context.Background(), client, *ledger))
	}
	r := &room{client: client, clock: *clock}
	go r.run(context.Background())

	// These believe whatever a request says, so anyone can be anyone. Put your own login here.
	handle("open", func(q *http.Request, key string) error {
		return r.open(q.Context(), key, q.URL.Query()["player"])
	})
	handle("buy", func(q *http.Request, key string) error {
		return r.buy(q.Context(), key, q.FormValue("player"), q.FormValue("payment"), number(q, "chips"))
	})
	handle("move", func(q *http.Request, key string) error {
		return r.move(q.Context(), key, q.FormValue("player"), int(number(q, "turn")), q.FormValue("action"), number(q, "to"))
	})
	log.Fatal(http.ListenAndServe(*listen, nil))
}

func handle(name string, command func(request *http.Request, key string) error) {
	http.HandleFunc("POST /{table}/"+name, func(w http.ResponseWriter, request *http.Request) {
		err := command(request, lobby+request.PathValue("table"))
		if refusal, ok := errors.AsType[Refusal](err); ok {
			http.Error(w, string(refusal), http.StatusConflict)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	})
}

// number is -1, which every command refuses, for a field that is missing or is no number.
func number(request *http.Request, field string) int64 {
	if value, err := strconv.ParseInt(request.FormValue(field), 10, 64); err == nil {
		return value
	}
	return -1
}
