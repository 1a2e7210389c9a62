package providers

import (
	"net/url"
	"regexp"
	"strings"
)

// vertexVersion is the version of Anthropic's format that Vertex takes, in the body.
const vertexVersion = "vertex-2023-10-16"

// vertexPath matches an address at Google's Vertex AI, from its location down to one of Claude's methods.
var vertexPath = regexp.MustCompile(
	`/projects/[^/]+/locations/[^/]+(/publishers/[^/]+(/models(/[^/]+:rawPredict)?)?)?$`)

func onVertex(base *url.URL) bool { return vertexPath.MatchString(base.Path) }

// vertexAddress completes as much of a model's address as base leaves out.
func vertexAddress(base *url.URL, publisher, id, method string) *url.URL {
	given := vertexPath.FindStringSubmatch(base.Path)
	switch {
	case given[3] != "":
		return base
	case given[1] == "":
		base = base.JoinPath("publishers", publisher, "models")
	case given[2] == "":
		base = base.JoinPath("models")
	}
	return base.JoinPath(url.PathEscape(strings.TrimPrefix(id, "models/")) + ":" + method)
}
