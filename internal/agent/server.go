package agent

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/rung/rung/providers"
)

// A server is one conversation's two addresses: a port of its own on loopback, and a secret path.
type server struct {
	secret, mcpURL, atlasURL string

	tools *toolServer
	http  *http.Server
}

func serve(d *desk, tools []providers.Tool) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{secret: rand.Text(), tools: newToolServer(d, tools)}
	mcpPath, atlasPath := "/"+s.secret+"/mcp", "/"+s.secret+"/v1"
	origin := "http://" + listener.Addr().String()
	s.mcpURL, s.atlasURL = origin+mcpPath, origin+atlasPath

	mux := http.NewServeMux()
	mux.Handle(mcpPath, withBody(d, s.tools.serve))
	mux.Handle(mcpPath+"/", withBody(d, s.tools.serve))
	mux.Handle("POST "+atlasPath+"/", withBody(d, newAtlas(d).serve))
	mux.HandleFunc("GET "+atlasPath+"/models", listModels)
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go s.http.Serve(listener) //nolint:errcheck // It ends with close.
	return s, nil
}

// withBody reads a request's body, up to the bound, and leaves it readable.
func withBody(d *desk, handle func(http.ResponseWriter, *http.Request, []byte)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if tooLarge := (*http.MaxBytesError)(nil); errors.As(err, &tooLarge) {
			d.overflow()
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		handle(w, r, body)
	})
}

// close lets the requests that have arrived reach the desk, and frees the port.
func (s *server) close() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		s.http.Close()
	}
}
