package live_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rung/rung/internal/live"
)

func callWith(t *testing.T, opts live.Options, address string) error {
	return connect(t, live.New(opts), live.Model{Endpoint: endpointAt(t, address), Retries: new(int)}).call(t.Context())
}

func TestAPrivateCertificate(t *testing.T) {
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, hello) }))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	dir := t.TempDir()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ca.pem"), append([]byte("\uFEFF"), certificate...), 0o600))
	with := func(variable string) error {
		return callWith(t, live.Options{Dir: dir, Environ: []string{variable}}, s.URL)
	}

	require.NoError(t, with("SSL_CERT_FILE=ca.pem"))
	require.NoError(t, with("SSL_CERT_DIR="+dir))
	require.ErrorContains(t, with("OTHER=1"), "(the server's certificate is not trusted): set SSL_CERT_FILE")
	require.ErrorContains(t, with("SSL_CERT_FILE=ca.pen"), "SSL_CERT_FILE is ca.pen, which is not a readable file")
}

func TestAProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusProxyAuthRequired)
		}
		_, _ = io.WriteString(w, hello)
	}))
	defer proxy.Close()
	opts := live.Options{Environ: []string{"http_proxy=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL}}
	require.NoError(t, callWith(t, opts, "http://model.invalid/v1"))
	require.ErrorContains(t, callWith(t, opts, "https://model.invalid/v1"), "(the proxy answered HTTP 407): check HTTPS_PROXY")
}
