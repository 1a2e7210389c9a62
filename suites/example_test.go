package suites_test

import (
	"context"
	"fmt"

	"github.com/rung/rung/providers"
	"github.com/rung/rung/suites"
)

// A test passes this configuration to [suites.Run], and rung.yaml can then name the model in-house:
//
//	func TestRung(t *testing.T) { suites.Run(t, cfg) }
func ExampleConfig() {
	cfg := suites.Config{Providers: map[string]providers.Provider{
		"in-house": providers.Func(func(_ context.Context, req providers.Request) (providers.Response, error) {
			// Call your own model here.
			return providers.Response{Message: providers.Message{Text: fmt.Sprint("Messages read: ", len(req.Messages))}}, nil
		}),
	}}
	resp, err := cfg.Providers["in-house"].Complete(context.Background(), providers.Request{Messages: []providers.Message{{Role: providers.User, Text: "Hello"}}})
	fmt.Println(resp.Message.Text, err)
	// Output: Messages read: 1 <nil>
}
