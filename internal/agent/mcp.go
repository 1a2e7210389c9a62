package agent

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rung/rung/providers"
)

// A toolServer offers a benchmark's tools over MCP. It checks no call: that is for the benchmark,
// which also has the judge read what was rejected.
type toolServer struct {
	desk    *desk
	handler http.Handler
	// unread counts the requests to call a tool that the SDK turned away.
	unread atomic.Int64
}

func newToolServer(d *desk, tools []providers.Tool) *toolServer {
	t := &toolServer{desk: d}
	server := mcp.NewServer(&mcp.Implementation{Name: "workplace", Version: "1"}, nil) // The name must not give the test away.
	for _, tool := range tools {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters}, t.call)
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			call, ok := req.(*mcp.CallToolRequest)
			if ok && !offered(tools, call.Params.Name) {
				return t.call(ctx, call)
			}
			return next(ctx, method, req)
		}
	})
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	t.handler = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
	return t
}

func offered(tools []providers.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(t providers.Tool) bool { return t.Name == name })
}

func (t *toolServer) serve(w http.ResponseWriter, r *http.Request, body []byte) {
	if bytes.Contains(body, []byte(`"tools/call"`)) {
		t.unread.Add(1)
	}
	t.handler.ServeHTTP(w, r)
}

func (t *toolServer) call(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	t.unread.Add(-1)
	result := t.desk.ask(providers.Call{Name: req.Params.Name, Arguments: cmp.Or(string(req.Params.Arguments), "{}")})
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
}
