package cassettes_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rung/rung/cassettes"
)

func Example() {
	dir, err := os.MkdirTemp("", "cassettes")
	check(err)
	defer os.RemoveAll(dir)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))

	for _, mode := range []cassettes.Mode{cassettes.Resume, cassettes.Replay} {
		shelf, err := cassettes.Open(dir, cassettes.Options{Mode: mode})
		check(err)
		tape, err := shelf.Load("greeting")
		check(err)
		call := cassettes.Call{Thread: "visitor", New: []cassettes.Part{{Name: "message", Text: "hi"}}, Live: http.DefaultTransport}
		resp, err := tape.Client(call).Get(server.URL)
		check(err)
		body, err := io.ReadAll(resp.Body)
		check(err)
		check(resp.Body.Close())
		check(tape.Finish(true))
		check(shelf.Close())
		fmt.Println(mode, string(body))
		server.Close() // The replay has no need of it.
	}
	// Output:
	// resume hello
	// replay hello
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
