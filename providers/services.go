package providers

// The wire formats, by the names that configuration uses.
const (
	chatFormat      = "chat"
	responsesFormat = "responses"
	anthropicFormat = "anthropic"
	geminiFormat    = "gemini"
	rungFormat      = "rung" // spoken only by Wrap
)

// The services, by the names that configuration uses.
const (
	anthropic  = "anthropic"
	openAI     = "openai"
	google     = "google"
	xAI        = "xai"
	deepSeek   = "deepseek"
	openRouter = "openrouter"
	ollama     = "ollama"
	compatible = "openai-compatible"
)

// A Service is a named provider and its conventions. This package reads no environment:
// the caller looks the variables up and puts their values in a [Config].
type Service struct {
	Name string
	// KeyEnv lists the variables that may hold the key; the first that is set wins.
	// No two services share one, so that a key goes only to its own provider.
	KeyEnv []string
	// BaseURLEnv is the variable that overrides BaseURL.
	BaseURLEnv string
	// BaseURL is the usual address; empty where there is none.
	BaseURL string
	// Format is the usual wire format.
	Format string
	// NeedsKey is false for servers that usually run without one.
	NeedsKey bool
}

// Services lists the providers that [New] knows.
func Services() []Service {
	return []Service{
		{anthropic, []string{"ANTHROPIC_API_KEY", anthropicTokenEnv}, "ANTHROPIC_BASE_URL", "https://api.anthropic.com", anthropicFormat, true},
		{openAI, []string{"OPENAI_API_KEY"}, "OPENAI_BASE_URL", "https://api.openai.com/v1", responsesFormat, true},
		{google, []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}, "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com", geminiFormat, true},
		{xAI, []string{"XAI_API_KEY"}, "XAI_BASE_URL", "https://api.x.ai/v1", responsesFormat, true},
		{deepSeek, []string{"DEEPSEEK_API_KEY"}, "DEEPSEEK_BASE_URL", "https://api.deepseek.com", chatFormat, true},
		{openRouter, []string{"OPENROUTER_API_KEY"}, "OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1", chatFormat, true},
		{ollama, []string{"OLLAMA_API_KEY"}, "OLLAMA_BASE_URL", "http://127.0.0.1:11434/v1", chatFormat, false},
		{compatible, []string{"OPENAI_COMPATIBLE_API_KEY"}, "OPENAI_COMPATIBLE_BASE_URL", "", chatFormat, false},
	}
}

// anthropicTokenEnv holds a bearer token, which gateways take in place of an API key.
const anthropicTokenEnv = "ANTHROPIC_AUTH_TOKEN"
