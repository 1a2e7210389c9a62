package providers_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/rung/rung/providers"
)

func Example() {
	// A stand-in for llama.cpp, vLLM or any other compatible server.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"content": "<think>A greeting.</think>Hello."}}]}`)
	}))
	defer server.Close()

	model, err := providers.New(providers.Config{Provider: "openai-compatible", ID: "my-checkpoint", BaseURL: server.URL + "/v1"})
	if err != nil {
		panic(err)
	}
	resp, err := model.Send(context.Background(), server.Client(), providers.Request{
		Messages: []providers.Message{{Role: providers.User, Text: "Hi."}},
	})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s: %q, after thinking %q\n", resp.Stop, resp.Message.Text, resp.Reasoning)
	// Output: finished: "Hello.", after thinking "A greeting."
}

func ExampleWrap() {
	shout := providers.Func(func(_ context.Context, req providers.Request) (providers.Response, error) {
		last := req.Messages[len(req.Messages)-1]
		return providers.Response{Message: providers.Message{Text: strings.ToUpper(last.Text)}}, nil
	})

	model, inProcess := providers.Wrap(shout)
	resp, err := model.Send(context.Background(), &http.Client{Transport: inProcess}, providers.Request{
		Messages: []providers.Message{{Role: providers.User, Text: "Hi."}},
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(model.Format(), resp.Message.Role, resp.Stop, resp.Message.Text)
	// Output: rung assistant finished HI.
}
