// Package prose puts counts and lists into English. It knows nothing else of Rung, so every package may import it.
package prose

import (
	"fmt"
	"strings"
)

// Plural counts a noun with a regular plural.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins words as a sentence would.
func List(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
