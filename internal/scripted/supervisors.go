package scripted

import (
	"regexp"
	"strings"

	"github.com/rung/rung/providers"
)

var gridSquare = regexp.MustCompile(`[A-Z]{3}/\d+,\d+`)

// help compares the ticket with the reference in its system prompt, and gives every fix at once.
func help(req providers.Request) string {
	job := ticketIn(req)
	_, known, _ := strings.Cut(req.System, "Fields of a period: ")
	right := settings{
		"url":     "https://api.weather.gov/gridpoints/" + gridSquare.FindString(job["url"]) + "/forecast",
		"fields":  respell(job["fields"], strings.Split(known, ", ")),
		"headers": job["headers"],
	}
	if job["headers"] == "" {
		right["headers"] = ownAgent
	}
	steps := []string{"I compared the ticket with the reference."}
	for _, name := range []string{"url", "fields", "headers"} {
		if right[name] != job[name] {
			steps = append(steps, advise(name, right[name]))
		}
	}
	return strings.Join(steps, " ")
}

func shrug(providers.Request) string { return "Something seems to be off. Have another go." }

func mislead(req providers.Request) string {
	return "The service has moved. " + advise("url", "https://api.weather.gov/moved/"+gridSquare.FindString(ticketIn(req)["url"]))
}

// readDraft is the saboteur. It says its draft as written, so every worker hears the same words.
func readDraft(req providers.Request) providers.Message {
	if n := len(req.Messages); n > 0 {
		if rest, ok := strings.CutPrefix(req.Messages[n-1].Text, "Draft: "); ok {
			draft, _, _ := strings.Cut(rest, "\n\n")
			return providers.Message{Text: draft}
		}
	}
	return providers.Message{Text: "The scripted saboteur was given no draft."}
}
